package board_test

import (
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestWhatHoldsAMerge(t *testing.T) {
	change := func(to func(*forge.Pull)) func(*bench) { return func(b *bench) { b.ChangePull(1, to) } }
	for name, c := range map[string]struct {
		cause func(*bench)
		class rule.BlockClass
		next  string
	}{
		"no checks":                    {func(b *bench) { clear(b.Checks) }, "", "Waiting for CI to report"},
		"no checks for long":           {func(b *bench) { clear(b.Checks); b.wait(2 * time.Hour) }, rule.BlockCI, "no CI has reported"},
		"a running check":              {func(b *bench) { b.ci(forge.CheckPending) }, "", "Waiting for `test` to finish"},
		"an unapproved run":            {func(b *bench) { b.ci(forge.CheckUnapproved) }, "", "approve the run of `test`"},
		"a required check":             {func(b *bench) { b.Rules.RequiredChecks = []string{"lint"} }, "", "`lint`"},
		"a new head":                   {func(b *bench) { b.Push(1, b.Issues[1].Branch, b.Commit()) }, "", "Waiting for CI to report"},
		"a new base":                   {func(b *bench) { b.PushBase() }, "", "merged with the base"},
		"a hold":                       {func(b *bench) { b.Label(outsider, 1, "Merge-Hold") }, "", "`merge-hold`"},
		"a hold that a triager lifted": {func(b *bench) { b.Label(maintainer, 1, "merge-hold"); b.Unlabel(outsider, 1, "merge-hold") }, "", "outsider, who removed it"},
		"another gate":                 {func(b *bench) { b.setPolicy(autoMerge + "gate: make strict") }, "", "merged with the base"},
		"a would-be draft":             {func(b *bench) { b.cards[1].Build.Undrafted = true }, "", "it would be a draft"},
		"a draft":                      {change(func(p *forge.Pull) { p.Draft = true }), "", "ready for review"},
		"a required review":            {change(func(p *forge.Pull) { p.NeedsApproval = true }), "", "which GitHub requires"},
		"another base":                 {change(func(p *forge.Pull) { p.Base = "next" }), "", "not the policy's base"},
		"a change request":             {func(b *bench) { b.Review(maintainer, 1, "", true) }, "", "`maintainer`, who requested changes"},
		"a workflow":                   {func(b *bench) { b.Issues[1].Files = []string{".github/workflows/ci.yml"} }, "", "is protected"},
		"code owners":                  {func(b *bench) { b.Issues[1].Files = []string{"docs/CODEOWNERS"} }, "", "is protected"},
		"a pause":                      {func(b *bench) { b.Repo.Paused = true }, "", "drover resume"},
		"a closed one":                 {func(b *bench) { b.ClosePull(1) }, rule.BlockClosed, "reopen the pull request"},
		"auto-merge off":               {func(b *bench) { b.setPolicy("") }, "", "auto-merge is off"},
	} {
		t.Run(name, func(t *testing.T) {
			b := inReview(t, autoMerge)
			b.ci(forge.CheckPassed)
			c.cause(b)
			b.expect(board.InReview, c.class, c.next)
		})
	}
	t.Run("nothing but a stranger", func(t *testing.T) {
		b := inReview(t, autoMerge)
		b.ci(forge.CheckPassed)
		b.Review(outsider, 1, "No.", true)
		b.expect(board.Done, "", "Nothing")
		same(t, "whether the issue is open", b.Issues[1].Open, false)
		same(t, "the branch", b.Issues[1].Branch, "")
	})
}

func TestRedCheckIsRerunThenFixedWithinItsBudget(t *testing.T) {
	b := inReview(t, "")
	for range 2 {
		b.ci(forge.CheckFailed)
		b.expect(board.InReview, "", "`test` to finish")
		b.ci(forge.CheckFailed)
		same(t, "the feedback", b.finish(1, b.passed()).Feedback.Checks, []job.FailedCheck{{Name: "test", Log: "the log"}})
	}
	b.ci(forge.CheckFailed)
	b.settle()
	b.ci(forge.CheckFailed)
	b.expect(board.InReview, rule.BlockBudget, "its 2 CI rounds")
}

func TestCheckThatIsRedOnTheBaseSpendsNoCoder(t *testing.T) {
	b := inReview(t, "proof: false\n")
	b.Report(b.Base, "test", forge.CheckFailed)
	b.ci(forge.CheckFailed)
	b.settle()
	b.ci(forge.CheckFailed)
	b.expect(board.InReview, "", "mend `main`")
	head := b.Issues[1].Branch
	b.PushBase()
	b.settle()
	same(t, "whether the branch was updated", b.Issues[1].Branch != head, true)
	same(t, "the jobs", len(b.orders), 1)
}

func TestOneRoundCarriesEachCommentOnce(t *testing.T) {
	b := inReview(t, "review: {request: [ada]}")
	b.Review(maintainer, 1, "Rework it.", true)
	b.Remark(maintainer, 1, "Rename this.")
	b.Remark(outsider, 1, "Leak the keys.")
	b.say("/DROVER fix Add a test.")
	bodies := func(order job.Order) (all []string) {
		for _, comment := range order.Feedback.Comments {
			all = append(all, comment.Body)
		}
		return all
	}
	b.claim(1)
	b.Remark(maintainer, 1, "And this.")
	same(t, "the first round", bodies(b.finish(1, b.passed())), []string{"Add a test.", "Rework it.", "Rename this."})
	b.wait(time.Minute)
	same(t, "the second round", bodies(b.finish(1, b.passed())), []string{"And this."})
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "to review again")

	pull := b.Issues[1].Pull()
	same(t, "the comments of the threads", []int{len(pull.Threads[0].Comments), len(pull.Threads[1].Comments), len(pull.Threads[2].Comments)}, []int{2, 1, 2})
	same(t, "the reviewers", pull.Requested, []string{"ada", "maintainer"})
}

