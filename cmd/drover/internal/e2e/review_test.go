package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func (w *world) awaitRequest(pull *github.PullRequest, login string) {
	w.Helper()
	w.until(login+" is asked to review", func() bool {
		return slices.ContainsFunc(must(w.maintainer.Pull(repo, pull.GetNumber())).RequestedReviewers, func(u *github.User) bool { return u.GetLogin() == login })
	})
}

func (w *world) threadReplies(pull *github.PullRequest) int {
	return len(slices.DeleteFunc(must(w.maintainer.ReviewComments(repo, pull.GetNumber())), func(c *github.PullRequestComment) bool {
		return c.GetUser().GetLogin() != w.hub.App().BotLogin
	}))
}

func TestEveryCommentGoesIntoOneRound(t *testing.T) {
	w := newWorld(t)
	w.hub.SetDeliveryFaults(hub.DeliveryFaults{Double: true, Shuffle: true, Seed: 3})
	number, pull := w.proposed(autoMerge + "review: {request: [maintainer, nobody]}\n")
	check(w.hub.SetRules(repo, "main", hub.Rules{ResolveThreads: true}))
	on := func(body string) hub.LineComment { return hub.LineComment{Path: "notes.md", Line: 1, Body: body} }
	check(w.outsider.RequestChanges(repo, pull.GetNumber(), "planted in a review", on("planted in a thread")))
	check(w.maintainer.RequestChanges(repo, pull.GetNumber(), "Ask zero <!-- planted -->", on("Ask one"), on("Ask two"), on("Ask three")))

	pull = w.awaitNewHead(pull)
	w.until("each thread has its reply", func() bool { return w.threadReplies(pull) == 3 })
	w.expectText("the prompt", w.prompts(), "Ask zero", "Ask one", "Ask two", "Ask three", "notes.md:1", "this part of the diff:\n\n> +")

	// Green, and still held by the request for changes.
	w.report(pull.GetHead().GetSHA(), "success")
	w.awaitRequest(pull, "maintainer")
	w.awaitNext(number, "`maintainer`, who requested changes")
	w.awaitStatus(number, "refused to request a review from `nobody`")

	must(w.maintainer.Push(repo, pull.GetHead().GetRef(), "A person's commit", hub.Files{"mine.md": "\n"}))
	pull = w.awaitNewHead(pull)
	must(w.maintainer.Comment(repo, pull.GetNumber(), "/Drover FIX Ask four"))
	pull = w.awaitNewHead(pull)
	w.report(pull.GetHead().GetSHA(), "success")
	check(w.maintainer.Approve(repo, pull.GetNumber()))
	// Drover has resolved the maintainer's three, and leaves the stranger's.
	w.awaitNext(number, "resolve 1 open conversation on `notes.md`")
	check(w.maintainer.ResolveThreads(repo, pull.GetNumber()))
	w.expectDone(number)

	must(w.maintainer.File(repo, "", "mine.md"))
	for _, ask := range []string{"Ask zero", "Ask one", "Ask four"} {
		if times := strings.Count(w.prompts(), ask); times != 1 {
			w.Errorf("%q was sent %d times", ask, times)
		}
	}
	if strings.Contains(w.prompts(), "planted") || w.threadReplies(pull) != 3 {
		w.Errorf("there are %d replies, and the prompts were:\n%s", w.threadReplies(pull), w.prompts())
	}
}

func TestReviewGate(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge + "ci: false\nreview: {gate: true}\n")
	check(w.hub.SetRules(repo, "main", hub.Rules{RequiredChecks: []string{"Drover review"}, MergeQueue: true}))
	verdict := func(severity string) []coder.Step {
		return []coder.Step{
			{Write: &coder.File{Path: "scribble.md", Content: "\n"}},
			{Say: "```json\n{\"findings\": [{\"severity\": \"" + severity + "\", \"path\": \"notes.md\", \"line\": 1, \"message\": \"The notes are " + severity + "ly thin\"}]}\n```"},
		}
	}
	w.up(coder.Script{
		{All: []string{"## Review", "+Thicker"}, Steps: verdict("minor")},
		{Match: "## Review", Steps: verdict("major")},
		{Match: "majorly thin", Steps: []coder.Step{{Write: &coder.File{Path: "notes.md", Content: "Thicker\n"}}}},
	})
	number := w.file("notes.md")
	w.expectDone(number)

	var verdicts []string
	var commits []*github.RepositoryCommit
	check(w.maintainer.Do("GET", "/repos/acme/app/pulls/2/commits", nil, &commits))
	for _, commit := range commits {
		for _, run := range w.checkRuns(commit.GetSHA(), "Drover review") {
			if verdicts = append(verdicts, run.GetConclusion()); run.GetOutput().GetAnnotationsCount() != 1 {
				t.Errorf("the verdict has %d annotations", run.GetOutput().GetAnnotationsCount())
			}
		}
	}
	if !slices.Equal(verdicts, []string{"failure", "success"}) {
		t.Errorf("the verdicts were %q", verdicts)
	}
	if _, err := w.maintainer.File(repo, "", "scribble.md"); err == nil {
		t.Error("the reviewer's edit was merged")
	}
}

func TestReviewThatFailsToRunIsNotClean(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(autoMerge + "ci: false\nreview: {gate: true}\n")
	w.up(coder.Script{{Match: "## Review", Steps: []coder.Step{{Exit: true}}}})
	number := w.file("notes.md")
	w.awaitBlock(number, rule.BlockTransient)
	if pulls := w.pullsOf(number); len(pulls) != 1 || pulls[0].MergedAt != nil {
		t.Error("the pull request was merged")
	}
}
