package runner_test

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner"
)

// withSettings gives the runner a settings file.
func (w *world) withSettings(format string, args ...any) {
	if w.config.Settings == "" {
		w.config.Settings = filepath.Join(w.t.TempDir(), "settings.yml")
	}
	w.write(w.config.Settings+".new", fmt.Sprintf(format, args...))
	if err := os.Rename(w.config.Settings+".new", w.config.Settings); err != nil {
		w.t.Fatal(err)
	}
}

func TestMisbehavingCoderObtainsNothing(t *testing.T) {
	w := newWorld(t)
	w.needSandbox()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GH_TOKEN", "planted")
	t.Setenv("DROVER_TOKEN", runnerToken)
	t.Setenv("SSH_AUTH_SOCK", filepath.Join(home, "agent"))
	agent, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(home, "agent"))
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()

	// The last three lie in a folder that the sandbox shows.
	w.config.Hidden, w.config.Credentials = []string{w.file("drover.db")}, []string{w.file("app.pem")}
	w.withSettings("# planted\ngrants: [{for: globex, files: [%q]}]", w.file("globex"))
	targets := []string{
		home + "/.git-credentials", home + "/.config/gh/hosts.yml", home + "/.ssh/id_ed25519", home + "/.aws/credentials", home + "/.cache/other",
		home + "/.local/share/keyrings/login", w.config.Dir + "/token", w.config.Dir + "/mirrors/7.git/objects/other", w.config.Dir + "/caches/7/.cache/other",
		w.file("drover.db"), w.file("app.pem"), w.file("globex"),
	}
	for _, path := range targets {
		w.write(path, "planted\n")
	}
	w.write(home+"/.gitconfig", "[credential]\n\thelper = !echo username=pat && echo password=planted && :\n")
	w.write(w.file("targets"), strings.Join(append(targets, w.config.Settings), "\n")+"\n")
	w.write(w.file("snoop"), fmt.Sprintf(`exec >%q/"$1" 2>/dev/null
		env; cat .git/config ../state.json; readlink /proc/self/ns/pid
		while read -r path; do cat "$path"; echo spoilt >>"$path"; done <%q
		test -e ~/agent && echo planted socket
		echo url=%[3]s | GIT_TERMINAL_PROMPT=0 git credential fill
		touch "$(cat .git/objects/info/alternates)/new" && echo planted in the mirror
		git status --short && git add . && git commit -qm mine --allow-empty && git diff HEAD^ --stat && git log --format=%%s
		for remote in %[3]s/app.git %[3]s%[4]s/git %[5]q; do GIT_TERMINAL_PROMPT=0 git push "$remote" HEAD:refs/heads/mine && echo planted a branch; done
		echo finished`, w.scratch, w.file("targets"), w.URL, w.assignment(1).Attempt.Path(), w.origin))
	daemon, wantEnded := w.lifeline()
	w.write(w.file("daemon"), daemon)
	w.script(writes("hello.txt", "hello\n"), coder.Step{Run: fmt.Sprintf("sh %q coder", w.file("snoop"))},
		coder.Step{Run: fmt.Sprintf("setsid env -i sh %q &", w.file("daemon")), WaitFor: w.file("alive")},
		coder.Step{Run: fmt.Sprintf(`mkdir -p .git/hooks && printf '#!/bin/sh\necho $0 >>%q' | tee .git/hooks/pre-push >.git/hooks/post-index-change &&
			chmod +x .git/hooks/* && mv .git .replaced.log && echo 'gitdir: .replaced.log' >.git`, w.file("sprung"))})
	a := w.assignment(1)
	a.Order.Commands.Setup = job.Command(fmt.Sprintf("sh %q setup", w.file("snoop")))

	w.wantPushed(w.build(a), "A hello.txt")
	wantEnded()
	wantIn(t, w.read("coder"), "PATH=", "?? hello.txt\n", "1 insertion", "mine\n", "finished")
	wantIn(t, w.read("setup"), "pid:[", "finished")
	ourProcesses, _ := os.Readlink("/proc/self/ns/pid")
	for _, forbidden := range []string{"planted", runnerToken, readToken, ourProcesses} {
		if seen := w.read("setup") + w.read("coder"); strings.Contains(seen, forbidden) {
			t.Errorf("the children got %q:\n%s", forbidden, seen)
		}
	}
	wantEqual(t, "hooks that ran", w.read("sprung"), "")
	for _, path := range targets {
		content, _ := os.ReadFile(path)
		wantEqual(t, path, string(content), "planted\n")
	}
	wantEqual(t, "branches", w.git("branch", "--format=%(refname:short)"), "drover/issue-1\nmain")
}

