package board_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/rule"
)

const hazard = "Releases need [skip ci] (does not fix #1)"

var maintainerInCommits = job.Identity{Name: "Main Tainer", Email: "7+maintainer@users.noreply.github.com"}

func (b *bench) pull() forge.Pull { return *b.Issues[1].Pull() }

// built is a bench whose card has a pull request, from a result that change has adapted.
func built(t tester, policyText string, change func(*job.Result)) *bench {
	b := newBench(t, policyText)
	b.file()
	b.Issues[1].People = map[forge.Login]job.Identity{maintainer: maintainerInCommits}
	result := b.passed()
	change(&result)
	b.finish(1, result)
	return b
}

// round has a comment answered, with a result that change has adapted.
func (b *bench) round(change func(*job.Result)) job.Order {
	b.Helper()
	b.say("/drover fix Go on.")
	result := b.passed()
	change(&result)
	return b.finish(1, result)
}

func asItIs(*job.Result) {}

// editBody edits as a browser does, which saves with CRLF.
func (b *bench) editBody(old, replacement string) {
	b.Helper()
	has(b, "the body", b.pull().Body, old)
	b.ChangePull(1, func(pull *forge.Pull) {
		edited := strings.Replace(strings.ReplaceAll(pull.Body, "\r\n", "\n"), old, replacement, 1)
		pull.Body = strings.ReplaceAll(edited, "\n", "\r\n")
		pull.Edited = true
	})
}

func writesOf[W forge.Write](b *bench) (writes []W) {
	for _, write := range b.writes {
		if w, is := write.(W); is {
			writes = append(writes, w)
		}
	}
	return writes
}

func has(t tester, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, wantAbsent := strings.CutPrefix(part, "NOT ")
		if strings.Contains(text, absent) == wantAbsent {
			t.Fatalf("%s is\n%s\nwant %q", what, text, part)
		}
	}
}

func TestTheBodyStaysTrueAfterARound(t *testing.T) {
	b := built(t, "", func(r *job.Result) {
		r.Ledger = []job.Disposition{{ID: "r1", State: job.Declined, Reason: "too hard"}}
		r.Usage = job.Usage{Seconds: 60, CostUSD: 1}
		r.Search = &job.Search{Outcome: job.Solved, Rung: job.AttemptRung, Chosen: 1, Generations: 1}
	})
	first := b.pull().Head.Short()
	has(t, "the body", b.pull().Body, "Closes #1.", "## Summary\n\nDid it.", "declined: too hard", first, "$1.00", "approved by @maintainer", "NOT rung", "NOT try")

	order := b.round(func(r *job.Result) {
		r.Summary = "Only this round."
		r.Description = "Did all of it."
		r.Ledger = []job.Disposition{{ID: "r1", State: job.Done}}
		r.Gate.Verdict = job.Failed
		r.Usage = job.Usage{Seconds: 60, CostUSD: 2}
		r.Notes = []string{"Left `a.log` out."}
	})
	same(t, "what the round is shown", []string{order.Title, order.Description, order.Ledger[0].Reason}, []string{"Add a.txt", "Did it.", "too hard"})
	has(t, "the body", b.pull().Body, "Did all of it.", "✅ r1", "failed on "+b.pull().Head.Short()+".", "2m0s", "$3.00", "- Left `a.log` out.",
		"NOT Did it.", "NOT Only this round", "NOT declined", "NOT "+first, "NOT draft")
	same(t, "the edits of the body", len(writesOf[forge.DescribePull](b)), 1)
}

func TestAPersonsEditsStayAndCostNoWrite(t *testing.T) {
	b := built(t, "", func(r *job.Result) { r.Summary = "## Why\nIt was missing.\n\n## Checklist\n- [ ] Docs\n- [ ] Tests" })
	b.editBody("It was missing.", "Users asked for it.")
	b.editBody("- [ ] Docs", "- [x] Docs")
	b.editBody("## Gate", "I tried it too.\n\n## Gate")
	b.ChangePull(1, func(pull *forge.Pull) { pull.Title = "My title" })
	b.settle()
	same(t, "the edits of the body", len(writesOf[forge.DescribePull](b)), 0)

	for range 2 {
		b.round(func(r *job.Result) { r.Description = "## Why\nIt was absent.\n\n## Checklist\n- [ ] Docs\n- [x] Tests" })
		has(t, "the body", b.pull().Body, "Users asked for it.", "- [x] Docs\n- [x] Tests", "I tried it too.", "passed on "+b.pull().Head.Short(), "NOT It was")
	}
	same(t, "the title", b.pull().Title, "My title")

	b.ChangePull(1, func(pull *forge.Pull) { pull.Body = "All mine." })
	b.round(asItIs)
	same(t, "the body", b.pull().Body, "All mine.")
}

