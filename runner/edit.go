package runner

import (
	"context"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/prompt"
)

// maxGateRounds is how often a red gate goes back to the coder.
const maxGateRounds = 2

// duty is what a kind of job asks of its coder, besides a green gate.
type duty interface {
	// read takes in the reply of a turn.
	read(reply []string)
	// excusesNoDiff reports whether the job may end with the files as they were.
	excusesNoDiff() bool
	// inspect fails a commit that must not be pushed.
	inspect(context.Context) error
	// reminder asks for what is still owed, while there is budget for that.
	reminder() followUp
}

// followUp is a further turn in the same session. The zero value is none.
type followUp struct {
	prompt string
	// formality says that it asks only for words, which are not worth waiting for.
	formality bool
}

// editing is a coder's work on one commit.
type editing struct {
	*bench
	talk    *conversation
	duty    duty
	wording wording
	// origin is the commit that the work has to differ from, and judged the last
	// that the gate has seen.
	origin, judged job.SHA
	gateRounds     int
	// leavesRedTests says that failing tests are for the search to act on, not the session.
	leavesRedTests bool
}

// edit has a coder work on task, and publishes the commit. It does so even when
// the gate stays red or a duty unmet: that is for the service to act on.
func (b *bench) edit(ctx context.Context, task string, origin job.SHA, duty duty) error {
	e := &editing{bench: b, talk: b.converse(ctx, task), duty: duty, origin: origin}
	stop := b.keepCheckpointing(ctx)
	err := e.rounds(ctx)
	if stop(); err != nil {
		return err
	}
	return b.publish(ctx)
}

func (e *editing) rounds(ctx context.Context) error {
	defer e.talk.close()
	for next := (followUp{}); ; {
		if err := e.turn(ctx, next); err != nil {
			return e.forgive(ctx, next, err)
		}
		if err := e.commitAndJudge(ctx); err != nil {
			if asFailure(err).Class == job.NoDiff && e.result.Gate.Verdict != job.Failed { // A follow-up must not undo sound work.
				return e.forgive(ctx, next, err)
			}
			return err
		}
		var err error
		next, err = e.nextFollowUp(ctx)
		if err != nil || next.prompt == "" {
			return err
		}
	}
}

func (e *editing) turn(ctx context.Context, next followUp) error {
	if err := e.tree.BeginEditing(ctx); err != nil {
		return err
	}
	reply, err := e.talk.ask(ctx, next.prompt)
	if next.prompt == "" || !next.formality && prompt.HasSummary(reply) {
		e.result.Summary = prompt.Summary(reply)
	}
	if err == nil {
		e.duty.read(reply)
		e.wording.readReply(reply)
	}
	return err
}

// forgive lets the last judged commit stand when a follow-up fails, unless the
// job can go on from a checkpoint and has something to gain by it.
func (e *editing) forgive(ctx context.Context, failed followUp, err error) error {
	failure := asFailure(err)
	goesOn := failure.Class == job.Unavailable || failure.Class == job.Infrastructure
	if failed.prompt == "" || e.tree.Head() != e.judged || ctx.Err() != nil || goesOn && !failed.formality {
		return err
	}
	e.note("A follow-up was cut short, so this is the work from before it: " + failure.Reason + ".")
	return nil
}

func (e *editing) nextFollowUp(ctx context.Context) (followUp, error) {
	if e.leavesRedTests && e.plan.Tests(e.result.Gate) != job.Passed {
		return followUp{}, nil
	}
	if e.result.Gate.Verdict == job.Failed && e.gateRounds < maxGateRounds {
		e.gateRounds++
		leftOut, err := e.tree.LeftOut(ctx)
		return followUp{prompt: prompt.RedGate(e.result.Gate) + prompt.LeftOut(leftOut)}, err
	}
	return e.duty.reminder(), nil
}

// commitAndJudge looks for a diff before formatting too, because a formatter's
// edits alone are no work.
func (e *editing) commitAndJudge(ctx context.Context) error {
	differs, err := e.collect(ctx)
	var unformatted error
	if err == nil && differs {
		unformatted = e.plan.Format(ctx, e.gateShell())
		differs, err = e.tree.CollectEdits(ctx, e.origin)
	}
	if err != nil {
		return err
	}
	if !differs && !e.mayChangeNoFile() { // The coder's words often say what went wrong.
		return &job.Failure{Class: job.NoDiff, Reason: "the coder " + e.result.Coder + " finished without changing anything", Output: e.result.Summary}
	}
	if err := e.commit(ctx); err != nil || e.tree.Head() == e.judged {
		return err
	}
	if err := e.duty.inspect(ctx); err != nil {
		return err
	}
	if err := e.judgeCommit(ctx); err != nil {
		return err
	}
	e.judged = e.tree.Head()
	if unformatted != nil {
		e.log.Warn("the work is not formatted", "error", unformatted)
		e.result.Gate = gate.WithNote(e.result.Gate, unformatted.Error())
	}
	return nil
}

func (e *editing) mayChangeNoFile() bool { return e.duty.excusesNoDiff() || e.rewords() }

// collect takes in the coder's files and commits, and reports whether the files differ from the origin's.
func (e *editing) collect(ctx context.Context) (differs bool, err error) {
	history, err := e.tree.History(ctx)
	if err != nil {
		return false, err
	}
	e.wording.readHistory(history)
	if err := e.tree.FollowMerge(history); err != nil {
		return false, err
	}
	differs, err = e.tree.Collect(ctx, e.origin)
	if err != nil || differs || e.mayChangeNoFile() {
		return differs, err
	}
	history, taken, err := e.tree.TakeSideBranch(ctx)
	if err != nil || !taken {
		return false, err
	}
	e.step("took the coder's work from another branch")
	e.wording.readHistory(history)
	return e.tree.Collect(ctx, e.origin)
}
