package oneoff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// A fix makes one commit on the pull request's head, and the service puts that on the branch.
// A carry puts it on a branch of Drover's own instead, and may bring the head alone.

// startChange lets one change run at a time, so that each is made on top of the last.
func (d *decider) startChange(o *OneOff) {
	if o.Verb == board.VerbCarry && o.Text == "" {
		o.Text = d.offeredFix() // A fix that was heard in the same pass has had its offer only by now.
	}
	change := d.change()
	first := d.Thread.OneOffs[slices.IndexFunc(d.Thread.OneOffs, OneOff.isChanging)]
	switch {
	case first.Marker != o.Marker && first.isHeld():
		d.wait(o, "Waiting for someone with write access to approve or reject the earlier commit.")
	case first.Marker != o.Marker:
		d.wait(o, "Waiting for the earlier fix.")
	case o.HeardAt.Add(d.Skew).Sub(o.At) > patience:
		d.giveUp(o, "the command was more than two days old when Drover saw it")
	case !change.Open:
		d.giveUp(o, "the pull request is not open")
	case d.isMisdirected(o), !d.coversHead(o):
	case o.Text == "":
		o.Work = Work{From: change.Head, Commit: change.Head, Stranger: d.strangerInCode()}
		d.deliver(o)
	default:
		order, stranger := d.fixOrder(*o)
		o.Work.From = change.Head
		o.Work.Stranger = cmp.Or(o.Work.Stranger, stranger) // A checkpoint may have what an earlier job was told.
		d.queue(o, board.Job{Order: order, Heads: []job.SHA{change.Head}, BaseHead: change.Head, Checkpoints: o.Work.Checkpoints})
	}
}

// isOutdated reports whether a job would work on what is no longer wanted. One that has begun is
// not stopped for another head, since a read can lag. Its commit then finds the branch moved.
func (d *decider) isOutdated(open board.Job) bool {
	if !open.Order.Kind.Pushes() || open.State == board.Finished || open.State == board.Stopped {
		return false
	}
	return !d.change().Open || open.Attempts == 0 && open.Order.Head != d.change().Head
}

// offLimits names the pull request's branch in Markdown, if Drover never pushes there.
func (d *decider) offLimits() string {
	switch change := d.change(); {
	case change.FromFork:
		return "a fork"
	case change.Branch == d.policy.Base || rule.Known(d.Protected, &d.missing.Protected):
		return markdown.Code(change.Branch) + ", which is a default or protected branch"
	}
	return ""
}

// isMisdirected replies to a fix where Drover cannot push, and to a carry where there is no need of one.
func (d *decider) isMisdirected(o *OneOff) bool {
	where := d.offLimits()
	switch carriedTo := d.change().CarriedTo; {
	case where == "" && o.Verb == board.VerbCarry:
		d.reply(o, "Drover can push to this branch, so there is nothing to carry. Comment `/drover fix TEXT`.")
	case where != "" && carriedTo != 0:
		d.reply(o, fmt.Sprintf("Drover cannot push to %s, and has carried the work to #%d. Comment `/drover fix TEXT` there.", where, carriedTo))
	case where != "" && o.Verb == board.VerbFix:
		o.Offered = true
		d.reply(o, fmt.Sprintf("Drover cannot push to %s. Comment `/drover carry`, and it takes these commits to its own branch `%s`, makes the fix there and opens a pull request.",
			where, board.CarriedBranch(d.Number)))
	default:
		return false
	}
	return true
}

// offeredFix is the text of the last fix, if Drover has offered to carry that.
func (d *decider) offeredFix() string {
	for _, o := range slices.Backward(d.Thread.OneOffs) {
		if o.Offered {
			return o.Text
		}
		if o.Work.Published != "" {
			break
		}
	}
	return ""
}

func (d *decider) takeCommit(o *OneOff, result job.Result) {
	o.Work.Commit = result.Head
	o.Work.Staged = result.Head != o.Work.From
	o.Work.Account = d.account(*o, result)
	if !o.Work.Staged && o.Verb == board.VerbFix {
		d.succeed(o, "The coder has changed nothing.")
		return
	}
	d.deliver(o)
}

