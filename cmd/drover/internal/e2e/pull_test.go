package e2e

import (
	"strings"
	"testing"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

func TestAPullRequestFollowsItsTemplateAndStaysTrue(t *testing.T) {
	const (
		guide    = "I read [the guide](https://acme.example/guide)"
		template = "## What\r\n<!-- Say what changes. -->\r\n\r\n## Why\r\n\r\n## Checklist\r\n- [ ] " + guide + "\r\n"
		rest     = "\n## Why\nNobody had any, @outsider.\n## Checklist\n- [x] " + guide
	)
	w := newWorld(t)
	w.hub.NameUser("maintainer", "Main Tainer")
	must(w.maintainer.Push(repo, "main", "Add a template", hub.Files{policyPath: autoMerge, "docs/Pull_Request_Template.md": template}))
	w.serve("--public-url", w.url)
	w.run(coder.Script{
		{Match: "Add an index", All: []string{"> Adds notes."}, Steps: []coder.Step{
			{Run: "echo index >index.md", Cost: 1},
			{Say: "- c1: Added.\n## Summary\nThe index.\n## New description\n## What\nAdds notes and an index." + rest},
		}},
		{Match: "> <!-- Say what changes. -->", Steps: []coder.Step{
			{WaitFor: w.shared + "/go"},
			{Run: "echo notes >notes.md", Cost: 1},
			{Say: "- r1: done\n## Commit message\n```\nfeat: add notes\n\nThere were none.\n```\n## Summary\n## What\nAdds notes." + rest},
		}},
	})
	number := w.file("notes.md")
	w.awaitStatus(number, "Runner `box` has started to build it.", w.url+"/cards/acme/app/1")
	w.release()
	pull := w.awaitPull(number)
	w.expectText("the title", pull.GetTitle(), "feat: add notes")
	w.expectText("the body", pull.GetBody(), "## What\n\nAdds notes.\n\n## Why", "`@outsider`", "- [x] "+guide, "approved by @maintainer")
	w.until("the approver is assigned", func() bool { return len(must(w.maintainer.Issue(repo, pull.GetNumber())).Assignees) == 1 })

	edited := strings.Replace(pull.GetBody(), "Nobody had any", "Users asked", 1)
	check(w.maintainer.Edit(repo, pull.GetNumber(), strings.ReplaceAll(edited, "\n", "\r\n")))
	check(w.maintainer.Retitle(repo, pull.GetNumber(), "feat(docs): add notes"))
	must(w.maintainer.Comment(repo, pull.GetNumber(), "/drover fix Add an index"))
	head := w.awaitNewHead(pull).GetHead().GetSHA()
	w.report(head, "success")
	w.expectDone(number)

	body := must(w.maintainer.Pull(repo, pull.GetNumber())).GetBody()
	w.expectText("the body", body, "Adds notes and an index.", "Users asked", "passed on "+head[:7], "$2.00")
	w.expectText("the squash commit", must(w.maintainer.Commit(repo, "main")).GetCommit().GetMessage(),
		"feat(docs): add notes (#2)\n\nThere were none.\n\nIssue: #1\nCo-authored-by: Main Tainer <", "+maintainer@users.noreply.")
}

func TestTheAccountsTemplateServesARepositoryWithoutOne(t *testing.T) {
	w := newWorld(t)
	w.addRepo("acme/.github", hub.Files{".github/PULL_REQUEST_TEMPLATE.md": "## Description\n\n## Risks\n- [ ] None\n"})
	w.up(nil)
	w.expectText("the body", w.awaitPull(w.file("notes.md")).GetBody(), "## Description", "## Risks\n\n- [ ] None")
}

func TestCopiedTextNeitherSkipsCINorClosesAnIssue(t *testing.T) {
	const hazard = "Releases need [skip ci] (does not fix #1)"
	w := newWorld(t)
	check(w.hub.MergeWithBody(repo))
	w.up(coder.Script{{Steps: []coder.Step{{Improvise: true}, {Say: "\n## Summary\nAs in `" + hazard + "`."}}}})
	bystander := must(w.maintainer.OpenIssue(repo, "Unrelated", ""))
	ranCI := func() bool {
		w.report("main", "success")
		return len(must(w.maintainer.CheckRuns(repo, "main"))) > 0
	}
	isOpen := func() bool { return must(w.maintainer.Issue(repo, bystander)).GetState() == "open" }

	for _, way := range []string{"squash", "merge", "rebase", "person", "queue"} {
		policy := "gate: |\n  echo '" + hazard + "'\nci: false\n"
		switch way {
		case "person":
		case "queue":
			policy += "merge: {auto: true}\n"
		default:
			policy += "merge: {auto: true, method: " + way + "}\n"
		}
		w.setPolicy(policy)
		if way == "queue" {
			check(w.hub.SetRules(repo, "main", hub.Rules{MergeQueue: true, Bypass: []string{"maintainer"}}))
		}
		number := must(w.maintainer.OpenIssue(repo, hazard, issueText(way+".md"), "ready"))
		if way == "person" {
			check(w.maintainer.Merge(repo, w.awaitPull(number).GetNumber(), "squash"))
		}
		w.expectDone(number)
		if !ranCI() || !isOpen() {
			t.Fatalf("after a merge by %s, CI ran: %v, and #1 is open: %v", way, ranCI(), isOpen())
		}
	}

	must(w.maintainer.Push(repo, "main", hazard, hub.Files{"own.md": "\n"}))
	if ranCI() || isOpen() {
		t.Error("the simulator does not act on the words, so this test shows nothing")
	}
}

func TestARoundRewordsSignedCommits(t *testing.T) {
	w := newWorld(t)
	check(w.hub.SetRules(repo, "**", hub.Rules{Signatures: true}))
	w.up(coder.Script{
		{Match: "> Reword the first", Steps: []coder.Step{
			{Run: "last=$(git rev-parse HEAD); git reset -q --hard HEAD^; git commit -q --amend -m 'docs: add notes'; git cherry-pick $last"},
			{Say: "- c1: Done."},
		}},
		{Match: "> Say more", Steps: []coder.Step{{Run: "echo more >>notes.md"}, {Say: "- c1: Done."}}},
	})
	pull := w.awaitPull(w.file("notes.md"))
	for _, ask := range []string{"Say more", "Reword the first"} {
		must(w.maintainer.Comment(repo, pull.GetNumber(), "/drover fix "+ask))
		pull = w.awaitNewHead(pull)
	}
	w.until("the round has replied", func() bool { return len(w.botComments(pull.GetNumber(), "changed no file")) == 1 })
	head := must(w.maintainer.Commit(repo, pull.GetHead().GetSHA()))
	first := must(w.maintainer.Commit(repo, head.Parents[0].GetSHA())).GetCommit()
	w.expectText("the first commit", first.GetMessage(), "docs: add notes")
	w.expectText("the title", must(w.maintainer.Pull(repo, pull.GetNumber())).GetTitle(), "docs: add notes")
	if pull.GetCommits() != 2 || !first.GetVerification().GetVerified() || !head.GetCommit().GetVerification().GetVerified() {
		t.Errorf("there are %d commits, ending in %v and %v", pull.GetCommits(), first, head.GetCommit())
	}
}
