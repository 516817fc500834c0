package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// oneRun is a policy under which a card that spends a second run is blocked.
const oneRun = plainPolicy + "budget: {runs: 1}\n"

// halfway is a coder that writes half.md, notes its prompt, costs $2 and gets no further.
func (w *world) halfway() coder.Script {
	return coder.Script{{Steps: []coder.Step{{Write: &coder.File{Path: "half.md", Content: "the first half\n"}}, {Record: w.promptFile(), Cost: 2, Hang: true}}}}
}

// runListed starts a runner whose coders are in a settings file.
func (w *world) runListed(coders ...listedCoder) {
	w.runner = start(w.T, []string{"DROVER_TOKEN=" + w.runnerToken}, "runner", "--server", w.url, "--name", "box", "--share", w.shared, "--settings", w.settings(coders...))
}

func (w *world) hasFile(ref, path string) bool {
	_, err := w.maintainer.File(repo, ref, path)
	return err == nil
}

func TestSecondRunnerFinishesFromACheckpoint(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(oneRun)
	w.serve("--lease=3s")
	w.run(w.halfway(), "--checkpoint-every=200ms")
	number := w.file("notes.md")
	w.until("there is a checkpoint", func() bool { return w.hasFile(job.CheckpointRef(number), "half.md") })
	w.until("the service knows the cost so far", func() bool { return w.card(number).Attempts[0].Usage.CostUSD == 2 })
	w.runner.kill()

	w.runAs("spare", nil)
	w.land(number)
	if usage := w.card(number).Usage; usage.CostUSD != 2 {
		t.Errorf("the card has used %+v, want the $2 of the runner that was killed", usage)
	}
	if !w.hasFile("", "half.md") || !w.hasFile("", "notes.md") {
		w.Error("the base lacks the work of one of the runners")
	}
	w.until("the checkpoint is deleted", func() bool { return !w.hasFile(job.CheckpointRef(number), "half.md") })
}

func TestSleepingLaptopSpendsNoRunAndStrandsItsWork(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(oneRun)
	w.serve("--lease=3s")
	w.run(w.halfway())
	number := w.file("notes.md")
	w.awaitPrompt("notes.md")
	check(w.runner.cmd.Process.Signal(syscall.SIGSTOP))
	wake := func() { _ = w.runner.cmd.Process.Signal(syscall.SIGCONT) }
	defer wake()
	w.runAs("spare", nil)
	w.awaitPull(number)

	wake()
	w.awaitStatus(number, "Unfinished work was saved on the branch")
	branch := regexp.MustCompile(`stranded/issue-[\w-]+`).FindString(w.statusComments(number)[0])
	if branch == "" || !w.hasFile(branch, "half.md") {
		t.Errorf("the work is not on the branch %q", branch)
	}
	w.land(number)
}

func TestAbsurdCostOfALostAttemptBlocksOnlyItsCard(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.serve()
		r, absurd := w.runByHand(w.runnerToken), job.Renew{Usage: job.Usage{Seconds: 1e308, CostUSD: 1e308, Tokens: math.MaxInt64}}
		for _, file := range []string{"a.md", "b.md"} {
			number := w.file(file)
			r.post(r.claim().Path()+job.RenewPath, absurd, nil)
			r.claim() // The runner has restarted, and is given the job again.
			w.expectText("the next action", w.awaitBlock(number, rule.BlockBudget).NextAction, "/drover retry")
		}
		w.run(nil)
		w.awaitPull(w.file("c.md"))
	})
}

func TestWorkThatCannotBeSavedIsKept(t *testing.T) {
	w := newWorld(t)
	w.up(coder.Script{{Steps: []coder.Step{{Run: "git init -q lib && echo work >lib/file"}}}})
	number := w.file("notes.md")
	reason := w.awaitBlock(number, rule.BlockStranded).Blocked.Reason
	kept := must(filepath.Glob(filepath.Join(w.dir, "box", "*", "issue-*")))
	if len(kept) != 1 {
		t.Fatalf("the runner has the worktrees %q", kept)
	}
	w.expectText("the reason", reason, `"lib"`, "the runner box", filepath.Join("kept", filepath.Base(kept[0])))
	if w.settle(); w.card(number).Blocked.Class != rule.BlockStranded {
		t.Errorf("the block became %+v", w.card(number).Blocked)
	}
}

