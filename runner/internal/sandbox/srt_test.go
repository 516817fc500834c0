package sandbox

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
)

// printProfile has srt check the settings, and print what it would run on macOS.
const printProfile = `Object.defineProperty(process, "platform", { value: "darwin" });
const { SandboxManager, SandboxRuntimeConfigSchema } = await import(process.argv[1]);
const { readFileSync } = await import("node:fs");
await SandboxManager.initialize(SandboxRuntimeConfigSchema.parse(JSON.parse(readFileSync(process.argv[2], "utf8"))));
process.stdout.write(await SandboxManager.wrapWithSandbox("true"), () => process.exit());`

// profile is the Seatbelt profile that srt writes for the child. Nothing enforces it here.
func (c *child) profile(shareLoopback bool) string {
	r := srt{hidden: c.box.hidden, scratch: c.box.scratch, macOS: true, shareLoopback: shareLoopback}
	folders, err := r.newFolders()
	c.must(err)
	defer folders.remove()
	c.must(r.prepare(folders, c.view, c.command("true", nil)))
	library := testenv.NPM(c, "@anthropic-ai/sandbox-runtime/dist/index.js")
	node := exec.CommandContext(c.Context(), testenv.Program(c, "node", "install Node.js"), "--input-type=module", "--eval", printProfile, library, folders.settings())
	node.Dir = folders.own()
	node.Stderr = c.Output()
	command, err := node.Output()
	c.must(err)
	// The command is quoted for a shell, and one of its words is the profile.
	profile, err := exec.CommandContext(c.Context(), "/bin/sh", "-c", `printf '%s\n' `+string(command)).Output()
	c.must(err)
	return string(profile)
}

var (
	fileRule = regexp.MustCompile(`(?m)^\((allow|deny) (file-read\*|file-write\*)((?:\n  .*)+)`)
	subpath  = regexp.MustCompile(`(?m)^  \(subpath "(.*)"\)$`)
)

// permits applies a profile's rules on folders as Seatbelt does: the last that matches counts.
func permits(profile, operation, path string) bool {
	allowed := operation == "file-read*"
	for _, rule := range fileRule.FindAllStringSubmatch(profile, -1) {
		holdsPath := func(filter []string) bool { return within(path, filter[1]) }
		if rule[2] == operation && slices.ContainsFunc(subpath.FindAllStringSubmatch(rule[3], -1), holdsPath) {
			allowed = rule[1] == "allow"
		}
	}
	return allowed
}

func TestTheProfileForMacOS(t *testing.T) {
	testenv.Costly(t)
	t.Setenv("TMPDIR", "/tmp") // The tests may work in /dev/shm, which macOS lacks.
	c := newChild(t)
	settings := c.plant(".agent/settings", "settings")
	withheld := c.plant("shared/withheld", "withheld")
	loan := c.plant("runner/loan", "access")
	c.view = c.view.Plus([]string{settings}, []string{filepath.Dir(withheld)})
	c.view.Withheld = []string{withheld}
	c.view.StandIns = []StandIn{{Path: c.plant(".agent/login", "refresh"), Source: loan}}
	c.view.Tools.Caches = []Cache{{Name: "cache", Path: filepath.Join(c.home, ".cache")}}
	c.view.Network = network.Access{Network: network.Machine()}.Plus("localhost:11434", "example.com:8443")
	model, stop, err := c.view.Network.Network.Serve(http.NotFoundHandler())
	c.must(err)
	defer stop()

	profile := c.profile(false)
	for path, want := range map[string][2]bool{
		c.worktree + "/.vscode/settings.json": {true, true}, c.view.Caches + "/cache/file": {true, true}, c.home + "/shared/file": {true, true},
		settings: {true, false}, loan: {true, false}, "/usr/bin/env": {true, false},
		withheld: {}, c.home + "/.agent/login": {}, c.home + "/.cache/file": {}, c.home + "/runner/token": {}, "/tmp/claude/file": {},
	} {
		if got := [2]bool{permits(profile, "file-read*", path), permits(profile, "file-write*", path)}; got != want {
			t.Errorf("reading and writing %s: %v, want %v", path, got, want)
		}
	}
	reaches := func(profile, port string) bool {
		return strings.Contains(profile, `(allow network-outbound (remote ip "localhost:`+port+`"))`)
	}
	for port, want := range map[string]bool{strings.TrimPrefix(model, "http://127.0.0.1:"): true, "11434": true, "8443": false, "*": false} {
		if reaches(profile, port) != want || strings.Contains(profile, "(allow network*)") {
			t.Errorf("port %s is open: %t\n%s", port, !want, profile)
		}
	}
	if !reaches(c.profile(true), "*") {
		t.Error("a shared loopback is closed")
	}
}

func TestSrtRefusesAViewThatItCannotExpress(t *testing.T) {
	c := newChild(t)
	projects := filepath.Join(c.home, "projects")
	worktree := filepath.Join(projects, "runner/worktree")
	c.must(os.MkdirAll(worktree, 0o700))
	mounts, err := newLayout(View{Write: []string{projects, worktree}}, []string{filepath.Dir(worktree)})
	c.must(err)
	if _, err := mounts.inPlace(); !strings.Contains(fmt.Sprint(err), "move that out of "+projects) {
		t.Errorf("got %v", err)
	}
}

func TestAMirrorRedirectsWholePathsOnly(t *testing.T) {
	m := mirror{moves: []move{{"/home/ann/bin", "/home/ann/bin"}, {"/home/ann", "/mirror"}}}
	for text, want := range map[string]string{
		"HOME=/home/ann": "HOME=/mirror",
		"PATH=/home/ann/bin:/home/ann/binder:/home/anne:/home/ann": "PATH=/home/ann/bin:/mirror/binder:/home/anne:/mirror",
		"<repository>/home/ann/.m2</repository>":                   "<repository>/mirror/.m2</repository>",
		"URL=https://example.com/home/ann /srv/home/ann é":         "URL=https://example.com/home/ann /srv/home/ann é",
	} {
		if got := m.redirect(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
}
