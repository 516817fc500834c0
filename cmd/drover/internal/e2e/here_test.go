package e2e

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/hub"
)

// askFrom runs a command in a folder, with nothing but the service's address and a token.
func (w *world) askFrom(dir, token string, args ...string) (said string, code int) {
	cmd := exec.CommandContext(w.Context(), drover(), args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "DROVER_SERVER=" + w.url, "DROVER_TOKEN=" + token}
	output, _ := cmd.CombinedOutput() // The code tells.
	return string(output), cmd.ProcessState.ExitCode()
}

func TestACheckoutNamesItsRepository(t *testing.T) {
	w := newWorld(t)
	w.addRepo("acme/lib", nil)
	w.serve()
	token := w.newToken("person", access.RoleAdmin, "*")
	w.awaitLane(w.file("a.txt"), board.Ready)
	clone := byHand{world: w, clone: t.TempDir()}
	dir := ""
	expect := func(command string, parts ...string) {
		t.Helper()
		said, _ := w.askFrom(cmp.Or(dir, clone.clone), token, strings.Fields(command)...)
		w.expectText("drover "+command, said, parts...)
	}
	expect("card 1", "no checkout", "owner/repo#1")

	clone.mustGit("init")
	clone.mustGit("remote", "add", "origin", "git@github.example:me/app.git")
	expect("card 1", "a checkout of me/app, and no board")
	clone.mustGit("remote", "add", "upstream", "ssh://git@github.example:2222/Acme/App.git")
	clone.mustGit("commit", "--allow-empty", "--message", "Begin")
	dir = t.TempDir()
	clone.mustGit("worktree", "add", dir)
	expect("card 1", "acme/app#1  ")
	expect("card #1 block 2", "acme/app#1: ")
	expect("logs 1", "== Ready")
	expect("dispatch Notes --spec 2", "Dispatched acme/app#2")
	expect("dispatch . Later --spec More. --after 1", "Planned acme/app@")
	expect("dispatch acme/lib", "and a title")
	expect("portfolio link 2 1", "acme/app#2 waits for acme/app#1")
	expect("board .", "acme/app#1")
	expect("retro --propose", "no new lesson")
	expect("doctor .", "The service at "+w.url, "acme/app repository: the App is installed on it")
	expect("pause .", "Paused acme/app.")
	expect("pause", "Paused the service.")

	clone.mustGit("remote", "set-url", "origin", "https://me:planted@github.example/acme/lib/")
	expect("card 1 cancel", "several boards; write one of acme/app#1 and acme/lib#1")
}

func TestDoctorAsksTheServiceWithinTheTokensScope(t *testing.T) {
	w := newWorld(t)
	w.addRepo(neighbour, hub.Files{policyPath: "gaet: make\n"})
	must(w.hub.Install("globex"))
	w.up(w.recording())
	confined := w.newToken("confined", access.RoleDispatch, repo)
	w.until("the doctor finds nothing wrong in the scope", func() bool {
		_, code := w.askFrom(w.dir, confined, "doctor")
		return code == 0
	})
	said, _ := w.askFrom(w.dir, confined, "doctor", "--json")
	if !strings.Contains(said, "box can take its work") || strings.Contains(said, "globex") || strings.Contains(said, "owned by") {
		t.Errorf("a confined token is told:\n%s", said)
	}
	said, code := w.askFrom(w.dir, w.apiToken, "doctor")
	if code != 1 || !strings.Contains(said, "problem  globex/lib policy") {
		t.Errorf("exit code %d:\n%s", code, said)
	}

	w.hub.SetWebhookURL("")
	said, code = w.askFrom(w.dir, confined, "doctor", repo)
	if code != 1 || !strings.Contains(said, "deliveries: there is a problem here, which only the operator may see") {
		t.Errorf("exit code %d for a problem of the whole service:\n%s", code, said)
	}
}

func TestTheConsolesLinkLeadsToAServiceThatRuns(t *testing.T) {
	onBothStores(t, func(w *world) {
		expectLinkTo := func(base string) {
			w.Helper()
			if link := w.operate("console"); !strings.HasPrefix(link, base+"/") {
				w.Errorf("the link is %s, want one to %s", link, base)
			}
		}
		w.serve()
		w.service.kill()
		guess := start(w.T, w.serviceEnv(), "console", "--listen", "127.0.0.1:8787")
		guess.wait(w.T)
		w.expectText("the warning", guess.stderr.String(), "No service of this store answers")

		w.serve()
		first := w.backend.Load().String()
		expectLinkTo(first)
		w.startService("--public-url", w.url)
		expectLinkTo(w.url)
		w.service.kill()
		expectLinkTo(first)

		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(w.Context(), http.MethodGet, strings.TrimSpace(w.operate("console")), nil)))
		check(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK || response.Request.URL.Host != must(url.Parse(first)).Host {
			w.Errorf("the link answers %d at %s", response.StatusCode, response.Request.URL)
		}
	})
}
