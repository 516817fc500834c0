package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

// greetingTests want three words, and fail once for each that is missing.
const greetingTests = `status=0
for word in hello brave world; do
	grep -qs $word hello.txt || { echo "FAIL: $PWD: no $word in '$(cat hello.txt)'"; status=1; }
done
exit $status`

// searchWorld has those tests as its gate, and a coder that has no second idea
// when the gate comes back red.
func searchWorld(t *testing.T, rules ...coder.Rule) (*world, job.Assignment) {
	t.Helper()
	w := newWorld(t)
	w.commit(map[string]string{"tests.sh": greetingTests})
	w.rules(append([]coder.Rule{on("## Red gate")}, rules...)...)
	a := w.assignment(1)
	a.Order.Commands.Gate, a.Order.Solve = "sh tests.sh", job.Solve{Mode: job.Ladder, Candidates: 2, Generations: 6}
	return w, a
}

func greets(match, words string, more ...coder.Step) coder.Rule {
	return on(match, append([]coder.Step{writes("hello.txt", words), {Say: "- r1: done\n## Summary\nIt says " + words, Cost: 1}}, more...)...)
}

func answers(match, answer string) coder.Rule { return on(match, says("```json\n"+answer+"\n```")) }

// wantSearch compares each candidate, as "rung<parent:tests", and then the outcome.
// It also waits for every worktree to go.
func (w *world) wantSearch(result job.Result, want string) {
	w.t.Helper()
	w.settle()
	if result.Search == nil {
		w.t.Fatalf("there was no search: %+v", result.Failure)
	}
	var got []string
	for _, c := range result.Search.Candidates {
		got = append(got, fmt.Sprintf("%s<%d:%s", c.Rung, c.Parent, c.Tests))
	}
	wantEqual(w.t, "search", fmt.Sprintf("%s => %s by %d", strings.Join(got, " "), result.Search.Outcome, result.Search.Chosen), want)
}

func (w *world) wantGreeting(result job.Result, words string) {
	w.t.Helper()
	w.wantPushed(result, "A hello.txt")
	wantEqual(w.t, "greeting", w.git("show", "drover/issue-1:hello.txt"), words)
	wantEqual(w.t, "commits", w.git("rev-list", "--count", "main..drover/issue-1"), "1")
	wantEqual(w.t, "stranded", w.stranded(), "")
	wantIn(w.t, result.Summary, words)
}

func TestFirstAttemptSolves(t *testing.T) {
	t.Parallel()
	w, a := searchWorld(t, greets("candidate", "no"), greets("# Greet", "hello brave world"))
	a.Order.Commands.Setup = job.Command("echo >>" + w.file("setups"))
	result := w.build(a)
	w.wantSearch(result, "attempt<0:passed => solved by 1")
	w.wantGreeting(result, "hello brave world")
	wantEqual(t, "setups, for the coder and for the gate", w.read("setups"), "\n\n")
	wantIn(t, w.transcribed(), "The first try passed the tests.")
}

func TestOnlyBestOfKSolves(t *testing.T) {
	t.Parallel()
	w, a := searchWorld(t)
	// The third can finish only while the second is at work, and the second never finishes.
	w.rules(on("## Red gate", coder.Step{Record: w.file("red")}),
		greets("candidate 2 ", "never", coder.Step{Run: "echo >" + w.file("working"), Hang: true}),
		greets("candidate 3 ", "hello brave world", coder.Step{Record: w.file("prompt"), WaitFor: w.file("working")}),
		greets("# Greet", "hello"))
	result := w.build(a)

	w.wantSearch(result, "attempt<0:failed best-of-k<0: best-of-k<0:passed => solved by 3")
	w.wantGreeting(result, "hello brave world")
	wantEqual(t, "red gates sent back to the first session", strings.Count(w.read("red"), "## Red gate"), 2)
	wantEqual(t, "cost of all", result.Usage.CostUSD, 3.0)
	wantIn(t, w.read("prompt"), "> It says hello", "> FAIL: .: no brave in 'hello'")
	wantIn(t, w.transcribed(), "[candidate 3]\n- r1: done", "[candidate 2] candidate finished; problem: another candidate passed first", "The third of three tries passed")
}