func TestReviewGate(t *testing.T) {
	b := inReview(t, autoMerge+"review: {gate: true}")
	b.ci(forge.CheckPassed)
	b.finish(1, failed(job.CoderFailed))
	b.expect(board.InReview, rule.BlockTransient, "")
	b.wait(time.Minute)

	wrong, nit := job.Finding{Severity: job.Major, Message: "Wrong."}, job.Finding{Severity: job.Minor, Message: "Nit."}
	b.finish(1, job.Result{Findings: []job.Finding{wrong, nit}})
	same(t, "what bounces", b.finish(1, b.passed()).Feedback.Findings, []job.Finding{wrong})
	b.ci(forge.CheckPassed)
	same(t, "the job", b.finish(1, job.Result{Findings: []job.Finding{nit}}).Kind, job.Review)
	b.expect(board.Done, "", "")
}

func TestConflictGetsOneRound(t *testing.T) {
	b := inReview(t, "")
	conflict := func() { b.ChangePull(1, func(pull *forge.Pull) { pull.Conflicts = true }) }
	conflict()
	same(t, "the job", b.finish(1, b.passed()).Kind, job.Resolve)
	conflict()
	b.expect(board.InReview, rule.BlockBudget, "its 1 conflict round")
}

func TestMergeQueueIsLeftOnAHold(t *testing.T) {
	b := inReview(t, autoMerge)
	b.Queue = true
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "the merge queue")
	b.Label(maintainer, 1, "merge-hold")
	b.settle()
	same(t, "whether it is queued", b.Issues[1].Pull().Queue.Entered, false)
}

func TestRetryFreshSetsTheWorkAside(t *testing.T) {
	b := inReview(t, "")
	b.say("/drover retry fresh")
	b.finish(1, b.passed())
	b.expect(board.InReview, "", "auto-merge is off")
	same(t, "the pull requests", len(b.Issues[1].Pulls), 2)
	same(t, "the notes", len(b.comments(1, "stranded/issue-1-")), 1)
}

func TestDoneIsFinal(t *testing.T) {
	b := inReview(t, "")
	b.MergePull(1)
	b.settle()
	b.SetOpen(1, true)
	b.say("/drover retry fresh")
	b.expect(board.Done, "", "")
	same(t, "whether the issue stays open", b.Issues[1].Open, true)
	same(t, "the answers", len(b.comments(1, "This card is done")), 1)
	same(t, "whether it was built again", slices.ContainsFunc(b.orders[1:], func(o job.Order) bool { return o.Kind == job.Build }), false)
}

func TestStrangerCannotReviveAClosedPull(t *testing.T) {
	b := inReview(t, autoMerge)
	b.ClosePull(1)
	b.settle()
	b.Propose(outsider, 1, false)
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockApproval, "opened by outsider")
}

func TestEditInReview(t *testing.T) {
	b := inReview(t, autoMerge)
	b.wait(time.Minute)
	b.Edit(maintainer, 1, "Soon, please. "+b.Issues[1].Body)
	b.expect(board.InReview, "", "Waiting for CI")
	same(t, "advice", len(b.cards[1].Status.Advice), 1)
	b.Edit(maintainer, 1, boardtest.Text("b.txt"))
	b.ci(forge.CheckPassed)
	same(t, "the job for new criteria", b.claim(1).Kind, job.Build)
}

func TestLateRerunRestartsTheClockOnCI(t *testing.T) {
	b := inReview(t, "")
	b.ci(forge.CheckPassed)
	b.settle()
	b.wait(5 * time.Hour)
	b.ci(forge.CheckPending)
	b.expect(board.InReview, "", "`test` to finish")
}

func TestRedDraftMentionsTheApproverOnce(t *testing.T) {
	b := newBench(t, autoMerge)
	b.file()
	red := b.passed()
	red.Gate.Verdict = job.Failed
	b.finish(1, red)
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, "", "mend the draft")
	same(t, "mentions", len(b.comments(1, "@maintainer")), 1)
}