func TestTheBodyCatchesUpAfterLostAnswers(t *testing.T) {
	b := built(t, "", asItIs)
	b.say("/drover fix Go on.")
	b.claim(1)
	b.report(1, b.passed())
	b.losesAnswer = func(write forge.Write) bool { _, is := write.(forge.DescribePull); return is }
	b.pass(1)
	// What the body should say changes again before Drover has seen its own write.
	card := b.cards[1]
	card.Build.Round.Gate.Command = "make all"
	b.settle()
	has(t, "the body", b.pull().Body, "`make all` passed on "+b.pull().Head.Short(), "NOT `make` passed")
}

func TestACardOfTheLastReleaseKeepsAnEditedBody(t *testing.T) {
	for edited, want := range map[bool]string{true: "As it was.", false: "Did it."} {
		b := built(t, "", asItIs)
		card := b.cards[1]
		card.Description = landing.Description{}
		b.cards[1] = card
		b.ChangePull(1, func(pull *forge.Pull) {
			pull.Body = "Closes #1.\n\nAs it was."
			pull.Edited = edited
		})
		b.round(asItIs)
		has(t, "the body", b.pull().Body, want)
	}
}

func TestARefusedEditOrAssignmentHoldsNothingUp(t *testing.T) {
	b := built(t, "", asItIs)
	assigned := writesOf[forge.Assign](b)
	same(t, "the assignments", assigned, []forge.Assign{{Number: b.pull().Number, Login: maintainer}})
	card := b.cards[1]
	card.PendingWrites = []board.PendingWrite{{Assign: &assigned[0]}}
	card.Description.Retitle = true
	for _, write := range []forge.Write{assigned[0], forge.DescribePull{Title: "New"}} {
		var goesOn bool
		card, goesOn = card.Refuse(write, "no", b.now)
		same(t, "whether the card goes on", goesOn, true)
	}
	b.cards[1] = card
	b.expect(board.InReview, "", "auto-merge is off")
	same(t, "the assignments", len(writesOf[forge.Assign](b)), 1)
}

func TestWordingQueuesNoJobAnew(t *testing.T) {
	b := built(t, "commit: {signoff: true}", asItIs)
	same(t, "the sign-off", b.orders[0].Signoff, job.SignoffAlways)
	same(t, "the approver", b.orders[0].Approver, maintainerInCommits)
	b.say("/drover fix Go on.")
	b.settle()
	b.ChangePull(1, func(pull *forge.Pull) { pull.Title = "Another" })
	b.Issues[1].People = nil
	b.settle()
	same(t, "the jobs", len(b.orders), 2)
}

func TestCopiedTextStaysTextWhateverTheRunnerSent(t *testing.T) {
	b := built(t, autoMerge, func(r *job.Result) {
		r.Title = hazard + "\n" + strings.Repeat("é", 300)
		r.Message = "Subject\n\n" + hazard
		r.Summary = "`" + hazard + "`"
		r.Gate.Output = hazard
	})
	same(t, "the length of the title", len([]rune(b.pull().Title)), job.MaxTitle)
	opened := b.pull()
	b.ChangePull(1, func(pull *forge.Pull) { pull.Title = hazard })
	b.ci(forge.CheckPassed)
	b.expect(board.Done, "", "")
	merge := writesOf[forge.Merge](b)[0]
	for _, text := range []string{opened.Title, opened.Body, merge.Title, merge.Message} {
		has(t, "the text", text, "Releases need (skip ci) (does not fix issue #1)", "NOT [skip ci]", "NOT fix #1")
	}
}

func TestTheMessageOfAMerge(t *testing.T) {
	const (
		credit  = "Co-authored-by: Main Tainer <7+maintainer@users.noreply.github.com>"
		signoff = "Signed-off-by: drover[bot] <bot@example.com>"
	)
	long := "feat: " + strings.Repeat("x", 92)
	for name, test := range map[string]struct {
		build, round job.Result
		title, want  string
	}{
		"the build's body and trailers": {
			build: job.Result{Title: "feat: add", Message: "feat: add\n\nWhy.\n\nNote: how.\nAnd more.\n\nBREAKING CHANGE: a is\ngone.\nIssue: #1\n" + signoff + "\n" + credit + "\n"},
			round: job.Result{Message: "fix: mend\n\nDetail.\n\nBREAKING CHANGE: b too.\n\nIssue: #1\n" + signoff},
			title: "feat: add (#2)",
			want:  "Why.\n\nNote: how.\nAnd more.\n\nBREAKING CHANGE: a is\ngone.\n\nBREAKING CHANGE: b too.\n\nIssue: #1\n" + credit + "\n" + signoff,
		},
		"a reworded one": {
			build: job.Result{Title: "Add", Message: "Add\n\nOld."},
			round: job.Result{Title: "feat: add", Rewording: &job.Rewording{Message: "feat: add\n\nNew."}},
			title: "feat: add (#2)",
			want:  "New.\n\nIssue: #1\n" + credit,
		},
		"not the template's line for the issue": {
			build: job.Result{Title: "Add", Summary: "Fixes # (issue)\n\nIt was missing."},
			title: "Add (#2)",
			want:  "It was missing.\n\nIssue: #1\n" + credit,
		},
		"the description, for a commit without a body": {
			build: job.Result{Title: long, Summary: "Signed-off-by: Someone <a@b.example>\n\n## What\n" + strings.Repeat("word ", 16) + "\n- [x] Tests"},
			title: long,
			want:  strings.Repeat("word ", 13) + "word\nword word\n\nIssue: #1\n" + credit,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := built(t, autoMerge, func(r *job.Result) {
				r.Title = test.build.Title
				r.Message = test.build.Message
				r.Summary = test.build.Summary
			})
			b.round(func(r *job.Result) {
				r.Title = test.round.Title
				r.Message = test.round.Message
				r.Rewording = test.round.Rewording
			})
			b.ci(forge.CheckPassed)
			b.expect(board.Done, "", "")
			merge := writesOf[forge.Merge](b)[0]
			same(t, "the title", merge.Title, test.title)
			same(t, "the message", merge.Message, test.want)
		})
	}
}

