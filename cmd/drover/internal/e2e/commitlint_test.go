package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// commitlint returns what the real program, with its usual rules, has against a message.
func (w *world) commitlint(message string) (complaints string) {
	cmd := exec.CommandContext(w.Context(), testenv.Program(w, "node", "install Node.js"), testenv.NPM(w, "@commitlint/cli/cli.js"),
		"--strict", "--no-color", "--extends", "@commitlint/config-conventional")
	cmd.Dir = testenv.NPM(w, "..")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir}
	cmd.Stdin = strings.NewReader(message)
	out, err := cmd.CombinedOutput()
	if err == nil {
		return ""
	}
	return string(out) + err.Error()
}

func (w *world) commitMessages(pull *github.PullRequest) (messages []string) {
	var commits []*github.RepositoryCommit
	check(w.maintainer.Do("GET", fmt.Sprintf("/repos/%s/pulls/%d/commits", repo, pull.GetNumber()), nil, &commits))
	for _, commit := range commits {
		messages = append(messages, commit.GetCommit().GetMessage())
	}
	return messages
}

func TestCommitlintAcceptsACardThatHadTwoRounds(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge + "commit: {signoff: true}\n")
	w.up(coder.Script{
		{Match: "Say more", Steps: []coder.Step{{Run: "echo more >>notes.md"}, {Say: "- c1: It says more."}}},
		{Match: "type may not be empty", Steps: []coder.Step{{Run: "git commit -q --amend -m 'feat(notes): add a page' -m 'People had nowhere to write.'"}}},
		{Match: "Implement issue", Steps: []coder.Step{{Run: "echo notes >notes.md; git add .; git commit -qm 'Added Notes.'"}}},
	})
	number := must(w.maintainer.OpenIssue(repo, "There is nowhere to keep notes", "", "ready"))
	pull := w.awaitPull(number)

	refusal := w.commitlint(w.commitMessages(pull)[0])
	w.expectText("what commitlint says of the coder's first try", refusal, "type may not be empty")
	check(w.hub.ReportCheck(repo, pull.GetHead().GetSHA(), hub.Check{Name: "test", Conclusion: "failure", Log: refusal}))
	w.awaitRerun()
	check(w.hub.ReportCheck(repo, pull.GetHead().GetSHA(), hub.Check{Name: "test", Conclusion: "failure", Log: refusal}))
	pull = w.awaitNewHead(pull)

	must(w.maintainer.Comment(repo, pull.GetNumber(), "/drover fix Say more"))
	pull = w.awaitNewHead(pull)
	messages := w.commitMessages(pull)
	w.report(pull.GetHead().GetSHA(), "success")
	w.expectDone(number)

	var squashed github.RepositoryCommit
	check(w.maintainer.Do("GET", "/repos/acme/app/commits/main", nil, &squashed))
	w.expectText("the squash commit", squashed.GetCommit().GetMessage(), "feat(notes): add a page (#", "People had nowhere to write.")
	if len(messages) != 2 {
		t.Errorf("the commits are %q, want the build's and the second round's", messages)
	}
	for _, message := range append(messages, squashed.GetCommit().GetMessage()) {
		w.expectText("a commit", message, "Signed-off-by: "+w.hub.App().BotLogin, "Co-authored-by: maintainer")
		if complaints := w.commitlint(message); complaints != "" {
			t.Error(complaints)
		}
	}
}
