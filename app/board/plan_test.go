package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// The issues that the outline of a planned bench becomes.
const (
	idea = iota + 1
	epic
	milestone
	firstFeature
	secondFeature
)

func outline(objections ...string) job.Result {
	feature := func(id job.FeatureID, after ...job.FeatureID) job.Feature {
		draft := job.Draft{Spec: "Add it.", Criteria: []string{"It shall be there."}, Files: []job.File{{Path: string(id) + ".txt", New: true}}}
		return job.Feature{ID: id, Title: "Add " + string(id), Draft: draft, DependsOn: after}
	}
	heading := job.Heading{Title: "Files", Summary: "Two files."}
	return job.Result{Outline: &job.Outline{Summary: "Two steps.", Objections: objections, Epics: []job.Epic{{
		Heading: heading, Milestones: []job.Milestone{{Heading: heading, Features: []job.Feature{feature("a"), feature("b", "a")}}},
	}}}}
}

func withIdea(t tester) *bench {
	b := newBench(t, "")
	b.Open(maintainer, "Two files", "We could do with two files.", "plan")
	return b
}

func TestPlanIsBuiltOnlyOnceItsEpicIsApproved(t *testing.T) {
	b := withIdea(t)
	b.finish(idea, outline())
	b.expect(board.InReview, "", "`/drover approve` on #2: 0 of 2 done")
	b.Comment(outsider, epic, "/drover approve")
	b.expectOf(firstFeature, board.Backlog, "", "`ready`")
	same(t, "jobs", len(b.jobs), 0)

	b.Comment(maintainer, epic, "/drover approve")
	b.expectOf(secondFeature, board.Ready, "", "Waiting for #4")
	for _, feature := range []int{firstFeature, secondFeature} {
		b.expectOf(epic, board.InProgress, "", "of 2 done")
		b.finish(feature, b.passed())
		b.MergePull(feature)
	}
	for _, parent := range []int{milestone, epic, idea} {
		b.expectOf(parent, board.Done, "", "2 of 2 done")
		same(t, "whether it is open", b.Issues[parent].Open, false)
	}
}

func TestObjectionsGoToAPerson(t *testing.T) {
	b := withIdea(t)
	b.finish(idea, outline("It ignores Windows."))
	b.expect(board.InReview, "", "weigh 1 objection")
	b.say("/drover reject Cover Windows.")
	same(t, "the feedback", b.finish(idea, outline("It still does.")).Feedback.Comments[0].Body, "Cover Windows.")
	same(t, "issues", len(b.Issues), 1)
	b.say("/drover approve")
	b.settle()
	same(t, "issues", len(b.Issues), secondFeature)
}

func TestNoIssueIsFiledTwice(t *testing.T) {
	b := withIdea(t)
	b.losesAnswer = func(write forge.Write) bool { _, opens := write.(forge.OpenIssue); return opens }
	b.finish(idea, outline())
	for range 6 {
		b.say("/drover retry fresh")
		b.Unlabel(maintainer, idea, "plan")
		b.settle()
		b.wait(time.Minute)
		b.Label(maintainer, idea, "plan")
		b.Edit(maintainer, idea, "Three files, on second thoughts.")
		b.settle()
	}
	b.expect(board.InReview, "", "`/drover approve` on #2")
	same(t, "issues and orders", []int{len(b.Issues), len(b.orders)}, []int{secondFeature, 1})
}

func TestClosingTheDecisionsDoesNotPlanAgain(t *testing.T) {
	b, result := withIdea(t), outline()
	result.Outline.Decisions = []job.Decision{{Title: "Text", Context: "A format.", Options: []string{"txt", "md"}, Chosen: "txt", Because: "It is plain."}}
	b.finish(idea, result)
	b.ClosePull(idea)
	b.say("/drover retry")
	b.expect(board.InReview, "", "`/drover approve` on")
	same(t, "orders", len(b.orders), 1)
}

func TestPlanInReviewReleasesNoDependent(t *testing.T) {
	b := newBench(t, "ready: {after: review}\n")
	b.Open(maintainer, "Two files", "We could do with two files.", "plan")
	dependent := b.Open(maintainer, "Use them", "Depends on #1\n\n"+boardtest.Text("c.txt"), "ready")
	b.finish(idea, outline())
	b.expectOf(dependent, board.Ready, "", "Waiting for #1")
}
