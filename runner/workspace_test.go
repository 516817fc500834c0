package runner_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

// withSubmodules adds lib, which is an earlier commit of the origin itself, and one that cannot be read.
func (w *world) withSubmodules() {
	commit := w.git("rev-parse", "HEAD")
	w.commit(map[string]string{".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = ../app.git\n[submodule \"private\"]\npath = private\nurl = ../private.git\n"})
	w.git("update-index", "--add", "--cacheinfo", "160000,"+commit+",lib", "--cacheinfo", "160000,"+commit+",private")
	w.git("commit", "--quiet", "--message=Add submodules")
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]string{
		"untouched": "", "edited": "echo mine >lib/README.md",
		"committed in": "echo mine >lib/README.md && git -C lib -c user.name=a -c user.email=a@example.com commit -qam mine",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.withSubmodules()
			w.script(coder.Step{Run: "cp lib/README.md hello.txt; " + change})
			result := w.build(w.assignment(1))
			wantEqual(t, "notes", result.Notes, []string{`The submodule "private" could not be read, so the work was done without it. ` +
				"A private one is read only as one of the policy's `siblings`."})
			if change == "" {
				w.wantPushed(result, "A hello.txt")
				wantEqual(t, "what the coder read", w.git("show", "drover/issue-1:hello.txt"), "# App")
				return
			}
			w.wantFailure(result, job.Unpublishable, `"lib"`)
			wantEqual(t, "kept", w.kept("lib/README.md"), "mine\n")
			wantEqual(t, "refs", w.git("for-each-ref", "--format=%(refname:short)"), "main")
		})
	}
}

func TestASubmodulesAddressIsHeldToTheJobsHosts(t *testing.T) {
	t.Parallel()
	for name, granted := range map[string]bool{"by default": false, "with a grant": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var reached atomic.Bool
			server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
			t.Cleanup(server.Close)
			host := strings.TrimPrefix(server.URL, "http://")
			w := newWorld(t)
			w.needSandbox()
			w.withSubmodules()
			if granted {
				w.withSettings("grants: [{for: acme, hosts: [%q]}]", host)
			}
			w.script(runs("git config --file .gitmodules submodule.private.url " + server.URL))
			result := w.build(w.gated("test -e lib/README.md"))
			wantEqual(t, "verdict", result.Gate.Verdict, job.Passed)
			wantEqual(t, "the server was reached", reached.Load(), granted)
			wantEqual(t, "the host is named", strings.Contains(fmt.Sprint(result.Notes), "refused `"+host), !granted)
		})
	}
}

func TestASubmoduleThatIsMovedOnlyInTheIndexIsNotDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.withSubmodules()
	w.script(coder.Step{Run: "echo hello >hello.txt; git update-index --cacheinfo 160000,$(git rev-parse HEAD),private"})
	w.wantFailure(w.build(w.assignment(1)), job.Unpublishable, `"private"`)
}

func TestLargeFiles(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	testenv.Program(t, "git-lfs", "apt-get install git-lfs")
	const content = "a large picture\n"
	w, oid := newWorld(t), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))
	w.commit(map[string]string{".gitattributes": "*.bin filter=lfs -text\n", "a.bin": pointer})
	var readable atomic.Bool
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		switch _, password, _ := r.BasicAuth(); {
		case !strings.Contains(r.URL.Path, "/info/lfs/"):
			return false
		case password != readToken || !readable.Load():
			http.NotFound(rw, r)
		case strings.HasSuffix(r.URL.Path, "/batch"):
			rw.Header().Set("Content-Type", "application/vnd.git-lfs+json")
			fmt.Fprintf(rw, `{"objects": [{"oid": %q, "size": %d, "actions": {"download": {"href": "%s/app.git/info/lfs/object"}}}]}`, oid, len(content), w.URL)
		default:
			fmt.Fprint(rw, content)
		}
		return true
	})
	wantIn(t, fmt.Sprint(w.build(w.assignment(2)).Notes), "Git LFS could not be read")

	readable.Store(true)
	w.script(coder.Step{Run: "cp a.bin hello.txt && mv a.bin b.bin && git status"})
	w.wantPushed(w.build(w.assignment(1)), "D a.bin", "A b.bin", "A hello.txt")
	wantEqual(t, "content and pointer", w.git("show", "drover/issue-1:hello.txt", "drover/issue-1:b.bin")+"\n", content+pointer)

	w.script(writes("a.bin", "another picture"))
	w.wantFailure(w.build(w.assignment(3)), job.Unpublishable, `"a.bin", which belongs in Git LFS`)
	wantEqual(t, "kept", w.kept("a.bin"), "another picture")
}

func TestScratchStaysOutAndLargePushesAreMeasured(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.script(writes("hello.txt", "hello"), writes("hello.txt.orig", "x"), writes(".qwen/rules.json", "x"),
		writes(".claude/settings.local.json", "x"), writes(".gemini/asked.json", "x"))
	a := w.assignment(1)
	a.Order.Brief.Files, a.PushLimit = []string{".gemini/asked.json"}, 50_000
	w.wantPushed(w.build(a), "A .gemini/asked.json", "A hello.txt")

	w.script(coder.Step{Run: "head -c 60000 /dev/urandom >noise"})
	a = w.assignment(2)
	a.PushLimit = 50_000
	w.wantFailure(w.build(a), job.Unpublishable, "push limit is 50 kB")
	wantEqual(t, "bytes kept", len(w.kept("noise")), 60000)
}