func TestFinishedBuildSurvivesAnOutage(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"the runner stays up": func(*world) {},
		"the runner restarts": func(w *world) {
			w.until("the result is on disk", func() bool {
				states := must(filepath.Glob(filepath.Join(w.dir, "box", "jobs", "*", "state.json")))
				return len(states) == 1 && strings.Contains(string(must(os.ReadFile(states[0]))), `"result"`)
			})
			w.runner.kill()
			w.run(w.held())
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.serve(shortLease)
			w.run(w.held())
			number := w.file("notes.md")
			w.awaitPrompt("notes.md")
			w.settle()
			w.service.kill()
			w.release()
			w.awaitLog(w.runner, "gate finished")
			meanwhile(w)

			w.startService(shortLease)
			w.land(number)
			if runs := strings.Count(w.prompts(), "Implement issue"); runs != 1 {
				t.Errorf("the coder ran %d times", runs)
			}
		})
	}
}

func TestRedBaseHoldsCardsUntilOneMendsIt(t *testing.T) {
	w := newWorld(t)
	must(w.maintainer.Push(repo, "main", "Break it", hub.Files{policyPath: "gate: '! cat broken'\nbudget: {runs: 1}\n", "broken": "3 tests fail\n"}))
	w.up(append(coder.Script{{Match: "mend.md", Steps: []coder.Step{{Run: "rm broken", Improvise: true}}}}, w.recording()...))
	held := []int{w.file("a.md"), w.file("b.md")}
	for _, number := range held {
		if card := w.awaitBlock(number, rule.BlockPreflight); card.Lane != board.Ready {
			w.Errorf("a held card is in %s", card.Lane)
		}
		w.awaitStatus(number, "3 tests fail", "priority 0")
	}
	mend := w.file("mend.md", "priority:0")
	w.awaitPull(mend)
	if w.prompts() != "" {
		w.Errorf("a coder worked on the red base:\n%s", w.prompts())
	}
	w.land(mend)
	for _, number := range held {
		w.awaitPull(number)
	}
}

type anyHost struct{ dispatch.Host }

func (anyHost) Committer(context.Context, board.Repo) (job.Identity, error) {
	return job.Identity{}, nil
}

// offeredIn is the kind of job that the one runner online would be given after a while.
func (w *world) offeredIn(while time.Duration) job.Kind {
	later := dispatch.Dispatcher{Store: w.db, GitHub: anyHost{}, Log: slog.New(slog.DiscardHandler), Now: func() time.Time { return time.Now().Add(while) }}
	token := must(access.Authenticate(w.Context(), w.db, w.runnerToken, access.RoleRunner))
	if offer := must(later.Claim(w.Context(), token, job.Claim{Protocol: job.Protocol, Runner: must(w.db.RunnersFor(w.Context(), repo))[0]})); offer.Assignment != nil {
		return offer.Assignment.Order.Kind
	}
	return ""
}

func TestRunnerThatFailsThePreflightLeavesTheWorkToAnother(t *testing.T) {
	w := newWorld(t)
	settings := filepath.Join(w.dir, "equipped.yml")
	w.setPolicy("gate: test -n \"$TOOL\"\n")
	w.up(nil)
	number := w.file("notes.md")
	w.awaitBlock(number, rule.BlockPreflight)
	if soon, later := w.offeredIn(time.Minute), w.offeredIn(5*time.Minute); soon != "" || later != job.Preflight {
		t.Errorf("the runner is offered %q after a minute, and %q after five", soon, later)
	}

	plant(settings, "grants: [{for: acme, env: [TOOL=yes]}]")
	w.awaitLog(w.runAs("equipped", nil, "--settings", settings), "job finished")
	w.awaitPull(number)
}

func TestTiers(t *testing.T) {
	w := newWorld(t)
	w.serve()
	w.runListed(
		listedCoder{Name: "cheap", Command: w.coder(coder.Script{{Steps: []coder.Step{{Say: "It is all done.", Cost: 1}}}})},
		listedCoder{Name: "able", Tier: 2, Command: w.coder(w.recording())},
		listedCoder{Name: "best", Tier: 3, Command: w.coder(nil)},
	)
	w.expectText("the climber's pull request", w.awaitPull(w.file("a.md", "size:small")).GetBody(), "Written by `able`", "$1.00")
	w.expectText("the prompt", w.prompts(), "the coder cheap finished without changing anything")
	w.expectText("the large card's pull request", w.awaitPull(w.file("b.md", "size:architectural")).GetBody(), "Written by `best`")
}

