package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

func TestRefusesToRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for words, spoil := range map[string]func(*runner.Config){
		"refused the runner's token": func(c *runner.Config) { c.Token = "revoked" },
		"--token":                    func(c *runner.Config) { c.Token = "" },
		"--server":                   func(c *runner.Config) { c.Server = "localhost:8080" },
		"--slots":                    func(c *runner.Config) { c.Slots = -1 },
		"--sandbox":                  func(c *runner.Config) { c.Sandbox = "maybe" },
		"takes a name":               func(c *runner.Config) { c.CoderEnv = []string{"KEY=value"} },
		"needs a coder":              func(c *runner.Config) { c.Coders = nil },
		"install it":                 func(c *runner.Config) { c.Coders = []string{"no-such-coder acp"} },
		"quotes":                     func(c *runner.Config) { c.Coders = []string{"sh 'open"} },
		"no shell":                   func(c *runner.Config) { c.Coders = []string{"sh | tee log"} },
	} {
		config := w.config
		spoil(&config)
		wantIn(t, fmt.Sprint(runner.Run(t.Context(), config)), words)
	}
	w.start()
	testenv.Eventually(t, "the first runner claims", func() bool { return w.claimsSoFar() != nil })
	wantIn(t, fmt.Sprint(runner.Run(t.Context(), w.config)), "another runner is using")
}

func TestNeedsGit(t *testing.T) {
	w := newWorld(t)
	t.Setenv("PATH", t.TempDir())
	wantIn(t, fmt.Sprint(runner.Run(t.Context(), w.config)), "needs git")
}

func TestSlotsRunAtOnceAndCodersTakeTurns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Slots, w.config.Coders = 2, append(w.config.Coders, w.config.Coders[0])
	w.script(coder.Step{Record: w.file("prompts"), Improvise: true, WaitFor: w.file("go")})
	w.start()
	w.offers <- w.assignment(1)
	w.offers <- w.assignment(10)
	testenv.Eventually(t, "both coders work", func() bool { return strings.Count(w.read("prompts"), "Implement issue") == 2 })
	testenv.Eventually(t, "it claims a third time", func() bool { return len(w.claimsSoFar()) >= 3 })
	claims := w.claimsSoFar()
	if claims[1].Busy || !claims[2].Busy || len(claims[1].Runner.Coders) != 2 || fmt.Sprint(claims[1].Holding) != "[{1 1}]" {
		t.Errorf("claims: %+v", claims)
	}
	w.write(w.file("go"), "")
	if a, b := w.result(), w.result(); a.Failure != nil || b.Failure != nil || a.Coder == b.Coder {
		t.Errorf("results: %+v and %+v", a, b)
	}
}

func TestEveryCallSurvivesAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var seen sync.Map
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		call := path.Base(r.URL.RequestURI())
		if _, again := seen.LoadOrStore(call, true); again {
			return false
		}
		switch call {
		case "git-receive-pack": // the push lands, and its answer is lost
			w.Config.Handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case "result":
			panic(http.ErrAbortHandler)
		}
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(rw, "<h1>Bad gateway</h1>", http.StatusBadGateway)
		return true
	})
	w.script(coder.Step{Record: w.file("prompts"), Improvise: true})
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	if runs := strings.Count(w.read("prompts"), "Implement issue"); runs != 1 {
		t.Errorf("the coder ran %d times", runs)
	}
}

func TestTurnEndsWithTheDaemonsItStarted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	daemon, wantEnded := w.lifeline()
	w.script(coder.Step{Run: daemon + " &", Improvise: true, WaitFor: w.file("alive")})
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	wantEnded()
}

func TestInterruptedWorkIsSaved(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*world) (interrupt func()){
		"job cancelled": func(w *world) func() { w.start(); return w.stop },
		"shutdown":      (*world).start,
		"runner killed": (*world).spawn,
	} {
		for _, during := range []string{"coder", "gate"} {
			t.Run(name+" during the "+during, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t)
				linger, wantEnded := w.lifeline()
				a := w.assignment(1)
				a.Order.Commands = job.Commands{Setup: "touch installed", Gate: job.Command("touch coverage; " + linger + "; true")}
				if during == "coder" {
					w.script(coder.Step{Improvise: true}, coder.Step{Run: linger + "; true"})
				}
				interrupt := begin(w)
				w.offers <- a
				w.await("alive")

				interrupt()
				wantEnded()
				if !w.running {
					w.start()
				}
				testenv.Eventually(t, "the runner has room again", func() bool { return len(w.claimsWithRoom()) == 2 })
				if claims := w.claimsWithRoom(); claims[0].Runner.ID != claims[1].Runner.ID || claims[1].Holding != nil {
					t.Errorf("claims: %+v", claims)
				}
				w.settle()
				saved, other := w.checkpointed(), w.stranded()
				if name == "job cancelled" { // nobody will go on from a checkpoint
					saved, other = other, saved
					wantIn(t, w.git("log", "-1", "--format=%s", w.rescuesSoFar()[0].Branch), "[skip ci]")
				}
				if saved != "hello.txt" || other != "" || len(w.results) > 0 {
					t.Errorf("saved %q and %q, reported %d results", saved, other, len(w.results))
				}
			})
		}
	}
}
