package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/workspace"
)

// maxGateRounds is how often a red gate goes back to the coder's session.
//
//drover:limit coders
const maxGateRounds = 2

// Duty is what a kind of job asks of its coder, besides a green gate.
type Duty interface {
	// Read takes in the reply of a turn.
	Read(reply []string)
	// ExcusesNoDiff reports whether the job may end with the files as they were.
	ExcusesNoDiff() bool
	// Inspect fails a commit that must not be pushed.
	Inspect(context.Context) error
	// Reminder asks for what is still owed, while there is budget for that.
	Reminder() FollowUp
}

// FollowUp is a further turn in the same session. The zero value is none.
type FollowUp struct {
	Prompt string
	// Formality says that it asks only for words, which are not worth waiting for.
	Formality bool
}

// Editor is a coder's work on one commit.
type Editor struct {
	*Checkout
	Talk    *Conversation
	Duty    Duty
	Wording Wording
	// Origin is the commit that the work has to differ from.
	Origin job.SHA
	// LeavesRedTests says that failing tests are for the search to act on, not the session.
	LeavesRedTests bool

	// judged is the last commit that the gate has seen.
	judged     job.SHA
	gateRounds int
	// provedEdits is the change that the result's proof is of, and redGates are the failures before it.
	provedEdits     []workspace.Edit
	redGates        []job.Notice
	toldOfIdleTests bool
	// lastWords are the coder's last message, in full.
	lastWords string
}

// Edit has a coder work on task, and publishes the commit. It does so even when
// the gate stays red or a duty unmet: that is for the service to act on.
func (co *Checkout) Edit(ctx context.Context, task prompt.Task, word func(prompt.Task) string, origin job.SHA, duty Duty) error {
	e := &Editor{Checkout: co, Talk: co.Lead(ctx, task, word), Duty: duty, Origin: origin}
	stop := co.KeepCheckpointing(ctx)
	err := e.Rounds(ctx)
	stop()
	if err != nil {
		return err
	}
	return co.Publish(ctx)
}

// Rounds has the coder work until the gate and the duty ask for no more.
func (e *Editor) Rounds(ctx context.Context) error {
	defer e.takeExhibits()
	defer e.Talk.Close()
	var next FollowUp
	for {
		if err := e.turn(ctx, next); err != nil {
			return e.forgive(ctx, next, err)
		}
		if err := e.CommitAndJudge(ctx); err != nil {
			if AsFailure(err).Class == job.NoDiff && e.Result.Gate.Verdict != job.Failed { // A follow-up must not undo sound work.
				return e.forgive(ctx, next, err)
			}
			return err
		}
		e.Result.Steered = e.Talk.Steered()
		var err error
		next, err = e.nextFollowUp(ctx)
		if err != nil || next.Prompt == "" {
			return err
		}
	}
}

func (e *Editor) turn(ctx context.Context, next FollowUp) error {
	if err := e.Tree.BeginEditing(ctx); err != nil {
		return err
	}
	reply, err := e.Talk.Ask(ctx, next.Prompt)
	mayHaveEdited := !next.Formality || e.Talk.Steered() > e.Result.Steered
	if next.Prompt == "" || mayHaveEdited && prompt.HasSummary(reply) {
		e.Result.Summary = prompt.Summary(reply)
	}
	if err == nil {
		e.lastWords = prompt.LastWords(reply)
		e.Result.Assumptions = prompt.ReadAssumptions(e.Result.Assumptions, reply)
		e.Duty.Read(reply)
		e.Wording.ReadReply(reply)
	}
	return err
}

// forgive lets the last judged commit stand when a follow-up fails, unless the
// job can go on from a checkpoint and has something to gain by it.
func (e *Editor) forgive(ctx context.Context, failed FollowUp, err error) error {
	failure := AsFailure(err)
	goesOn := failure.Class == job.Unavailable || failure.Class == job.Infrastructure
	if failed.Prompt == "" || failure.Class == job.Question || e.Tree.Head() != e.judged || ctx.Err() != nil || goesOn && !failed.Formality {
		return err
	}
	e.Note("A follow-up was cut short, so this is the work from before it: " + failure.Reason + ".")
	return nil
}

