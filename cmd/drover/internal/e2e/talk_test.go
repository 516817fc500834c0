package e2e

import (
	"fmt"
	"io/fs"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/model"
	"github.com/drover/drover/infra/testenv"
)

// Each agent asks in its reply, and then through its own tool if it has one. It is
// answered in its resumed session, and steered while a command of its is running.
func TestRealAgentsAskAndAreSteered(t *testing.T) {
	t.Parallel()
	if !testenv.Isolated(t) {
		return
	}
	for preset, hasTool := range map[string]bool{"opencode": false, "codex": true, "claude": true} {
		t.Run(preset, func(t *testing.T) {
			w := newWorldOn(t, filepath.Join(t.TempDir(), "drover.db"))
			w.serve()
			answers := []string{"Paint it teal."}
			var turns []model.Turn
			if hasTool {
				turns = append(turns, model.Turn{On: answers[0], Script: model.Script{Question: "Shall it be glossy?"}})
				answers = append(answers, "Keep it matt.")
			}
			const note = "Sign it as Bob."
			turns = append(turns,
				model.Turn{On: answers[len(answers)-1], Script: model.Script{Command: "echo before >>notes.md && touch .busy && sleep 600"}},
				model.Turn{On: note, Script: model.Script{
					Command: "rm .busy && echo Bob >>notes.md",
					Text:    "## Ledger\n- r1: done\n\n## Assumptions\n- Bob has no surname.\n\n## Summary\nWrote the notes.\n",
				}})
			scripted := model.New(model.Script{Command: "echo first >notes.md", Text: "## Question\nWhich colour?\n", Then: turns})
			restart := w.runTalker(preset, scripted)
			number := w.file("notes.md")
			name := fmt.Sprint(repo, "#", number)

			w.awaitQuestion(number, "Which colour?")
			restart()
			w.say(number, answers[0])
			if hasTool {
				w.expectText("the question", w.awaitQuestion(number, "Shall it be glossy?"), "- Yes: Do so", "- No: Leave it")
				w.operate("card", name, "answer", answers[1], "--server", w.url, "--token", w.newToken("ada", access.RoleDispatch, "*"))
			}
			w.until("the coder's command runs", func() bool { return w.runnerHas("jobs/*/tree/.busy") })
			w.say(number, "/drover fix "+note)

			w.expectText("the pull request", w.awaitPull(number).GetBody(), "Wrote the notes.", "## Assumptions", "Bob has no surname.")
			w.awaitStatus(number, "Delivered, from `maintainer`: "+note)
			history := scripted.Latest()
			if jobs := strings.Count(history, "Implement issue"); jobs != 1+len(answers) {
				t.Errorf("the session has the prompts of %d jobs:\n%s", jobs, history)
			}
			for _, words := range append(answers, note) {
				if times := strings.Count(history, words); times != 1 {
					t.Errorf("the session has heard %q %d times", words, times)
				}
			}
			// OpenCode reports its session's total, and makes two requests in each of its jobs.
			runs := w.card(number).Attempts
			if first, last := runs[0].Usage.CostUSD, runs[len(runs)-1].Usage.CostUSD; preset == "opencode" && math.Abs(first-last) > first/10 {
				t.Errorf("the first run cost $%f, and the last $%f", first, last)
			}
			check(w.maintainer.Merge(repo, w.awaitPull(number).GetNumber(), "squash"))
			w.expectDone(number)
			w.expectJobs(number, 1+len(answers))
			if got := must(w.maintainer.File(repo, "", "notes.md")); got != "first\nbefore\nBob\n" {
				t.Errorf("the notes are %q", got)
			}

			if !w.runnerHas("sessions/*/*/*/session.json") {
				t.Fatal("no session is stored")
			}
			restart()
			w.until("the card's session is removed", func() bool { return !w.runnerHas("sessions/*/*") })
		})
	}
}

