package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// said lists a thread as "author: text", with a star on each late remark.
func said(thread job.Thread) (remarks []string) {
	for _, remark := range thread.Remarks {
		text := remark.Author + ": " + remark.Body
		if remark.Late {
			text += " *"
		}
		remarks = append(remarks, text)
	}
	return remarks
}

func (b *bench) expectAdvice(texts ...string) {
	b.Helper()
	advice := b.advice()
	for _, text := range texts {
		if !strings.Contains(advice, text) {
			b.Fatalf("the advice %q lacks %q", advice, text)
		}
	}
}

// pullBody is the last that Drover wrote.
func (b *bench) pullBody() (body string) {
	b.settle()
	for _, write := range b.writes {
		switch write := write.(type) {
		case forge.OpenPull:
			body = write.Body
		case forge.DescribePull:
			body = write.Body
		}
	}
	return body
}

func TestOnlyTrustedWordsAreInTheThread(t *testing.T) {
	b := newBench(t, "trust: {bots: [triage]}")
	b.Open(outsider, "Cache it", "")
	b.say("Entries expire after 90 seconds.<!-- hidden -->")
	b.Comment(outsider, 1, "Use Redis.")
	b.say("> Use Redis.\n\nYes.")
	b.say("To be changed.")
	b.EditComment(outsider, 1, 3, "Changed by a stranger.")
	b.say("Outdated.")
	b.Issues[1].Comments[4].Hidden = true
	b.Comment("triage[bot]", 1, "It is in cache.go.")
	b.Comment("coverage[bot]", 1, "91%")
	b.say("/drover help")
	b.say("Looks right.\r\n/drover ready but keep it small\r\n/drover fix Name it well.")

	same(t, "the thread", said(b.claim(1).Thread), []string{
		"maintainer: Entries expire after 90 seconds.", "maintainer: > Use Redis.\n\nYes.",
		"triage[bot]: It is in cache.go.", "maintainer: Looks right.\nbut keep it small",
	})
	b.expectAdvice("Left out of the prompts: 2 comments")
	same(t, "a trial's thread", len(b.cards[1].Trial(job.AttemptRung, 1, b.policy()).Thread.Remarks), 4)
}

func TestEveryKindOfJobGetsTheThread(t *testing.T) {
	for kind, story := range map[job.Kind]func(*bench){
		job.Task:   func(b *bench) { b.Label(maintainer, 1, "task"); b.Label(maintainer, 1, "ready") },
		job.Plan:   func(b *bench) { b.Label(maintainer, 1, "plan") },
		job.Refine: func(b *bench) { b.say("/drover refine") },
		job.Review: func(b *bench) { b.say("/drover ready"); b.finish(1, b.passed()); b.ci(forge.CheckPassed) },
		job.Fix:    func(b *bench) { b.say("/drover ready"); b.finish(1, b.passed()); b.say("/drover fix More.") },
		job.Resolve: func(b *bench) {
			b.say("/drover ready")
			b.finish(1, b.passed())
			b.ChangePull(1, func(pull *forge.Pull) { pull.Conflicts = true })
		},
	} {
		b := newBench(t, "review: {gate: true}")
		b.Open(maintainer, "Cache it", "")
		b.say("90 seconds.")
		story(b)
		order := b.claim(1)
		same(t, "the job and its thread", fmt.Sprint(order.Kind, said(order.Thread)), string(kind)+"[maintainer: 90 seconds.]")
	}
}

func TestLateCommentGoesWithTheNextRound(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.settle()
	b.say("While it was queued.")
	same(t, "the build's thread", said(b.claim(1).Thread), []string{"maintainer: While it was queued."})

	running := b.jobs[1].ID
	b.say("While it ran.")
	b.expectAdvice("The coder began without 1 comment by `maintainer`")
	same(t, "the job", b.jobs[1].ID, running)
	b.finish(1, b.passed())
	same(t, "the runs", b.cards[1].Spent.Runs, 1)
	same(t, "whether the pull request says so", strings.Contains(b.pullBody(), "The build did not hear 1 comment"), true)

	b.Comment(maintainer, b.cards[1].Pull, "On the pull request.")
	b.expectAdvice("The build did not hear 2 comments")
	same(t, "whether a comment starts a round", b.jobs[1] != nil, false)

	b.say("/drover fix Go on.")
	same(t, "the round's thread", said(b.finish(1, b.passed()).Thread),
		[]string{"maintainer: While it was queued.", "maintainer: While it ran. *", "maintainer: On the pull request. *"})
	same(t, "the advice", b.advice(), "")
}

func TestCommentLeavesABegunJobAlone(t *testing.T) {
	for _, command := range []string{"/drover ready", "/drover refine"} {
		for _, state := range []board.JobState{board.Running, board.Lapsed, board.Queued} {
			b := newBench(t, "")
			b.Open(maintainer, "Cache it", "")
			b.say(command)
			b.claim(1)
			b.jobs[1].State = state
			b.say("90 seconds.")
			b.settle()
			same(t, fmt.Sprint("jobs and runs after ", command, " when ", state), []int{len(b.orders), b.cards[1].Spent.Runs}, []int{1, 0})
		}
	}
}

