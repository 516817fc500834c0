package e2e

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/hub"
)

// byHand plays a runner with plain HTTP and git, so that it can misbehave.
type byHand struct {
	*world
	token, clone string
}

func (w *world) runByHand(token string) byHand {
	r := byHand{w, token, w.TempDir()}
	r.mustGit("clone", w.hub.CloneURL(repo), ".")
	return r
}

func (r byHand) post(path string, in, out any) int {
	request := must(http.NewRequestWithContext(r.Context(), http.MethodPost, r.url+path, bytes.NewReader(must(json.Marshal(in)))))
	request.Header.Set("Authorization", "Bearer "+r.token)
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK && out != nil {
		check(json.NewDecoder(response.Body).Decode(out))
	}
	return response.StatusCode
}

// ask claims as a runner that holds nothing, which frees what it had.
func (r byHand) ask(wait job.Seconds) *job.Assignment {
	var offer job.Offer
	runner := job.Runner{ID: "by-hand", Name: "by-hand", Slots: 1, Kinds: []job.Kind{job.Build}, Coders: []job.Coder{{Name: "none"}}}
	r.post(job.ClaimPath, job.Claim{Runner: runner, Protocol: job.Protocol, Wait: wait}, &offer)
	return offer.Assignment
}

func (r byHand) claim() job.Attempt {
	var assignment *job.Assignment
	r.until("a job is claimed", func() bool { assignment = r.ask(1); return assignment != nil })
	return assignment.Attempt
}

func (r byHand) git(args ...string) (string, error) {
	cmd := exec.CommandContext(r.Context(), "git", append([]string{"-c", "user.name=By hand", "-c", "user.email=hand@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.clone, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.clone, "GIT_TERMINAL_PROMPT=0"}
	output, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}

func (r byHand) mustGit(args ...string) string {
	output, err := r.git(args...)
	if err != nil {
		r.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return output
}

// commit adds a file of this many random bytes.
func (r byHand) commit(size int) job.SHA {
	content := make([]byte, size)
	must(rand.Read(content))
	check(os.WriteFile(filepath.Join(r.clone, rand.Text()), content, 0o600))
	r.mustGit("add", ".")
	r.mustGit("commit", "-m", "Work")
	return job.SHA(r.mustGit("rev-parse", "HEAD"))
}

func (r byHand) push(attempt job.Attempt, refspecs ...string) (string, error) {
	return r.git(append([]string{"-c", "http.extraHeader=Authorization: Bearer " + r.token, "push", "--force", r.url + attempt.Path() + job.GitPath}, refspecs...)...)
}

func (r byHand) expectPushed(attempt job.Attempt, refspec string) {
	r.Helper()
	if output, err := r.push(attempt, refspec); err != nil {
		r.Fatalf("push %s: %v\n%s", refspec, err, output)
	}
}

func (r byHand) expectRefused(attempt job.Attempt, reason string, refspecs ...string) {
	r.Helper()
	before := r.mustGit("ls-remote", "origin")
	if output, err := r.push(attempt, refspecs...); err == nil || !strings.Contains(output, reason) {
		r.Errorf("push %s: got %v, want a refusal that says %q:\n%s", refspecs, err, reason, output)
	}
	if after := r.mustGit("ls-remote", "origin"); after != before {
		r.Errorf("push %s changed the refs from\n%s\nto\n%s", refspecs, before, after)
	}
}

func TestRelay(t *testing.T) {
	onBothStores(t, func(w *world) {
		const own = "HEAD:refs/heads/drover/issue-1"
		w.serve()
		number := w.file("notes.md")
		r := w.runByHand(w.runnerToken)
		first := r.claim()
		r.commit(2 << 20) // over git's buffer, so that it probes and then sends chunks

		r.expectRefused(first, "[remote rejected] HEAD -> main (main is the base branch", "HEAD:main")
		r.expectRefused(first, "(this job may push only drover/issue-1)", "HEAD:refs/heads/drover/issue-2")
		r.expectRefused(first, "this job may push only", own, "HEAD:refs/tags/v1")
		r.expectRefused(first, "this job may push only", "HEAD:refs/heads/stranded/issue-2-x")
		r.expectPushed(first, own)
		r.expectRefused(first, "may not delete", ":refs/heads/drover/issue-1")

		second := r.claim()
		head := r.commit(10)
		r.expectRefused(first, "(the attempt was superseded", own)
		r.expectPushed(first, "HEAD:refs/heads/stranded/issue-1-x")
		for _, call := range []string{job.RenewPath, job.CredentialPath, job.ResultPath} {
			if status := r.post(first.Path()+call, struct{}{}, nil); status != http.StatusConflict {
				w.Errorf("%s of the superseded attempt: got %d", call, status)
			}
		}

		stranger := byHand{w, w.newToken("stranger", access.RoleRunner, "*"), r.clone}
		stranger.expectRefused(second, "no such attempt", own)
		byHand{w, "drv_guess", r.clone}.expectRefused(second, "unknown or revoked", own)

		if status := r.post(second.Path()+job.ResultPath, job.Result{Head: head}, nil); status != http.StatusBadRequest {
			w.Errorf("a result for a commit that was never pushed: got %d", status)
		}
		r.expectPushed(second, own)

		must(w.maintainer.Push(repo, "drover/issue-1", "A person's work", hub.Files{"mine.md": "\n"}))
		r.commit(10)
		r.expectRefused(second, "has moved", own)

		check(w.maintainer.Unlabel(repo, number, "ready"))
		w.awaitLane(number, board.Backlog)
		r.expectRefused(second, "(the job was stopped)", own)
	})
}

func TestRunnersCredentialOnlyReadsOneRepository(t *testing.T) {
	w := newWorld(t)
	must(w.hub.AddRepo(hub.Repo{Name: "acme/secret", Files: hub.Files{"README.md": "\n"}}))
	w.serve()
	w.file("notes.md")
	if assignment := w.runByHand(w.newToken("elsewhere", access.RoleRunner, "acme/secret")).ask(0.5); assignment != nil {
		t.Errorf("a token for another repository was given %+v", assignment)
	}

	r := w.runByHand(w.runnerToken)
	var credential job.Credential
	r.post(r.claim().Path()+job.CredentialPath, nil, &credential)
	remote := func(name string) string {
		return strings.Replace(w.hub.CloneURL(name), "://", "://x-access-token:"+credential.Token+"@", 1)
	}
	r.mustGit("fetch", remote(repo))
	if _, err := r.git("fetch", remote("acme/secret")); err == nil {
		t.Error("the credential reads another repository")
	}
	if _, err := r.git("push", remote(repo), "HEAD:refs/heads/drover/issue-1"); err == nil {
		t.Error("the credential can push")
	}
}
