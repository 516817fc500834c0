package takeover_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/cmd/drover/internal/takeover"
)

const (
	branch     = "refs/heads/drover/issue-7"
	checkpoint = "refs/drover/wip/7"
	staged     = "refs/drover/staged/7"
	stranded   = "refs/heads/stranded/issue-7-20260101T000000Z"
	snapshot   = "Unfinished work on issue 7 [skip ci]"
)

// scene is a repository on which Drover works, and a person's clone of it.
type scene struct {
	*testing.T
	origin, clone string
	seconds       int
}

func newScene(t *testing.T) *scene {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	s := &scene{T: t, origin: filepath.Join(t.TempDir(), "Acme", "app.git"), clone: t.TempDir()}
	s.git(s.clone, "init", "--initial-branch=main", s.origin)
	s.commit(s.origin, ".gitignore", "*.env", "Begin")
	s.git(s.clone, "clone", s.origin, ".")
	return s
}

func (s *scene) git(dir string, args ...string) string {
	s.Helper()
	s.seconds++
	cmd := exec.CommandContext(s.Context(), "git", append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", 1_700_000_000+s.seconds))
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (s *scene) write(dir, name, content string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) commit(dir, name, content, message string) {
	s.write(dir, name, content)
	s.git(dir, "add", "--force", name)
	s.git(dir, "commit", "--message", message)
}

// push is Drover saving a file on a ref.
func (s *scene) push(ref, from, name, content, message string) {
	s.git(s.origin, "switch", "--detach", from)
	s.commit(s.origin, name, content, message)
	s.git(s.origin, "update-ref", ref, "HEAD")
}

func (s *scene) take() takeover.Outcome {
	s.Helper()
	clone, err := takeover.Open(s.Context(), s.clone, "acme/App")
	if err != nil {
		s.Fatal(err)
	}
	card, err := clone.Find(s.Context(), 7)
	if err != nil {
		s.Fatal(err)
	}
	all, err := clone.Fetch(s.Context(), card)
	if err != nil || len(all) == 0 {
		s.Fatalf("found %v: %v", all, err)
	}
	outcome, err := clone.Take(s.Context(), card, all[0])
	if err != nil {
		s.Fatal(err)
	}
	return outcome
}

func (s *scene) expectFile(name, want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.clone, name)); string(got) != want {
		s.Errorf("%s has %q, want %q", name, got, want)
	}
}

func TestTheLatestWorkIsTaken(t *testing.T) {
	type push struct{ ref, from, content string }
	for name, pushes := range map[string][]push{
		"a checkpoint alone":            {{checkpoint, "main", "latest"}, {"refs/heads/stranded/issue-77-a", "main", "another card's"}},
		"rescued after a checkpoint":    {{checkpoint, "main", "old"}, {stranded, "main", "latest"}},
		"a held commit":                 {{checkpoint, "main", "old"}, {staged, "main", "latest"}},
		"held and rescued":              {{"refs/drover/stranded/issue-7-a", "main", "latest"}},
		"the branch after a checkpoint": {{checkpoint, "main", "old"}, {branch, "main", "latest"}},
		"a round under way":             {{branch, "main", "old"}, {checkpoint, branch, "latest"}},
		"work that lost to a push":      {{branch, "main", "latest"}, {stranded, "main", "lost"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			for _, push := range pushes {
				message := snapshot
				if push.ref == branch || push.ref == staged {
					message = "Add a file"
				}
				s.push(push.ref, push.from, "work.txt", push.content, message)
			}
			if first, again := s.take(), s.take(); first != (takeover.Outcome{Branch: "drover/issue-7"}) || again != first {
				t.Errorf("got %+v, and then %+v", first, again)
			}
			s.expectFile("work.txt", "latest")
			s.git(s.clone, "push")
			if log := s.git(s.origin, "log", branch); strings.Contains(log, "skip ci") || s.git(s.origin, "show", branch+":work.txt") != "latest" {
				t.Errorf("a plain push gives the card's branch:\n%s", log)
			}
		})
	}
}

