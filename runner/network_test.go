package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

// emptyRepository answers git for any URL.
var emptyRepository = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

// newOnlineWorld has a stand-in for the internet as the upstream proxy of its jobs.
func newOnlineWorld(t *testing.T) (*world, *testenv.Internet) {
	w := newWorld(t)
	w.needSandbox()
	internet := testenv.NewInternet(t, emptyRepository)
	w.withSettings("grants: [{for: acme, env: [HTTP_PROXY=%s]}]", internet.Proxy)
	return w, internet
}

func fetches(host string) string { return "git ls-remote http://" + host + "/" }

// tries notes in a file which of some hosts a command reaches.
func (w *world) tries(file string, hosts ...string) string {
	return fmt.Sprintf(`for host in %s; do if %s 2>/dev/null; then echo $host; fi; done >>%q`, strings.Join(hosts, " "), fetches("$host"), w.file(file))
}

func TestCoderReachesWhatTheBaseDoesAndWhatThePolicyAllows(t *testing.T) {
	t.Parallel()
	w, internet := newOnlineWorld(t)
	w.commit(map[string]string{"check": fetches("gate.example.com") + "\n"})
	hosts := []string{"setup.example.com", "gate.example.com", "allowed.example.com", "other.example.com"}
	w.script(runs(w.tries("coder", hosts...)), runs(fmt.Sprintf("echo '%s' >>check", w.tries("gate", hosts...))))
	a := w.assignment(1)
	a.Order.Preflight = true
	a.Order.Commands = job.Commands{Setup: job.Command(fetches("setup.example.com")), Gate: "sh -e check", Allow: []job.Host{"allowed.example.com"}}

	result := w.build(a)
	w.wantPushed(result, "M check")
	for _, child := range []string{"coder", "gate"} {
		wantEqual(t, "what the "+child+" reached", strings.Fields(w.read(child)), hosts[:3])
	}
	wantEqual(t, "the refused host was asked", internet.WasAskedFor("other.example.com"), false)
	wantEqual(t, "refused", result.Refused, []job.Host{"other.example.com"})
}

func TestFirstJobWithoutPreflightCanInstall(t *testing.T) {
	t.Parallel()
	w, _ := newOnlineWorld(t)
	w.script(runs(fetches("packages.example.com")), writes("hello.txt", "hello\n"))
	result := w.build(w.gated(job.Command(fetches("packages.example.com"))))
	w.wantPushed(result, "A hello.txt")
	wantEqual(t, "verdict", result.Gate.Verdict, job.Passed)
	wantEqual(t, "refused", len(result.Refused), 0)
}

func TestOnlyTheRunnerCanLetAJobReachItsMachine(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(emptyRepository)
	t.Cleanup(server.Close)
	host := strings.TrimPrefix(server.URL, "http://")
	for name, c := range map[string]struct {
		grant   string
		open    bool
		reached []string
	}{
		"by default":         {grant: "env: [A=b]"},
		"a grant of a host":  {grant: "hosts: ['" + host + "']", reached: []string{"setup", "coder", "gate"}},
		"a grant with a URL": {grant: "only: setup, env: ['INDEX=" + server.URL + "']", reached: []string{"setup"}},
		"an open network":    {grant: "env: [A=b]", open: true, reached: []string{"setup", "coder", "gate"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.needSandbox()
			w.withSettings("grants: [{for: acme, %s}]", c.grant)
			if c.open {
				w.config.Network = "open"
			}
			w.script(coder.Step{Run: w.tries("coder", host), Improvise: true})
			a := w.gated(job.Command(w.tries("gate", host)))
			a.Order.Commands.Setup = job.Command(w.tries("setup", host))
			a.Order.Commands.Allow = []job.Host{job.Host(host)}
			w.wantPushed(w.build(a), "A hello.txt")
			var reached []string
			for _, child := range []string{"setup", "coder", "gate"} {
				if w.read(child) != "" {
					reached = append(reached, child)
				}
			}
			wantEqual(t, "who reached it", reached, c.reached)
		})
	}
}
