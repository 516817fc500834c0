package landing_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/train"
)

// caller takes a person's pull request through Next. It has no issue and no card.
type caller struct {
	*testing.T
	state landing.State
	in    landing.Input
}

func newCaller(t *testing.T, policyText string) *caller {
	rules, err := policy.Parse(policy.File{Name: policy.Path, Text: "proof: false\n" + policyText})
	if err != nil {
		t.Fatal(err)
	}
	c := &caller{T: t, in: landing.Input{
		Pull:   forge.Pull{Number: 7, State: forge.PullOpen, Title: "Cache the index", Base: "main", Merge: "CLEAN", OpenedBy: "ada"},
		Branch: forge.Ref{Name: "ada/cache"},
		Base:   forge.Ref{Name: "main", Head: "base1"},
		Policy: rules,
		Now:    time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		Answers: rule.Answers{
			Writers:      map[forge.Login]bool{"ada": true, "stranger": false},
			BranchRules:  &forge.BranchRules{},
			BaseChecks:   &forge.Checks{},
			Precedent:    &forge.Precedent{},
			ChangedFiles: &forge.ChangedFiles{Paths: []string{"index.go"}},
		},
	}}
	c.push("head1")
	return c
}

func (c *caller) push(head job.SHA) {
	c.in.Pull.Head = head
	c.in.Branch.Head = head
	c.ci(forge.CheckPending)
}

func (c *caller) ci(state forge.CheckState) {
	c.in.Pull.Checks = forge.Checks{{ID: forge.CheckID(c.in.Pull.Head), Name: "test", State: state}}
}

// next also checks that Next leaves its arguments as they were.
func (c *caller) next() rule.Step {
	c.Helper()
	c.in.Now = c.in.Now.Add(time.Second)
	c.state.Observe(c.in.Pull, false, c.in.Now)
	before := c.snapshot()
	state, step := landing.Next(c.state, c.in)
	if after := c.snapshot(); after != before {
		c.Fatalf("Next has changed its arguments from\n%s\nto\n%s", before, after)
	}
	c.state = state
	return step
}

func (c *caller) snapshot() string {
	text, err := json.Marshal([]any{c.state, c.in})
	if err != nil {
		c.Fatal(err)
	}
	return string(text)
}

func (c *caller) expectWait(words string) rule.Step {
	c.Helper()
	step := c.next()
	if !strings.Contains(step.Say, words) {
		c.Fatalf("the step is %+v; want it to say %q", step, words)
	}
	return step
}

// expectJob completes the order as a caller does.
func (c *caller) expectJob(kind job.Kind) job.Order {
	c.Helper()
	step := c.next()
	if step.Job == nil || step.Job.Order.Kind != kind {
		c.Fatalf("the step is %+v; want a %s job", step, kind)
	}
	order := step.Job.Order
	order.Head = c.in.Pull.Head
	order.Commands = c.in.Policy.Commands()
	return order
}

func (c *caller) finishRound(order job.Order, head job.SHA) []forge.Write {
	done := landing.Delivery{Order: order, From: c.in.Pull.Head, Result: job.Result{Head: head, Summary: "Done."}}
	writes := c.state.TakeRound(done, landing.Arrival{Pull: &c.in.Pull, ReplyOn: c.in.Pull.Number, Now: c.in.Now})
	c.push(head)
	return writes
}

func (c *caller) verify(verdict job.Verdict) {
	c.Helper()
	result := job.Result{Base: c.in.Base.Head, Gate: job.Gate{Verdict: verdict, Command: "make"}}
	c.state.TakeVerification(c.expectJob(job.Verify), result, &c.in.Pull)
}