func TestCommentLosesNoCheckpoint(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.claim(1)
	b.jobs[1].Checkpoints = []job.SHA{"saved"}
	b.say("/drover block Wait.")
	b.settle()
	b.say("/drover retry")
	b.settle()
	b.say("90 seconds.")
	same(t, "the thread", said(b.claim(1).Thread), []string{"maintainer: 90 seconds."})
	same(t, "the checkpoints", b.jobs[1].Checkpoints, []job.SHA{"saved"})
}

func TestLongThreadKeepsTheLatestAndNamesTheRest(t *testing.T) {
	b := newBench(t, "")
	b.file()
	for _, letter := range []string{"a", "b", "c", "d"} {
		b.say(strings.Repeat(letter, 20_000))
	}
	b.say("The last word.")
	thread := b.claim(1).Thread
	same(t, "omitted and kept", []int{thread.Omitted, len(thread.Remarks)}, []int{2, 3})
	same(t, "the last", thread.Remarks[2].Body, "The last word.")
	b.expectAdvice("does not get its first 2 comments", "only the first 16000 bytes")
}

func TestCrowdCostsFewLookups(t *testing.T) {
	b := newBench(t, "")
	lookups := func() int {
		return len(slices.DeleteFunc(slices.Clone(b.lookups), func(who forge.Login) bool { return who == maintainer }))
	}
	b.Open(maintainer, "Cache it", "", "backlog")
	b.say("90 seconds.")
	b.Issues[1].Comments[0].Member = true
	for i := range 2000 {
		b.Comment(forge.Login(fmt.Sprint("fan", i)), 1, "+1")
		if i%500 == 0 {
			b.settle()
		}
	}
	b.expectAdvice("2000 comments", "did not look up the authors of 1980")
	same(t, "the lookups", lookups(), 20)
	same(t, "the thread", said(b.cards[1].Conversation.Thread), []string{"maintainer: 90 seconds."})
}

func TestCodersReadingIsShownAndReviewed(t *testing.T) {
	b := newBench(t, "review: {gate: true}")
	b.Open(maintainer, "Cache it", "It is slow.", "ready")
	result := b.passed()
	result.Reading = []string{"A second call is **served** from memory, @everyone."}
	b.finish(1, result)
	body := b.pullBody()
	if !strings.Contains(body, "The coder's reading") || !strings.Contains(body, "served from memory") || strings.Contains(body, " @everyone") {
		t.Errorf("the pull request reads:\n%s", body)
	}
	b.ci(forge.CheckPassed)
	same(t, "the reviewer's", b.claim(1).Reading, result.Reading)
}

func TestEditOfAnIssueWithoutCriteriaInReview(t *testing.T) {
	const text = "Cache it.\n\n- [ ] for 90 seconds"
	for edit, rebuilds := range map[string]bool{
		"Cache it.\n\n- [ ] for 60 seconds":           true,
		text + "\n\nDone when:\n- It is fast.":        true,
		"Cache\r\nit.\r\n\r\n- [x] for 90 seconds\n":  false,
		text + "<!-- and a note that nobody sees -->": false,
	} {
		b := newBench(t, "")
		b.Open(maintainer, "Cache", text, "ready")
		b.finish(1, b.passed())
		b.Edit(maintainer, 1, edit)
		b.settle()
		same(t, fmt.Sprintf("whether %q is built", edit), b.jobs[1] != nil, rebuilds)
	}
}

func TestAnsweredFixStaysInTheThread(t *testing.T) {
	b := newBench(t, "review: {gate: true}")
	b.Open(maintainer, "Cache it", "", "ready")
	b.say("90 seconds.")
	b.finish(1, b.passed())
	b.wait(time.Minute)
	b.say("/drover fix Make it 60.")
	same(t, "the thread of its own round", said(b.claim(1).Thread), []string{"maintainer: 90 seconds."})
	b.wait(time.Minute)
	b.say("No, 30.")
	b.finish(1, b.passed())
	b.ci(forge.CheckPassed)

	review := b.claim(1)
	same(t, "the next job", review.Kind, job.Review)
	same(t, "its thread", said(review.Thread), []string{"maintainer: 90 seconds.", "maintainer: Make it 60.", "maintainer: No, 30. *"})
	b.expectAdvice("The build did not hear 1 comment")
}

// The last release took a bug report's checklist for criteria.
func TestUneditedIssueThatNowReadsDifferentlyIsNotBuiltAgain(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.finish(1, b.passed())
	b.settle()
	brief := &b.cards[1].Build.Brief
	brief.Requirements = append(brief.Requirements, job.Requirement{ID: "r9", Text: "I have searched the issues"})
	b.settle()
	same(t, "whether it is built again", b.jobs[1] != nil, false)
	same(t, "the advice", b.advice(), "")
}