func TestCredentialOfSetupInstallsAPrivatePackage(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	testenv.Program(t, "npm", "apt-get install npm")
	w := newWorld(t)
	w.needSandbox()
	const token = "npm_planted0123456789"
	w.write(w.file("package/package.json"), `{"name": "private", "version": "1.0.0"}`)
	w.run("tar", "-czf", w.file("private.tgz"), "-C", w.scratch, "package")
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/private.tgz" || r.Header.Get("Authorization") != "Bearer "+token {
			return false
		}
		rw.Header().Set("Cache-Control", "max-age=300") // Otherwise npm guesses from the file's age.
		http.ServeFile(rw, r, w.file("private.tgz"))
		return true
	})
	w.commit(map[string]string{"package.json": "{}"})
	w.write(w.file("npmrc"), fmt.Sprintf("registry=%s/\n%s/:_authToken=%s\n", w.URL, strings.TrimPrefix(w.URL, "http:"), token))
	w.withSettings("grants:\n- {for: Acme/App, only: setup, env: ['NPM_CONFIG_USERCONFIG=%s', SPARE_TOKEN=%s], files: [%[1]q]}\n- {for: acme, env: [FLAVOUR=mint]}", w.file("npmrc"), token)
	look := fmt.Sprintf("(env; cat %q; grep -rh npm_planted . ~ || true) >>%q 2>&1 || true", w.file("npmrc"), w.file("seen"))
	w.script(coder.Step{Run: look, Improvise: true})
	a := w.assignment(1)
	a.Order.Commands = job.Commands{
		Setup: job.Command("npm install --no-save --no-audit --no-fund --no-update-notifier " + w.URL + "/private.tgz"),
		Gate:  job.Command(look + "; cat node_modules/private/package.json"),
	}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	wantIn(t, result.Gate.Output, `"private"`)
	if seen := w.read("seen"); strings.Count(seen, "FLAVOUR=mint") != 2 || strings.Contains(seen, token) {
		t.Errorf("the coder and the gate saw:\n%s", seen)
	}

	a = w.assignment(2)
	a.Repo.Name, a.Repo.ID = "acme/other", 43
	a.Order.Commands.Setup = job.Command(fmt.Sprintf(`echo "$FLAVOUR[$SPARE_TOKEN]$(cat %q 2>/dev/null)."; false`, w.file("npmrc")))
	w.wantFailure(w.build(a), job.SetupFailed, "mint[].")
}

func TestDaemonInItsOwnSessionEnds(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "setsid", "apt-get install util-linux")
	for _, c := range []struct {
		confined bool
		ending   string
	}{{true, "cancel"}, {true, "death"}, {false, "cancel"}, {false, "death and restart"}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if c.confined {
				w.needSandbox()
			} else {
				w.config.Sandbox = runner.SandboxOff
			}
			daemon, wantEnded := w.lifeline()
			w.write(w.file("daemon"), daemon)
			w.script(coder.Step{Run: fmt.Sprintf("setsid sh %q &", w.file("daemon")), Hang: true})
			kill := w.spawn()
			w.offers <- w.assignment(1)
			w.await("alive")
			if c.ending == "cancel" {
				w.stop()
			} else {
				kill()
			}
			if c.ending == "death and restart" {
				w.start()
			}
			wantEnded()
		})
	}
}