func (e *Editor) nextFollowUp(ctx context.Context) (FollowUp, error) {
	if carryOn := e.Talk.CarryOn(); carryOn != "" {
		return FollowUp{Prompt: carryOn}, nil
	}
	if e.LeavesRedTests && e.Plan.Tests(e.Result.Gate) != job.Passed {
		return FollowUp{}, nil
	}
	if e.Result.Gate.Verdict == job.Failed && e.gateRounds < maxGateRounds {
		e.gateRounds++
		leftOut, err := e.Tree.LeftOut(ctx)
		return FollowUp{Prompt: prompt.RedGate(e.Result.Gate) + prompt.LeftOut(leftOut)}, err
	}
	if idle, err := e.idleTests(ctx); err != nil || idle.Prompt != "" {
		return idle, err
	}
	return e.Duty.Reminder(), nil
}

// CommitAndJudge commits the worktree's files and runs the gate. It looks for a diff
// before formatting too, because a formatter's edits alone are no work.
func (e *Editor) CommitAndJudge(ctx context.Context) error {
	differs, err := e.collect(ctx)
	var unformatted error
	if err == nil && differs {
		unformatted = e.Plan.Format(ctx, e.GateShell())
		differs, err = e.Tree.CollectEdits(ctx, e.Origin)
	}
	if err != nil {
		return err
	}
	if !differs && !e.mayChangeNoFile() { // The coder's words often say what went wrong.
		return &job.Failure{Class: job.NoDiff, Reason: "the coder " + e.Result.Coder + " finished without changing anything", Output: e.Result.Summary, Words: e.lastWords}
	}
	if err := e.commit(ctx); err != nil {
		return err
	}
	if e.Tree.Head() == e.judged {
		return nil
	}
	if e.judged == "" && e.onlyReplies() {
		e.judged = e.Tree.Head()
		return nil
	}
	if err := e.Duty.Inspect(ctx); err != nil {
		return err
	}
	if err := e.judgeCommit(ctx); err != nil {
		return err
	}
	e.judged = e.Tree.Head()
	if e.Result.Gate.Verdict == job.Failed {
		e.Result.FirstRed = cmp.Or(e.Result.FirstRed, e.Result.Gate)
	}
	if unformatted != nil {
		e.Log.Warn("the work is not formatted", "error", unformatted)
		e.Result.Gate = gate.WithNote(e.Result.Gate, unformatted.Error())
	}
	return nil
}

// onlyReplies reports whether a round has met its comments with words alone, which leaves the gate nothing to judge.
func (e *Editor) onlyReplies() bool {
	feedback := e.Order.Feedback
	onlyComments := e.Order.Kind.Fixes() && len(feedback.Comments) > 0 && len(feedback.Checks)+len(feedback.Findings) == 0
	claimsWork := slices.ContainsFunc(e.Result.Replies, func(reply job.Reply) bool { return reply.Outcome == job.CommentDone })
	return onlyComments && !claimsWork && e.Tree.Head() == e.Heads[0]
}

func (e *Editor) mayChangeNoFile() bool { return e.Duty.ExcusesNoDiff() || e.rewords() }

// collect takes in the coder's files and commits, and reports whether the files differ from the origin's.
func (e *Editor) collect(ctx context.Context) (differs bool, err error) {
	history, err := e.Tree.History(ctx)
	if err != nil {
		return false, err
	}
	e.Wording.readHistory(history)
	if err := e.Tree.FollowMerge(history); err != nil {
		return false, err
	}
	differs, err = e.Tree.Collect(ctx, e.Origin)
	if err != nil || differs || e.mayChangeNoFile() {
		return differs, err
	}
	history, taken, err := e.Tree.TakeSideBranch(ctx)
	if err != nil || !taken {
		return false, err
	}
	e.Step("took the coder's work from another branch")
	e.Wording.readHistory(history)
	return e.Tree.Collect(ctx, e.Origin)
}