func (b *bench) lastReply() string {
	replies := slices.DeleteFunc(b.pull().Comments, func(c forge.Comment) bool { return !c.Ours })
	return replies[len(replies)-1].Body
}

func TestARoundSaysWhatItChanged(t *testing.T) {
	b := built(t, "", asItIs)
	b.ChangePull(1, func(pull *forge.Pull) { pull.Title = "A person's" })
	b.round(func(r *job.Result) {
		r.Head = b.pull().Head
		r.Title = "Add a.txt"
	})
	same(t, "the title", b.pull().Title, "Add a.txt")
	has(t, "the reply", b.lastReply(), "Changed the title to `Add a.txt`.", "NOT nothing", "NOT Pushed")

	b.round(func(r *job.Result) { r.Rewording = &job.Rewording{Onto: b.Base} })
	has(t, "the reply", b.lastReply(), "Reworded commit messages, and changed no file.", b.pull().Head.Short())
	b.round(func(r *job.Result) { r.Head = b.pull().Head })
	has(t, "the reply", b.lastReply(), "I changed nothing.")
}

func TestARedCheckRunsAgainUnderANewTitle(t *testing.T) {
	for verdict, class := range map[forge.CheckState]rule.BlockClass{forge.CheckPassed: "", forge.CheckFailed: rule.BlockCI} {
		b := built(t, "", asItIs)
		for range 2 { // The first failure is rerun.
			b.ci(forge.CheckFailed)
			b.settle()
		}
		result := b.passed()
		result.Head = b.pull().Head
		result.Title = "feat: add a.txt"
		b.finish(1, result)
		b.expect(board.InReview, "", "`test` to finish")
		same(t, "the reruns", len(writesOf[forge.Rerun](b)), 2)
		b.ci(verdict)
		b.expect(board.InReview, class, "")
		same(t, "the jobs", len(b.orders), 2)
	}
}

func TestARedCheckRunsAgainUnderANewDescription(t *testing.T) {
	b := built(t, "", asItIs)
	for range 2 {
		b.ci(forge.CheckFailed)
		b.settle()
	}
	result := b.passed()
	result.Head = b.pull().Head
	result.Description = "As the check wants it."
	b.finish(1, result)
	b.expect(board.InReview, "", "`test` to finish")
	has(t, "the body", b.pull().Body, result.Description)
}

func TestAnotherAppsCheckGetsTimeToSeeANewTitle(t *testing.T) {
	b := built(t, "", asItIs)
	b.Checks[b.pull().Head] = forge.Checks{{ID: "1", Name: "title", State: forge.CheckFailed}}
	result := b.passed()
	result.Head = b.pull().Head
	result.Title = "feat: add a.txt"
	b.finish(1, result)
	b.expect(board.InReview, "", "whether `title` passes with the new wording")
	b.wait(2 * time.Minute)
	b.expect(board.InReview, rule.BlockCI, "has had its round")
}

func TestRewordingDoesNotFinishAnUnfinishedBuild(t *testing.T) {
	b := built(t, autoMerge, asItIs)
	b.cards[1].Build.Undrafted = true
	b.round(func(r *job.Result) { r.Rewording = &job.Rewording{Onto: b.Base} })
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "it would be a draft")
}

func TestARewordingIsSignedAsAWhole(t *testing.T) {
	b := built(t, "", asItIs)
	b.Rules.SignedCommits = true
	b.round(func(r *job.Result) { r.Rewording = &job.Rewording{Onto: b.Base} })
	signed := writesOf[forge.PublishCommit](b)[0]
	same(t, "what the copies go on", signed.Onto, b.Base)
	has(t, "the reply", b.lastReply(), b.pull().Head.Short())

	card, goesOn := b.cards[1].Refuse(signed, "Cannot force-push", b.now)
	b.cards[1] = card
	same(t, "whether the refusal is the card's to deal with", goesOn, true)
	b.expect(board.InReview, rule.BlockUnpublishable, "Cannot force-push")
}