func TestCheckpointGoesOnTopOfANewerBase(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.config.CheckpointEvery = 50 * time.Millisecond
	w.script(writes("half.txt", "half"), coder.Step{Hang: true})
	stop := w.start()
	w.offers <- w.assignment(1)
	testenv.Eventually(t, "there is a checkpoint", func() bool { return w.checkpointed() == "half.txt" })
	stop()
	checkpoint := job.SHA(w.git("rev-parse", job.CheckpointRef(1)))
	base := w.commit(map[string]string{"later.txt": "main has moved\n"})

	w.config.Dir, w.config.CheckpointEvery = t.TempDir(), time.Hour
	w.rules()
	a := w.assignment(1)
	a.Checkpoints = []job.SHA{base} // so what is on the ref is left from other work
	w.wantPushed(w.build(a), "A hello.txt")

	w.git("branch", "--quiet", "-D", "drover/issue-1")
	a.Attempt.Number, a.Checkpoints = 2, []job.SHA{checkpoint}
	w.wantPushed(w.build(a), "A half.txt", "A hello.txt")
	wantEqual(t, "parent", w.git("rev-parse", "drover/issue-1^"), string(base))
}

func TestRestartAccountsForEveryWorktree(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(writes("half.txt", "half"), coder.Step{Record: w.file("began"), Hang: true})
	kill := w.spawn()
	w.offers <- w.assignment(1)
	w.await("began")
	kill()
	w.stop() // the job is cancelled meanwhile
	w.write(filepath.Join(w.config.Dir, "jobs", "issue-2-job-2-x", "state.json"), "damaged")

	w.start()
	w.settle()
	wantEqual(t, "stranded", w.stranded(), "half.txt")
	wantEqual(t, "the branch that the card is told of", w.rescuesSoFar()[0].Branch, w.git("branch", "--list", "--format=%(refname:short)", "stranded/*"))
	if _, err := os.Stat(filepath.Join(w.config.Dir, "kept", "issue-2-job-2-x")); err != nil {
		t.Error(err)
	}
}

func TestLocksThatAStoppedGitLeftFailNoLaterJob(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	for _, lock := range []string{"config.lock", "HEAD.lock", "refs/heads/main.lock"} {
		w.write(filepath.Join(w.config.Dir, "mirrors", "42.git", lock), "")
	}
	// Without its stamp the mirror is made again, which takes the first two locks.
	if err := os.Remove(filepath.Join(w.config.Dir, "mirrors", "42.git", "drover-used")); err != nil {
		t.Fatal(err)
	}
	w.commit(map[string]string{"later.txt": "main has moved\n"})
	if result := w.build(w.assignment(2)); result.Failure != nil {
		t.Error(result.Failure)
	}
}

func TestFullDiskPausesClaimsAndPrunesMirrors(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	w := newWorld(t)
	stop := w.start()
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
	stop()
	mirror := filepath.Join(w.config.Dir, "mirrors", "42.git")
	if _, err := os.Stat(mirror); err != nil || w.lastClaim().Paused != "" {
		t.Fatal(err, w.lastClaim())
	}
	w.config.MinFree = math.MaxUint64
	w.start()
	testenv.Eventually(t, "the runner is paused, and the mirror gone", func() bool {
		_, err := os.Stat(mirror)
		return err != nil && strings.Contains(w.lastClaim().Paused, "its disk has less than")
	})
}

func TestScreenshots(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var elsewhere atomic.Bool
	w.setIntercept(func(rw http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/user-attachments/assets/shot":
			fmt.Fprint(rw, "\x89PNG\r\n\x1a\n")
		case "/user-attachments/assets/moved":
			http.Redirect(rw, r, "/elsewhere", http.StatusFound)
		case "/elsewhere":
			elsewhere.Store(true)
		default:
			return false
		}
		return true
	})
	w.script(coder.Step{Record: w.file("prompt"), Improvise: true})
	a := w.assignment(1)
	a.Order.Brief.Spec = fmt.Sprintf(`![](%s/user-attachments/assets/shot) ![](%[1]s/user-attachments/assets/moved) <img src="%[1]s/elsewhere">`, w.URL)
	notes := w.build(a).Notes
	wantIn(t, w.read("prompt"), "[attached: image/png]", `/elsewhere" is missing`)
	if len(notes) != 2 || elsewhere.Load() {
		t.Errorf("noted %q, and asked elsewhere: %t", notes, elsewhere.Load())
	}
}

func TestWhatACheckoutConvertsIsNotTheCodersWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(map[string]string{"docs/dos.txt": "line\r\n"})
	w.write(filepath.Join(w.origin, "docs/.gitattributes"), "*.txt text\n")
	w.git("add", "docs/.gitattributes")
	w.git("commit", "--quiet", "--message=Convert line ends")
	w.script(writes("hello.txt", "hello"))
	w.wantPushed(w.build(w.assignment(1)), "A hello.txt")
}