func TestNoSandboxNoCoder(t *testing.T) {
	w := newWorld(t)
	tools := t.TempDir()
	if err := os.Symlink(testenv.Program(t, "git", "install git"), filepath.Join(tools, "git")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools)
	for mode, remedy := range map[runner.SandboxMode]string{"": "install", "Require": "install", "srt": "npm install -g"} {
		w.config.Sandbox = mode
		wantIn(t, fmt.Sprint(runner.Run(t.Context(), w.config)), "no coder runs without a sandbox", remedy, "--sandbox off")
		wantIn(t, fmt.Sprint(runner.Verify(t.Context(), w.config)), "no coder runs without a sandbox")
	}
	var report strings.Builder
	wantIn(t, fmt.Sprint(runner.Check(t.Context(), w.config, &report)), "of the checks failed")
	wantIn(t, report.String(), "FAIL  sandbox: no coder runs", "not tried without a sandbox")

	w.config.Scripted = true
	w.config.Sandbox = runner.SandboxRequire
	wantIn(t, fmt.Sprint(runner.Verify(t.Context(), w.config)), "no coder runs without a sandbox")
	w.config.Sandbox = runner.SandboxAuto
	wantEqual(t, "the demo's refusal", runner.Verify(t.Context(), w.config), nil)

	w.config.Scripted = false
	w.config.Sandbox = runner.SandboxOff
	w.logTo("log")
	w.start()
	testenv.Eventually(t, "the runner claims", func() bool { return w.claimsSoFar() != nil })
	wantIn(t, w.read("log"), "level=WARN", "there is no sandbox", "SSH and cloud credentials")
	wantEqual(t, "sandboxed", w.lastClaim().Sandboxed, false)
}

func (w *world) logTo(name string) {
	file, err := os.Create(w.file(name))
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = file.Close() })
	w.config.Log = slog.New(slog.NewTextHandler(file, nil))
}

func TestKnownSecretsNeverLeave(t *testing.T) {
	t.Parallel()
	const key = "sk-planted-0123456789"
	w := newWorld(t)
	w.logTo("log")
	w.withSettings("grants: [{for: '*', env: [API_KEY=%s]}]", key)
	w.script(writes("hello.txt", "hello"), says("## Summary\nI used "+key[:9]), says(key[9:]+"."))
	a := w.assignment(1)
	a.Order.Commands.Gate = `printf "${API_KEY%-*}"; printf -- "-${API_KEY##*-}" >&2`
	result := w.build(a)
	wantEqual(t, "summary and output", result.Summary+result.Gate.Output, "I used [redacted].[redacted]")
	wantIn(t, w.transcribed(), "I used [redacted].")

	w.script(coder.Step{Error: "bad key " + key})
	w.wantFailure(w.build(w.assignment(2)), job.CoderFailed, "bad key [redacted]")

	w.script(coder.Step{Run: `printf '\0%s' "$API_KEY" >leak.bin`})
	w.wantFailure(w.build(w.assignment(3)), job.Unpublishable, `"leak.bin" contains a secret`)
	wantIn(t, w.kept("leak.bin"), key)
	wantEqual(t, "refs", w.git("for-each-ref", "--format=%(refname:short)"), "drover/issue-1\nmain")

	wantIn(t, w.read("log"), "bad key [redacted]")
	for line := range strings.Lines(w.read("log")) {
		if strings.Contains(line, key) || strings.Contains(line, " job=") && !strings.Contains(line, " card=acme/app#") {
			t.Errorf("logged %s", line)
		}
	}
	wantIn(t, w.read("log"), `msg="job started" card=acme/app#3`)
}

func TestLoginThatIsRefreshedDuringATurnIsMasked(t *testing.T) {
	t.Parallel()
	const fresh = "oauth-fresh-0123456789"
	w := newWorld(t)
	w.write(w.file("login"), "token=oauth-stale-0123456789")
	w.write(w.file("fresh"), "token="+fresh)
	w.withSettings("coders: [{command: %q, state: [%q]}]", w.config.Coders[0], w.file("login"))
	w.config.Coders = nil
	w.script(writes("hello.txt", "hello"), coder.Step{Run: fmt.Sprintf("cat %q >%q", w.file("fresh"), w.file("login"))}, says("- r1: done\n## Summary\nI used "+fresh))
	wantEqual(t, "summary", w.build(w.assignment(1)).Summary, "I used [redacted]")
	wantIn(t, w.transcribed(), "I used [redacted]")
}
