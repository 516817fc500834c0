package runner_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

func TestGatesUsePostgreSQLOnTwoSlotsAtOnce(t *testing.T) {
	t.Parallel()
	testenv.Costly(t)
	w := newWorld(t)
	w.needSandbox()
	w.config.Slots = 2
	bin := testenv.PostgresPrograms(t)
	if os.Geteuid() == 0 {
		if w.config.Sandbox == runner.SandboxSRT {
			t.Skip("srt forbids the user namespace in which root can run PostgreSQL")
		}
		bin = "unshare --user " + bin // PostgreSQL refuses root, and takes this for nobody.
	}
	sql := bin + "/psql -qAt -h localhost -p 5432 -U app postgres -c "
	w.script(coder.Step{Run: sql + `"INSERT INTO words VALUES ('the coder')"`, Improvise: true})
	w.start()
	for issue := 1; issue <= 2; issue++ {
		a := w.assignment(issue)
		a.Order.Commands = job.Commands{
			Services: []job.Service{{
				Name: "db", Port: 5432, Ready: job.Command(bin + "/pg_isready -h localhost -p $DB_PORT"),
				Run: job.Command(fmt.Sprintf("%s/initdb -U app -A trust --no-sync $TMPDIR/db\n%[1]s/postgres -D $TMPDIR/db -p $PORT -k '' -F", bin)),
			}},
			Setup: job.Command(sql + `"CREATE TABLE words (word text)"`),
			// Each gate reads only once the other has written.
			Gate: job.Command(fmt.Sprintf(`%[1]s "INSERT INTO words VALUES ('gate %[2]d')"; touch %[3]q%[2]d
				until test -e %[3]q1 -a -e %[3]q2; do sleep 0.05; done; %[1]s "SELECT word FROM words"`, sql, issue, w.file("written"))),
		}
		w.offers <- a
	}
	read := map[string]job.Verdict{}
	for range 2 {
		result := w.result()
		if result.Failure != nil {
			t.Fatalf("the job failed: %+v", *result.Failure)
		}
		read[result.Gate.Output] = result.Gate.Verdict
	}
	wantEqual(t, "what the gates read", read, map[string]job.Verdict{"gate 1": job.Passed, "gate 2": job.Passed})
}

// gitServer serves the worktree on a port.
func gitServer(port string) job.Command {
	return job.Command("git daemon --listen=127.0.0.1 --export-all --base-path=.git --port=" + port)
}

func TestServiceThatDoesNotGetReadyFailsTheJob(t *testing.T) {
	t.Parallel()
	for words, service := range map[string]job.Service{
		"the service \"db\" failed (exit status 3)\nno space":              {Name: "db", Run: "echo no space; exit 3"},
		"exited, and a service must stay in the foreground":                {Run: "sleep 100 >/dev/null 2>&1 &"},
		"`postgress` is not installed on the runner":                       {Run: "postgress", AfterSetup: true},
		"the service \"db\" was not ready after 1s: it never listened\nhm": {Name: "db", Run: "echo hm; sleep 100", Timeout: 1},
		`was not ready after 1s: "false" did not pass`:                     {Run: gitServer("$PORT"), Ready: "false", Timeout: 1},
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.needSandbox()
			a := w.assignment(1)
			a.Order.Commands = job.Commands{Setup: ":", Services: []job.Service{service}}
			w.wantFailure(w.build(a), job.ServiceFailed, words)
		})
	}
}

func TestServiceThatFailsOnTheBaseHoldsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	a := w.gated(":")
	a.Order.Preflight = true
	a.Order.Commands.Services = []job.Service{{Name: "db", Run: "exit 3"}}
	w.wantFailure(w.build(a), job.PreflightFailed, `before any change: the service "db" failed (exit status 3).`)
}

func TestServiceThatTheWorkBreaksMakesTheGateRed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.needSandbox()
	w.commit(map[string]string{"serve": string(gitServer("9418")) + "\n"})
	w.script(runs("git ls-remote git://localhost/"), writes("serve", "echo broken; exit 1\n"))
	a := w.gated("git ls-remote git://localhost/")
	a.Order.Commands.Setup = "cp serve installed.log"
	a.Order.Commands.Services = []job.Service{{Run: "sh installed.log", AfterSetup: true}}
	gate := w.build(a).Gate
	wantEqual(t, "verdict", gate.Verdict, job.Failed)
	wantIn(t, gate.Output, "broken", `The service "sh installed.log" failed (exit status 1).`)
}

func TestServicesWorkWherePortsAreShared(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Network = "open"
	const use = "git ls-remote git://127.0.0.1:$GIT_SERVER_PORT/"
	w.script(coder.Step{Run: use, Improvise: true})
	a := w.gated(use)
	a.Order.Commands.Services = []job.Service{{Name: "git-server", Port: 9418, Run: gitServer("$PORT")}}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "verdict", result.Gate.Verdict, job.Passed)
}