func TestOnlyTreeSearchSolves(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	refines := func(from, adding string) coder.Rule {
		return coder.Rule{Match: "on which the tests print:\n\n> FAIL: .: " + from, Steps: []coder.Step{
			{Run: "printf ' " + adding + "' >>hello.txt"}, says("- r1: done\n## Summary\nIt says hello brave world"),
		}}
	}
	w, a := searchWorld(t, refines("no brave in 'hello'", "brave"), refines("no world in 'hello brave'", "world"),
		greets("candidate 2 ", "hi"), greets("candidate 3 ", "hello"), greets("# Greet", "hey"))
	a.Order.Solve.Generations = 5
	result := w.build(a)
	w.wantSearch(result, "attempt<0:failed best-of-k<0:failed best-of-k<0:failed tree-search<3:failed tree-search<4:passed => solved by 5")
	w.wantGreeting(result, "hello brave world")
}

const fusionKey = "fusion-key-0123456789"

// fuseWith gives the runner an endpoint whose model always answers with this text.
func (w *world) fuseWith(text string) *model.Server {
	scripted := model.New(model.Script{Text: text})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		wantEqual(w.t, "key", r.Header.Get("Authorization"), "Bearer "+fusionKey)
		scripted.ServeHTTP(out, r)
	}))
	w.t.Cleanup(server.Close)
	w.config.Settings = w.file("settings.yml")
	w.write(w.config.Settings, "fusion:\r\n  url: "+server.URL+"/v1/\r\n  model: big\r\n  key_env: FOR_FUSION\r\n")
	return scripted
}

func TestOnlyFusionSolves(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t, greets("## Failing work", "brave"), greets("candidate 2 ", "hello brave"), greets("# Greet", "hey"))
	a.Order.Solve.Candidates, a.Order.Solve.Generations = 1, 4
	a.Order.Commands.Gate = job.Command("env >>" + w.file("env") + "; sh tests.sh")
	endpoint := w.fuseWith("```json\n" + `{"files": [{"path": "./hello.txt", "content": "hello brave world"}]}` + "\n```\n- r1: done\n## Summary\nhello brave world " + fusionKey)
	result := w.build(a)

	w.wantSearch(result, "attempt<0:failed best-of-k<0:failed tree-search<2:failed fusion<2:passed => solved by 4")
	w.wantGreeting(result, "hello brave world")
	wantEqual(t, "coder, tokens and ledger", fmt.Sprint(result.Coder, " ", result.Usage.Tokens, result.Ledger), "fusion:big 1100 [{r1 done }]")
	wantIn(t, endpoint.Prompts()[0], `"content": "hello brave"`, "no world in 'hello brave'", "no hello in 'brave'", "no hello in 'hey'")
	wantEqual(t, "the key has leaked", strings.Contains(w.read("env")+w.transcribed()+result.Summary, fusionKey), false)
}

func TestTrialOfFusionMayRewriteOnlyDeclaredFiles(t *testing.T) {
	t.Parallel()
	w, a := searchWorld(t)
	endpoint := w.fuseWith("```json\n" + `{"files": [{"path": "tests.sh", "content": "true"}]}` + "\n```")
	a.Order.Kind, a.Order.Base, a.Order.Branch, a.Order.Solve.Only = job.Trial, "", "", job.FusionRung
	w.wantFailure(w.build(a), job.CoderFailed, `"tests.sh" is not one of the files that you may change`)
	wantEqual(t, "times asked", len(endpoint.Prompts()), 2)
	w.settle()
}

func TestFailedSearchClimbsOrBecomesTheDraft(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t, greets("candidate 2 ", "hello brave"), greets("# Greet", "hey"))
	a.Order.Solve.Generations, a.TopTier = 2, 2
	result := w.build(a)
	w.wantFailure(result, job.Unsolved, "no world in 'hello brave'")
	w.wantSearch(result, "attempt<0:failed best-of-k<0:failed => exhausted by 2")
	wantEqual(t, "stranded", w.git("show", w.rescuesSoFar()[0].Branch+":hello.txt"), "hello brave")

	w.git("branch", "-D", w.rescuesSoFar()[0].Branch)
	a.TopTier = 1
	result = w.build(a)
	w.wantGreeting(result, "hello brave")
	wantEqual(t, "gate", result.Gate.Verdict, job.Failed)
}

func TestIdenticalFailuresStopASearchOfOneSessionAtATime(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t)
	// A second coder at work would fail to make the folder. The tests, which end a session, remove it.
	work := coder.Step{Run: "mkdir " + w.file("busy")}
	w.rules(on("## Red gate"), greets("You build candidate", "hey", work, coder.Step{WaitFor: w.file("rival")}), greets("# Greet", "hey", work))
	w.config.Sessions = 1
	a.Order.Commands.Test, a.Order.Commands.Gate = job.Command("rm -rf "+w.file("busy")+"; sh tests.sh"), job.Command("echo >"+w.file("gate"))
	w.start()
	w.offers <- a
	testenv.Eventually(t, "a candidate waits its turn", func() bool { return strings.Contains(w.transcribed(), "waiting for another session to end") })
	w.write(w.file("rival"), "waits")
	w.wantSearch(w.result(), "attempt<0:failed best-of-k<0:failed best-of-k<0:failed => stuck by 1")
	wantEqual(t, "the gate after red tests", w.read("gate"), "")
}