func TestAnsweringAndSteeringInABrowser(t *testing.T) {
	w := newWorld(t)
	b := newTab(t)
	w.serveWithSignIn()
	w.run(coder.Script{
		{Match: "Make it rhyme.", Steps: []coder.Step{{Say: "## Ledger\n- r1: done\n\n## Summary\nIt rhymes.\n"}}},
		{Match: "In French.", Steps: []coder.Step{{Plan: []string{"Translate it"}, Hang: true}}},
		{Match: "a.txt", Steps: []coder.Step{{Run: "echo so far >a.txt", Say: "## Question\nWhich **language**? " + markup("question")}}},
	})
	number := w.file("a.txt")
	b.do(chromedp.Navigate(w.url))
	b.follow("#github")
	b.follow("#as-maintainer")

	b.await("#main section:first-of-type", "Questions", "Which language? "+markup("question"))
	b.audit("question")
	b.do(chromedp.Focus(chromedp.CSS("#questions textarea")), chromedp.KeyEvent("In French."), chromedp.Click(chromedp.CSS("#questions button")))
	b.await("#main", "Nothing needs you")

	b.do(chromedp.Navigate(fmt.Sprint(w.url, "/cards/", repo, "/", number)))
	b.await("#transcript", "Translate it")
	b.await("#notes", "In French.", "Delivered")
	b.audit("steering")
	b.do(chromedp.Focus(chromedp.CSS("#steer textarea")), chromedp.KeyEvent("Make it rhyme."), chromedp.Click(chromedp.CSS("#steer button")))
	b.await("#timeline", "Said by maintainer", "Make it rhyme.", "Moved to In review")

	pull := w.awaitPull(number)
	w.expectText("the pull request", pull.GetBody(), "It rhymes.")
	w.expectText("the saved work", must(w.maintainer.File(repo, pull.GetHead().GetSHA(), "a.txt")), "so far")
	w.expectJobs(number, 2)
	w.expectText("the issue", strings.Join(w.botComments(number, "`maintainer`** said"), ""), "> In French.", "> Make it rhyme.")
}

// awaitQuestion returns the question, once GitHub has it too.
func (w *world) awaitQuestion(number int, text string) string {
	w.Helper()
	card := w.await(number, "it asks "+text, func(card query.Card) bool {
		if blocked := card.Blocked; blocked != nil && blocked.Class != rule.BlockQuestion {
			w.Fatalf("the card is blocked: %+v", *blocked)
		}
		return card.Blocked != nil && strings.Contains(card.Blocked.Words, text)
	})
	w.awaitStatus(number, text)
	return card.Blocked.Words
}

// runTalker starts a runner with one real agent, and returns what restarts it.
func (w *world) runTalker(preset string, scripted *model.Server) (restart func()) {
	server := httptest.NewServer(scripted)
	w.Cleanup(server.Close)
	agent := testenv.RealAgent(w.T, preset, server.URL)
	home := w.TempDir()
	for path, content := range agent.Home {
		plant(filepath.Join(home, path), content)
	}
	env := []string{"HOME=" + home, "PATH=" + filepath.Dir(agent.Program) + ":" + os.Getenv("PATH"), "DROVER_TOKEN=" + w.runnerToken}
	settings := w.settings(listedCoder{Name: "talker", Preset: preset, Env: agent.Env})
	run := func() {
		w.runner = start(w.T, env, "runner", "--server", w.url, "--dir", w.talkerDir(), "--settings", settings)
	}
	run()
	return func() {
		w.runner.stop()
		w.runner.wait(w.T)
		run()
	}
}

func (w *world) talkerDir() string { return filepath.Join(w.dir, "talker") }

// runnerHas reports whether a pattern matches anything in the folder of runTalker's runner.
func (w *world) runnerHas(pattern string) bool {
	return must(fs.Glob(os.DirFS(w.talkerDir()), pattern)) != nil
}