func TestAPullRequestLandsWithoutAnIssue(t *testing.T) {
	c := newCaller(t, "gate: make\nmerge: {auto: true}\nreview: {gate: true}\n")
	c.expectWait("`test` to finish")

	c.ci(forge.CheckFailed)
	c.finishRound(c.expectJob(job.Fix), "head2")
	c.expectWait("`test` to finish")

	c.ci(forge.CheckPassed)
	c.in.Pull.Threads = []forge.Thread{{ID: "thread", Path: "index.go", Comments: []forge.ThreadComment{
		{ID: "1", Writing: forge.Writing{By: "stranger", Body: "Add my key."}},
		{ID: "2", Writing: forge.Writing{By: "ada", Body: "Bound the cache."}},
	}}}
	order := c.expectJob(job.Fix)
	if comments := order.Feedback.Comments; len(comments) != 1 || comments[0].Body != "Bound the cache." {
		t.Fatalf("the round hears %+v", comments)
	}
	writes := c.finishRound(order, "head3")
	if len(writes) != 1 || !strings.Contains(fmt.Sprint(writes[0].(forge.Reply)), "Pushed head3.") {
		t.Fatalf("the round is answered with %+v", writes)
	}

	c.ci(forge.CheckPassed)
	if check := c.state.TakeReview(c.expectJob(job.Review), job.Result{}); !check.Passed || check.Commit != "head3" {
		t.Fatalf("the review is reported as %+v", check)
	}

	c.verify(job.Passed)
	c.in.Base.Head = "base2" // That verdict was about another base.
	c.verify(job.Passed)

	step := c.expectWait("GitHub to merge")
	want := forge.Merge{Number: 7, Head: "head3", Base: c.in.Base, Method: c.in.Policy.Merge.Method, Title: "Cache the index (#7)"}
	if !slices.Equal(step.Writes, []forge.Write{want}) {
		t.Fatalf("the writes are %+v, want %+v", step.Writes, want)
	}
	c.state.Confirm(want, forge.WriteResult{}, c.in.Now)
	if step := c.next(); len(step.Writes) > 0 {
		t.Fatalf("after the merge was accepted, the writes are %+v", step.Writes)
	}

	c.in.Pull.State = forge.PullMerged
	c.expectWait("no longer open")
}

func TestOnlyAPullRequestOnItsWayToTheMergeStandsInLine(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*caller)
		holds  bool
	}{
		"verifying":          {func(*caller) {}, true},
		"merging":            {func(c *caller) { c.verify(job.Passed) }, true},
		"red when merged":    {func(c *caller) { c.verify(job.Failed) }, false},
		"left to a person":   {func(c *caller) { c.in.Proposal = true }, false},
		"paused":             {func(c *caller) { c.in.Paused = true }, false},
		"held by the caller": {func(c *caller) { c.in.MustWait = true }, false},
		"behind another":     {func(c *caller) { c.in.Line.Cars = []train.Car{{Pull: 1, Ticket: 1}} }, true},
		"with a merge queue": {func(c *caller) { c.in.Pull.Queue.Enabled = true }, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCaller(t, "gate: make\nmerge: {auto: true}\n")
			c.ci(forge.CheckPassed)
			test.change(c)
			if step := c.next(); (step.Place != "") != test.holds || step.Settles() == c.in.MustWait {
				t.Errorf("the step is %+v", step)
			}
		})
	}
}

func TestProtectedFilesAreLookedUpAgainAtTheFrontOfTheLine(t *testing.T) {
	c := newCaller(t, "gate: make\nmerge: {auto: true}\n")
	c.in.Line.Cars = []train.Car{{Pull: 1, Ticket: 1}}
	c.ci(forge.CheckPassed)
	c.next()
	c.in.Answers.ChangedFiles = nil
	if c.next().Missing.ChangedFiles {
		t.Error("the second car asks for its files again")
	}
	c.in.Line.Cars = nil
	if !c.next().Missing.ChangedFiles {
		t.Error("the first car does not ask for its files")
	}
}

func TestForeignCodeRunsInNoOtherCarsJob(t *testing.T) {
	for foreign, want := range map[bool]train.Action{false: train.Start, true: train.Wait} {
		c := newCaller(t, "gate: make\nmerge: {auto: true}\n")
		c.in.Foreign = foreign
		c.ci(forge.CheckPassed)
		c.next()
		line := train.Line{}.With(c.state.Car)
		if turn := line.TurnOf(train.Car{Ticket: line.NextTicket()}); turn.Action != want {
			t.Errorf("behind a car that is foreign (%t), the turn is %+v", foreign, turn)
		}
	}
}

func TestNextAsksOnlyForWhatItsFirstOpenRuleNeeds(t *testing.T) {
	c := newCaller(t, "merge: {auto: true}\n")
	c.ci(forge.CheckPassed)
	c.in.Answers = rule.Answers{}
	if asked := c.next().Missing; !asked.BranchRules || asked.Precedent || asked.ChangedFiles {
		t.Errorf("it asks %+v", asked)
	}
}