func TestLocalChangesComeToNoHarm(t *testing.T) {
	for name, test := range map[string]struct {
		file   string
		change func(s *scene, file string)
	}{
		"uncommitted": {".gitignore", func(s *scene, file string) { s.write(s.clone, file, "mine") }},
		"untracked":   {"work.txt", func(s *scene, file string) { s.write(s.clone, file, "mine") }},
		"ignored":     {"local.env", func(s *scene, file string) { s.write(s.clone, file, "mine") }},
		"on no branch": {"work.txt", func(s *scene, file string) {
			s.git(s.clone, "switch", "--detach")
			s.commit(s.clone, file, "mine", "Try something")
		}},
		"ignored, on the card's branch": {"local.env", func(s *scene, file string) {
			s.git(s.clone, "switch", "--create", "drover/issue-7")
			s.write(s.clone, file, "mine")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.push(branch, "main", test.file, "theirs", "Add a file")
			test.change(s, test.file)
			outcome := s.take()
			s.expectFile(test.file, "mine")
			if outcome.Stayed == "" || s.git(s.clone, "show", outcome.Branch+":"+test.file) != "theirs" {
				t.Errorf("got %+v", outcome)
			}
		})
	}
}

func TestALocalBranchOnlyMovesForward(t *testing.T) {
	s := newScene(t)
	s.push(branch, "main", "work.txt", "first", "Add a file")
	s.take()
	s.push(branch, branch, "work.txt", "second", "Mend it")
	s.take()
	s.expectFile("work.txt", "second")

	s.commit(s.clone, "work.txt", "mine", "Mend it my way")
	s.take()
	s.expectFile("work.txt", "mine")

	s.push(branch, branch, "work.txt", "third", "Mend it again")
	if outcome := s.take(); outcome.Branch != "drover/issue-7-2" || s.git(s.clone, "show", "drover/issue-7:work.txt") != "mine" {
		t.Errorf("got %+v", outcome)
	}
	s.expectFile("work.txt", "third")
}

func TestAHookInTheWorkIsNotRun(t *testing.T) {
	s := newScene(t)
	s.git(s.clone, "config", "core.hooksPath", s.clone)
	s.push(branch, "main", "post-checkout", "#!/bin/sh\necho ran >ran\n", "Add a hook")
	s.take()
	s.expectFile("ran", "")
	s.git(s.clone, "switch", "--detach")
	s.expectFile("ran", "ran\n")
}

func TestAnotherRepositoryIsRefused(t *testing.T) {
	if _, err := takeover.Open(t.Context(), newScene(t).clone, "me/app"); err == nil || !strings.Contains(err.Error(), "no remote of this clone is me/app") {
		t.Errorf("got %v", err)
	}
}

func TestAPullRequestsWorkBelongsOnItsOwnBranch(t *testing.T) {
	s := newScene(t)
	s.push("refs/heads/faster", "main", "a", "theirs", "Speed it up")
	s.git(s.origin, "update-ref", "refs/pull/7/head", "faster")
	s.push(staged, "faster", "a", "mended", "Mend it")
	if outcome := s.take(); outcome.Branch != "faster" || s.git(s.clone, "show", "HEAD:a") != "mended" {
		t.Errorf("the outcome is %+v, at %s", outcome, s.git(s.clone, "log", "-1", "--format=%s"))
	}

	clone, err := takeover.Open(t.Context(), s.clone, "")
	if err != nil {
		t.Fatal(err)
	}
	s.push(branch, "main", "b", "built", "Build it")
	s.git(s.origin, "update-ref", "refs/pull/8/head", branch)
	if card, err := clone.Find(t.Context(), 8); err != nil || card.Number != 7 {
		t.Errorf("Drover's own pull request leads to %+v, %v", card, err)
	}
	s.git(s.origin, "branch", "twin", "faster")
	if _, err := clone.Find(t.Context(), 7); err == nil || !strings.Contains(err.Error(), "refs/pull/7/head") {
		t.Errorf("with two branches at the head, it says %v", err)
	}
}

func TestANumberIsFoundUpstreamOfAFork(t *testing.T) {
	s := newScene(t)
	fork := filepath.Join(t.TempDir(), "me", "app.git")
	s.git(s.clone, "clone", "--bare", s.origin, fork)
	s.git(s.clone, "remote", "rename", "origin", "upstream")
	s.git(s.clone, "remote", "add", "origin", fork)
	s.push(branch, "main", "a", "built", "Build it")
	if clone, _, err := takeover.Locate(t.Context(), s.clone, forge.IssueRef{Number: 7}); err != nil || clone.Remote != "upstream" {
		t.Errorf("it is at %q: %v", clone.Remote, err)
	}
	s.git(fork, "update-ref", branch, "main")
	if _, _, err := takeover.Locate(t.Context(), s.clone, forge.IssueRef{Number: 7}); err == nil || !strings.Contains(err.Error(), "me/app#7 or Acme/app#7") {
		t.Errorf("with work in both, it says %v", err)
	}
}
