package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// child is a command that is about to run under the tests' backend. Its worktree
// lies in the runner's folder, and that in the user's home.
type child struct {
	*testing.T
	box            *Sandbox
	home, worktree string
	view           View
	env            []string
}

func newChild(t *testing.T) *child {
	c := &child{T: t, home: filepath.Join(t.TempDir(), "[a] user's home")}
	t.Setenv("HOME", c.home)
	dir := filepath.Join(c.home, "runner")
	c.worktree = filepath.Join(dir, "worktree")
	c.must(os.MkdirAll(c.worktree, 0o700))
	c.box = New(dir, nil)
	c.view = View{Write: []string{c.worktree}, Caches: filepath.Join(dir, "caches")}
	return c
}

func (c *child) confine() *child {
	testenv.NeedSandbox(c.T)
	c.must(c.box.Enable(c.Context(), Options{Backend: Backend(testenv.SandboxMode())}))
	return c
}

func (c *child) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// plant writes a file below the home, and returns its path.
func (c *child) plant(name, content string) string {
	path := filepath.Join(c.home, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.must(os.WriteFile(path, []byte(content+"\n"), 0o600))
	return path
}

func (c *child) command(script string, stdout io.Writer) process.Command {
	return process.Command{
		Args: []string{"/bin/sh", "-c", script}, Dir: c.worktree,
		Env: append(process.Environment(), c.env...), Stdout: stdout, Stderr: c.Output(),
	}
}

// want runs a script, and compares the words that it prints.
func (c *child) want(script, want string) {
	c.Helper()
	var stdout strings.Builder
	err := c.box.Starter(c.view).Run(c.Context(), c.command(script, &stdout))
	if got := strings.Join(strings.Fields(stdout.String()), " "); got != want || err != nil {
		c.Errorf("%s\n got: %s (%v)\nwant: %s", script, got, err, want)
	}
}

func TestAChildHasItsViewAndNoOtherFile(t *testing.T) {
	c := newChild(t).confine()
	unseen := []string{c.plant(".ssh/key", "key"), c.plant("runner/token", "token"), c.plant("shared/withheld", "withheld"), c.plant(".npmrc", "token")}
	settings := c.plant(".agent/settings", "settings")
	login := c.plant(".agent/login", "refresh")
	c.plant(".versions/old/name", "old")
	c.view = c.view.Plus([]string{settings}, []string{filepath.Join(c.home, "shared")})
	c.view.Withheld = unseen[2:3]
	c.view.StandIns = []StandIn{{Path: login, Source: c.plant("runner/loan", "access")}}
	c.view.Tools = Tools{
		Copies: []Copy{{Path: unseen[3], Content: []byte(filepath.Join(c.home, ".cache/named") + "\n")}},
		Caches: []Cache{
			{Name: "cache", Path: filepath.Join(c.home, ".cache")},
			{Name: "versions", Path: filepath.Join(c.home, ".versions"), Installed: []string{"*"}},
		},
	}

	c.want(`cd; cat .agent/settings .agent/login .versions/old/name
		echo cached >"$(cat .npmrc)"; echo new >.versions/new; echo shared >shared/file; echo gone | tee note "$TMPDIR/note"
		for path in .agent/settings .agent/login .versions/old/name shared/withheld; do (echo spoilt >>$path) 2>/dev/null; done; true`,
		"settings access old gone")
	c.want(`mkdir .vscode && echo mine | tee .vscode/settings.json .gitmodules >.mcp.json && ls -A
		cd; cat .cache/named .versions/new .versions/old/name .agent/login; cat note "$TMPDIR/note" 2>/dev/null; true`,
		".gitmodules .mcp.json .vscode cached new old access")
	for path, want := range map[string]string{settings: "settings\n", login: "refresh\n", unseen[2]: "withheld\n", filepath.Join(c.home, "shared/file"): "shared\n"} {
		if got := contentOf(path); got != want {
			t.Errorf("%s has %q", path, got)
		}
	}

	// The paths are on the command line, where no backend changes them.
	var paths []string
	for _, path := range append(unseen, login) {
		paths = append(paths, shellWord(path))
	}
	c.want("grep -shx -e key -e token -e withheld -e refresh "+strings.Join(paths, " ")+"; true", "")

	c.must(os.RemoveAll(filepath.Join(c.home, ".versions/old")))
	c.want("ls ~/.versions", "new")
}

func TestAChildGetsItsVariablesAndGivesItsStatus(t *testing.T) {
	c := newChild(t).confine()
	own := c.plant("../elsewhere/credentials", "token")
	linked := filepath.Join(c.home, ".tool")
	c.must(os.Symlink(filepath.Dir(own), linked))
	c.view.Tools.Blank = []string{linked}
	c.env = []string{"TEXT=it's $(true) `a`\n*", "TOOL_HOME=" + linked, "NODE_OPTIONS=--no-such-option"}
	c.must(os.Chmod(c.plant("versions/1/bin/tool", "#!/bin/sh\necho tool"), 0o700))
	c.must(os.Symlink("versions/1", filepath.Join(c.home, "current")))
	t.Setenv("PATH", filepath.Join(c.home, "current/bin")+":"+os.Getenv("PATH"))
	c.want(`printf '%s\n' "$TEXT"; touch "$TOOL_HOME/mine"; ls ~/.tool/; tool`, "it's $(true) `a` * mine tool")

	for script, want := range map[string]string{"exit 3": "exit status 3", "kill -s TERM $$": "exit status 143"} {
		if err := c.box.Starter(c.view).Run(t.Context(), c.command(script, nil)); fmt.Sprint(err) != want {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAChildReachesTheRunnerAndItsNeighbourAlone(t *testing.T) {
	testenv.Program(t, "socat", "install socat")
	c := newChild(t).confine()
	says := func(word string) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, word) })
	}
	named := httptest.NewServer(says("named"))
	defer named.Close()
	other := httptest.NewServer(says("other"))
	defer other.Close()
	access, err := c.box.ClosedNetwork(t.Context())
	c.must(err)
	defer access.Network.Close()
	c.view.Network = access.Plus(network.HostsIn(named.URL)...)
	model, stop, err := access.Network.Serve(says("model"))
	c.must(err)
	defer stop()

	running, end := context.WithCancel(t.Context())
	service, err := c.box.Starter(c.view)(running, c.command("socat TCP-LISTEN:5432,fork SYSTEM:'echo service'", nil))
	c.must(err)
	defer func() {
		end()
		<-service.Done()
	}()
	c.want(fmt.Sprintf(`get() { printf 'GET %%s HTTP/1.0\r\n\r\n' "$2" | socat -t 60 - "TCP:${1#http://},shut-none" 2>/dev/null | tail -n 1; }
		socat -u TCP:127.0.0.1:5432,retry=600,interval=0.1 -
		get %[1]s /; get %[2]s /; get "$HTTP_PROXY" %[2]s/; get %[3]s /; get "$HTTP_PROXY" %[3]s/ | grep -c '^other'; true`, model, named.URL, other.URL),
		"service model named named 0")
}