// deliver takes a commit to its branch. Once it is sent, only GitHub's answer can end that.
func (d *decider) deliver(o *OneOff) {
	work := &o.Work
	switch {
	case work.Refusal != "":
		d.giveUp(o, work.Refusal)
	case work.Published != "" && o.Verb == board.VerbCarry:
		d.openPull(o)
	case work.Published != "":
		d.pushed(o, work.Published)
	case work.Overtaken:
		d.takeOvertaken(o)
	case work.Sent:
		d.publish(o)
	case !d.change().Open:
		d.giveUp(o, "the pull request is not open")
	case d.badPolicy:
		d.explain(o, d.Repo.AwaitPolicy())
	case d.holds(o):
	case d.Repo.Paused:
		d.explain(o, d.Repo.Pause.NextAction(d.Repo.Name))
	default:
		d.publish(o)
	}
}

func (d *decider) branchFor(o OneOff) string {
	if o.Verb == board.VerbCarry {
		return board.CarriedBranch(d.Number)
	}
	return d.change().Branch
}

// publish names the commit and not its ref, so nothing but what was screened gets there.
func (d *decider) publish(o *OneOff) {
	write := forge.PublishCommit{Commit: o.Work.Commit, Branch: d.branchFor(*o), Sign: o.Work.Staged && d.lookup.BranchRules().SignedCommits}
	if o.Verb == board.VerbFix {
		write.From = o.Work.From
		write.Guest = true
	}
	o.Work.Sent = true
	o.NextAction = "Waiting for GitHub to put the commit on the branch."
	d.write(write)
}

func (d *decider) pushed(o *OneOff, commit job.SHA) {
	d.succeed(o, fmt.Sprintf("Drover has added %s to %s.", commit.Short(), markdown.Code(d.change().Branch)))
}

// takeOvertaken first looks for a try whose answer was lost, and on top of which the author has pushed.
func (d *decider) takeOvertaken(o *OneOff) {
	if o.Verb == board.VerbCarry {
		d.giveUp(o, fmt.Sprintf("the branch %s has other work already, or the commits have workflows that the App may not write", d.branchFor(*o)))
		return
	}
	at := slices.IndexFunc(d.pushes(), func(push forge.Push) bool {
		return push.Ours && push.Before == o.Work.From && (push.After == o.Work.Commit || d.lookup.BranchRules().SignedCommits && d.Card == nil)
	})
	if at >= 0 {
		d.pushed(o, d.pushes()[at].After)
		return
	}
	d.giveUp(o, overtaken)
}

const overtaken = "someone has pushed to the branch meanwhile, and they go first"

// openPull needs no care against a second try, because GitHub has one open pull request for a branch and a base.
func (d *decider) openPull(o *OneOff) {
	change := d.change()
	if pull := cmp.Or(o.Work.Pull, change.CarriedTo); pull != 0 {
		d.succeed(o, fmt.Sprintf("Drover has carried the work to #%d, where `/drover fix` and `/drover ready` work. Close this pull request once that one is to replace it.", pull))
		return
	}
	var body prose.Page
	body.Paragraph("This carries #%d over, because Drover cannot push to its branch. It has the commits of %s up to %s, unchanged.",
		d.Number, markdown.Code(string(d.Topic.Text.By)), o.Work.From.Short())
	body.Paragraph("%s", o.quoted())
	body.Add(o.Work.Account)
	o.NextAction = "Waiting for GitHub to open the pull request."
	d.write(forge.OpenPull{Title: job.Inert(spec.VisibleLine(d.Topic.Title)), Body: body.String(), Branch: d.branchFor(*o), Base: change.Base.Name})
}

// succeed replies, and deletes the refs whose work is now on a branch.
func (d *decider) succeed(o *OneOff, outcome string) {
	refs := d.refsOf(*o)
	if o.Work.Staged {
		d.write(forge.DeleteRef{Name: refs.StagingRef()})
	}
	if len(o.Work.Checkpoints) > 0 {
		d.write(forge.DeleteRef{Name: refs.CheckpointRef()})
	}
	d.reply(o, outcome, o.Work.Account)
}

// refsOf is as much of a one-off's order as names its refs.
func (d *decider) refsOf(o OneOff) job.Order {
	return job.Order{Brief: job.Brief{Issue: d.Number}, Topic: &job.Topic{OneOff: string(o.Marker)}}
}
