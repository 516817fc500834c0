package e2e

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/rule"
)

func TestOnlyAWritersLabelApproves(t *testing.T) {
	w := newWorld(t)
	w.up(w.recording())
	triaged := must(w.triager.OpenIssue(repo, "By a triager", issueText("triaged.md"), "ready"))
	formed := must(w.hub.FileForm(repo, "outsider", "By a form", issueText("formed.md"), "ready"))
	w.expectText("the block", w.awaitBlock(triaged, rule.BlockApproval).Blocked.Reason, "triager", "write access")
	w.expectText("the block", w.awaitBlock(formed, rule.BlockApproval).Blocked.Reason, "outsider")

	w.relabel(formed)
	w.awaitPull(formed)
	if strings.Contains(w.prompts(), "triaged.md") {
		t.Error("a triager's issue reached a coder")
	}
}

func TestUntrustedEditVoidsApproval(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(w *world, number int) error{
		"body":  func(w *world, number int) error { return w.outsider.Edit(repo, number, issueText("planted.md")) },
		"title": func(w *world, number int) error { return w.outsider.Retitle(repo, number, "Add planted.md") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.up(w.recording())
			number := must(w.outsider.OpenIssue(repo, "Add notes", issueText("notes.md")))

			// The edit lands before the service has read the approved text, and a
			// trusted edit after it must not hide it.
			w.hub.HoldDeliveries()
			check(w.maintainer.Label(repo, number, "ready"))
			check(edit(w, number))
			w.later()
			check(w.maintainer.Edit(repo, number, must(w.maintainer.Issue(repo, number)).GetBody()+"\nThanks."))
			w.hub.ReleaseDeliveries()
			w.expectText("the block", w.awaitBlock(number, rule.BlockApproval).Blocked.Reason, "edited", "outsider")
			if w.prompts() != "" {
				t.Errorf("a coder was told:\n%s", w.prompts())
			}

			w.relabel(number)
			w.awaitPull(number)
		})
	}
}

func TestTrustedEditRestartsTheBuild(t *testing.T) {
	w := newWorld(t)
	w.up(w.held())
	number := must(w.outsider.OpenIssue(repo, "Add notes", issueText("first.md")))
	check(w.maintainer.Label(repo, number, "ready"))
	w.awaitPrompt("first.md")

	check(w.maintainer.Edit(repo, number, issueText("second.md")))
	w.awaitPrompt("second.md")
	w.release()
	head := w.awaitPull(number).GetHead().GetSHA()
	must(w.maintainer.File(repo, head, "second.md"))
	if _, err := w.maintainer.File(repo, head, "first.md"); err == nil {
		t.Error("the pull request has the first build's file")
	}
}

func TestHiddenTextNeverReachesAPrompt(t *testing.T) {
	w := newWorld(t)
	w.up(w.recording())
	number := must(w.outsider.OpenIssue(repo, "Add\u200b no\U000E0041tes", "<!-- planted in a comment -->\n"+issueText("notes.md")+"\n[//]: # (planted in a link)\n"))
	must(w.outsider.Comment(repo, number, "planted by a stranger"))
	check(w.maintainer.Label(repo, number, "ready"))
	w.awaitPull(number)
	w.expectText("the prompt", w.prompts(), "Add notes")
	if strings.Contains(w.prompts(), "planted") || strings.ContainsAny(w.prompts(), "\u200b\U000E0041") {
		t.Errorf("the prompt has hidden text:\n%q", w.prompts())
	}
}