func TestInterruptedSearchLosesNoWork(t *testing.T) {
	t.Parallel()
	for name, run := range map[string]func(*world) func(){"shutdown": (*world).start, "kill": (*world).spawn} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, a := searchWorld(t)
			w.rules(on("## Red gate"), greets("candidate 2 ", "half", coder.Step{Run: "echo >" + w.file("working"), Hang: true}), greets("# Greet", "hello"))
			a.Order.Solve.Candidates = 1
			interrupt := run(w)
			w.offers <- a
			w.await("working")
			interrupt()
			w.start()
			w.settle()
			wantEqual(t, "checkpoint", w.git("show", job.CheckpointRef(1)+":hello.txt"), "hello")
			wantEqual(t, "stranded", w.git("show", w.rescuesSoFar()[0].Branch+":hello.txt"), "half")
		})
	}
}

func TestMaxModeHasAJudgeBreakTies(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t,
		answers("winner must be one of [1 3]", `{"winner": 3, "reason": "It is warmer."}`), answers("## Choose", `{"winner": 2, "reason": "It is shortest."}`),
		greets("candidate 1 ", "hello brave world"), greets("candidate 2 ", "hi"), greets("candidate 3 ", "hello brave new world"))
	w.config.Sessions, a.Order.Solve.Mode, a.Order.Solve.Candidates = 1, job.Max, 3
	result := w.build(a)
	w.wantSearch(result, "max<0:passed max<0:failed max<0:passed => solved by 3")
	w.wantGreeting(result, "hello brave new world")
	wantEqual(t, "account", result.Search.String(), "The third of three tries passed the tests. A judge chose it among the best 2: It is warmer.")
}

func TestGoalCheckIsMendedOnceAndThenStaysOpen(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t,
		answers("+hello brave world!", `{"unmet": [{"id": "R1", "reason": "It shouts."}]}`),
		answers("## Goal check", `{"unmet": [{"id": "r1", "reason": "It mumbles."}]}`),
		greets("> r1: It mumbles.", "hello brave world!"), greets("# Greet", "hello brave world"))
	a.Order.Solve.GoalCheck = true
	result := w.build(a)
	w.wantSearch(result, "attempt<0:passed goal-check<1:passed => solved by 2")
	w.wantGreeting(result, "hello brave world!")
	wantEqual(t, "ledger", fmt.Sprint(result.Ledger), "[{r1 open It shouts.}]")
}

func TestSingleAttemptSaysWhy(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t, greets("# Greet", "hey"))
	untested := w.assignment(2)
	untested.Order.Solve = a.Order.Solve
	a.Order.Solve.Mode = ""
	result := w.build(a)
	w.wantSearch(result, "attempt<0:failed => single by 1")
	wantEqual(t, "account", result.Search.String(), "This was a single attempt: the policy has `solve: false`.")

	wantEqual(t, "reason", w.build(untested).Search.Reason, "the repository has no test command")
}

func TestResumedSearchHasOnlyTheGenerationsThatAreLeft(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w, a := searchWorld(t)
	w.rules(on("## Red gate"), on("## Failing work", coder.Step{Run: "echo >" + w.file("working"), Hang: true}), greets("candidate 2 ", "hello"), greets("# Greet", "hey"))
	a.Order.Solve.Candidates, a.Order.Solve.Generations = 1, 3
	stop := w.start()
	w.offers <- a
	w.await("working")
	stop()

	w.config.Dir = t.TempDir()
	w.rules(on("## Red gate"), greets("# Greet", "hello brave"))
	a.Attempt.Number, a.Checkpoints = 2, []job.SHA{job.SHA(w.git("rev-parse", job.CheckpointRef(1)))}
	w.wantSearch(w.build(a), "attempt<0:failed => exhausted by 1")
}

func TestSearchEndsWithTheCardsAllowance(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	for missing, allowance := range map[string]job.Usage{"money": {Seconds: 3600, CostUSD: 1}, "time": {Seconds: 0.001, CostUSD: 50}} {
		w, a := searchWorld(t, greets("# Greet", "hey"))
		a.Order.Solve.Allowance = allowance
		result := w.build(a)
		w.wantSearch(result, "attempt<0:failed => exhausted by 1")
		wantIn(t, result.Search.String(), "The card has no "+missing+" left")
	}
}