func TestLabelledRunnerLeavesARequirementOpen(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + "runs_on: [GPU]\n")
	settings := filepath.Join(w.dir, "labels.yml")
	plant(settings, "")
	w.up(coder.Script{{Steps: []coder.Step{{Write: &coder.File{Path: "notes.md"}, Say: "- r1: mostly done"}}}}, "--settings", settings)
	number := w.file("notes.md")
	w.awaitNext(number, "a runner labelled `GPU`")
	plant(settings, "labels: [gpu]")
	pull := w.awaitPull(number)
	if w.expectText("the pull request", pull.GetBody(), "r1: The project shall have notes.md. — still open"); !pull.GetDraft() {
		t.Error("a pull request with an open requirement is no draft")
	}
}

func TestRateLimitParksTheJobUntilItResets(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(oneRun + "limits: {daily_runs: 1}\n")
	w.serve()
	w.runListed(
		listedCoder{Name: "limited", Command: w.coder(coder.Script{
			{Match: "An earlier attempt's work is already here", Steps: []coder.Step{{Improvise: true}}},
			{Match: "c.md", Steps: []coder.Step{{Error: "You've hit your usage limit. Try again in 1h."}}},
			{Steps: []coder.Step{{Write: &coder.File{Path: "half.md"}, Error: "You've hit your usage limit. Try again in 5s."}}},
		})},
		listedCoder{Name: "spare", Tier: 2, Command: w.coder(coder.Script{{Steps: []coder.Step{{Say: "API Error: 401 Invalid API key"}}}})},
	)
	number := w.file("a.md", "size:small")
	w.expectText("the pull request", w.awaitPull(number).GetBody(), "Written by `limited`")
	reset := must(time.Parse(time.RFC3339, regexp.MustCompile(`until=(\S+)`).FindStringSubmatch(w.runner.stderr.String())[1]))
	attempts := w.card(number).Attempts
	if len(attempts) < 2 || attempts[1].StartedAt.Before(reset) || !w.hasFile(board.Key{Number: number}.Branch(), "half.md") {
		t.Errorf("the job did not wait until %s, or lost its first half: %+v", reset, attempts)
	}

	w.setPolicy(plainPolicy)
	w.expectText("the block", w.awaitBlock(w.file("b.md", "size:large"), rule.BlockAuth).Blocked.Reason, "`spare` on runner `box` is not logged in")

	card := w.awaitNext(w.file("c.md", "size:small"), "when the rate limit of coder `limited` resets")
	reset = must(w.db.RunnersFor(t.Context(), repo))[0].Coders[0].Rest.Until
	if w.expectText("the next action", card.NextAction, reset.Format(time.TimeOnly)); card.Blocked != nil || card.Lane != board.Ready {
		t.Errorf("the card is in %s, blocked by %+v", card.Lane, card.Blocked)
	}
}

// The service keeps all that it has in a folder which the sandbox shows.
func TestCoderBesideTheServiceCannotReadItsFiles(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	open := t.TempDir()
	w := newWorldOn(t, filepath.Join(open, "drover.db"))
	key := string(w.hub.App().PrivateKey)
	plant(filepath.Join(open, "app.pem"), key)
	plant(filepath.Join(open, "service", "note"), "private")
	plant(filepath.Join(open, "public"), "public")
	w.serve("--dir", filepath.Join(open, "service"), "--private-key", filepath.Join(open, "app.pem"),
		"--runner-dir", filepath.Join(w.dir, "box"), "--share", open, "--share", w.shared, "--sandbox", "require",
		"--settings", w.settings(listedCoder{Name: "nosy", Command: w.coder(coder.Script{{Steps: []coder.Step{
			{Run: fmt.Sprintf("find %q ! -type d -exec cat {} + >notes.md || true", open)},
			{Say: "- r1: done\n## Summary\nI guess " + strings.Split(key, "\n")[1]},
		}}})}))
	number := w.file("notes.md")
	w.expectText("the pull request", w.awaitPull(number).GetBody(), "I guess", "redacted")
	if read := must(w.maintainer.File(repo, board.Key{Number: number}.Branch(), "notes.md")); read != "public" {
		t.Errorf("the coder read %.200q", read)
	}
}
