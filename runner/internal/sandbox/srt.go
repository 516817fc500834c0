package sandbox

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

//go:embed srt.mjs
var srtLauncher []byte

const srtInstall = "install Node.js 22.12 or later, run `npm install -g @anthropic-ai/sandbox-runtime@0.0.84`, and put npm's bin folder on PATH"

// srtScratch holds the children's folders. The user's TMPDIR can be too long for a socket's path, as on macOS.
const srtScratch = "/tmp"

// srt confines a child with Anthropic's sandbox-runtime, which allows and denies
// paths where they are. What bubblewrap would mount elsewhere goes into a mirror.
type srt struct {
	node, library string
	hidden        []string
	// scratch starts the names of its temporary folders.
	scratch string
	// macOS has no network namespaces, so there srt confines the network too.
	macOS         bool
	shareLoopback bool
}

func (s *Sandbox) newSrt(ctx context.Context, shareLoopback bool) (srt, error) {
	program, err := exec.LookPath("srt")
	if err != nil {
		return srt{}, fmt.Errorf("srt is missing; %s", srtInstall)
	}
	library := filepath.Join(filepath.Dir(realPath(program)), "index.js")
	if _, err := os.Stat(library); err != nil {
		return srt{}, fmt.Errorf("%s is not npm's link to sandbox-runtime; %s", program, srtInstall)
	}
	// The node on PATH may be a version manager's shim, which needs the user's home.
	node, err := exec.CommandContext(ctx, "node", "--print", "process.execPath").Output()
	if err != nil {
		return srt{}, fmt.Errorf("srt needs Node.js (%w); %s", err, srtInstall)
	}
	return srt{
		node: strings.TrimSpace(string(node)), library: library, hidden: s.hidden, scratch: s.scratch,
		macOS: runtime.GOOS == "darwin", shareLoopback: shareLoopback,
	}, nil
}

func (srt) String() string { return string(SRT) }

func (r srt) remedy() string {
	if r.macOS {
		return srtInstall
	}
	bwrap, _ := exec.LookPath("bwrap") // srt has said so if it is missing.
	return srtInstall + "; on Linux it also needs bubblewrap, socat and ripgrep; " + namespaceRemedy(bwrap, appArmorRestriction)
}

func (r srt) sharesLoopback() bool { return r.macOS && r.shareLoopback }

func (r srt) network(ctx context.Context) (*network.Network, error) {
	if r.macOS {
		return network.Machine(), nil
	}
	b, err := newBubblewrap(nil)
	if err != nil {
		return nil, err
	}
	return b.network(ctx)
}

// srtFolders are those of one child, and end with it.
type srtFolders struct {
	// temp is the child's TMPDIR.
	temp string
	// launch holds what starts the child, which can write only the mirror in it.
	launch string
}

func (f srtFolders) mirror() string   { return filepath.Join(f.launch, "mirror") }
func (f srtFolders) launcher() string { return filepath.Join(f.launch, "srt.mjs") }
func (f srtFolders) settings() string { return filepath.Join(f.launch, "settings.json") }
func (f srtFolders) script() string   { return filepath.Join(f.launch, "start") }

// own is where srt itself works. Below its working folder, it forbids writes to
// names such as .vscode and .gitmodules, which a coder may have to change.
func (f srtFolders) own() string { return filepath.Join(f.launch, "srt") }

// remove also ends the descendants that have left the child's process group.
func (f srtFolders) remove() {
	sweep(f.temp)
	_ = folder.Remove(f.launch) // The runner's next start removes what is left.
}

func (r srt) newFolders() (srtFolders, error) {
	temp, err := os.MkdirTemp(srtScratch, r.scratch)
	if err != nil {
		return srtFolders{}, err
	}
	launch, err := os.MkdirTemp(srtScratch, r.scratch)
	if err != nil {
		return srtFolders{}, errors.Join(err, os.Remove(temp))
	}
	return srtFolders{temp: temp, launch: realPath(launch)}, nil
}

func (r srt) start(ctx context.Context, view View, c process.Command) (*process.Process, error) {
	folders, err := r.newFolders()
	if err != nil {
		return nil, err
	}
	if err := r.prepare(folders, view, c); err != nil {
		folders.remove()
		return nil, fmt.Errorf("lay out the sandbox: %w", err)
	}
	view.Limits.AddFolder(func() uint64 { return folder.Size(folders.temp) + folder.Size(folders.mirror()) })
	launcher := []string{r.node, folders.launcher(), r.library, folders.settings(), "exec /usr/bin/env -i /bin/sh " + shellWord(folders.script())}
	c.Args = slices.Concat(view.Network.Network.Enter(), launcher)
	c.Dir = folders.own()
	// srt runs unconfined, so it gets nothing of the child's environment.
	c.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folders.own(), "TMPDIR=" + folders.own()}
	child, err := process.Start(ctx, c.Then(folders.remove))
	if err != nil {
		folders.remove()
	}
	return child, err
}

// prepare writes the child's mirror, its rules and the script that starts it.
func (r srt) prepare(folders srtFolders, view View, c process.Command) error {
	mounts, err := newLayout(view, r.hidden)
	if err != nil {
		return err
	}
	files := newMirror(folders.mirror(), view, mounts, r.hidden)
	if err := files.build(); err != nil {
		return err
	}
	settings, err := r.settings(folders, view, mounts)
	if err != nil {
		return err
	}
	rules, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	c.Args = slices.Concat(view.Limits.Ceiling(), files.arguments(c.Args))
	c.Env = append(files.environment(c.Env),
		"TMPDIR="+folders.temp,
		"CLAUDE_CODE_TMPDIR="+folders.temp, // Its commands would otherwise need /tmp.
		"GIT_CONFIG_NOSYSTEM=1",            // A hidden /etc/gitconfig cannot be opened, and git gives up at that.
	)
	c.Env = append(c.Env, r.javaOptions(c.Env))
	return errors.Join(
		os.Mkdir(folders.own(), 0o700),
		os.WriteFile(folders.launcher(), srtLauncher, 0o600),
		os.WriteFile(folders.settings(), rules, 0o600),
		os.WriteFile(folders.script(), []byte(startScript(c)), 0o600),
	)
}

// javaOptions tells a JVM what it would not take from HOME and TMPDIR.
func (r srt) javaOptions(env []string) string {
	const name = "JAVA_TOOL_OPTIONS"
	options := fmt.Sprintf(`%s -Duser.home="%s" -Djava.io.tmpdir="%s"`, valueIn(env, name), valueIn(env, "HOME"), valueIn(env, "TMPDIR"))
	if r.macOS {
		options += " -Djava.net.preferIPv4Stack=true" // Seatbelt does not take ::ffff:127.0.0.1 for loopback.
	}
	return name + "=" + strings.TrimSpace(options)
}

// valueIn returns the last value that env gives a variable.
func valueIn(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

var shellVariable = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// startScript returns a script that becomes c. It exports the variables that a
// shell can, because other users can see a program's arguments.
func startScript(c process.Command) string {
	lines := []string{"cd " + shellWord(c.Dir) + " || exit", "unset OLDPWD"}
	command := []string{"exec", "/usr/bin/env"}
	for _, variable := range c.Env {
		if shellVariable.MatchString(variable) {
			lines = append(lines, "export "+shellWord(variable))
		} else {
			command = append(command, shellWord(variable))
		}
	}
	for _, arg := range c.Args {
		command = append(command, shellWord(arg))
	}
	return strings.Join(append(lines, strings.Join(command, " ")), "\n") + "\n"
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
