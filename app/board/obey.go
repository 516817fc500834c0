package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/rule"
)

// obey carries a trusted command out, or says in Markdown why it has not.
func (d *decider) obey(command Request) (answer string) {
	row := command.Verb.row()
	switch {
	case row.obey == nil:
		return command.Verb.Unknown()
	case row.effect == informs:
		return row.obey(d, command)
	case row.effect == actsOnRepository:
	case d.card.Lane == Done || d.card.Kind != Epic && d.isFinished():
		return "This card is done. Further work needs a new issue."
	case !d.Issue.Open && row.effect != stopsCard:
		return "The " + d.noun() + " is closed. Reopen it first."
	}
	if refusal := cmp.Or(d.outdated(command), d.overruled(command)); refusal != "" {
		d.record(Event{Type: EventRefused, By: command.By, Detail: string(command.Verb) + ": " + refusal})
		return refusal
	}
	answer = row.obey(d, command)
	if answer == "" {
		d.recordCommand(command)
		d.keepWords(command)
	}
	return answer
}

func (d *decider) recordCommand(command Request) {
	d.record(Event{Type: EventCommand, By: command.By, Detail: string(command.Verb)})
}

// IsRetry reports whether the event tells of a retry that was obeyed.
func (e Event) IsRetry() bool { return e.Type == EventCommand && e.Detail == string(VerbRetry) }

// obeyReady stores the approval. The label follows from it.
func (d *decider) obeyReady(command Request) string {
	if !d.approvalStands() {
		d.withdraw("it was approved afresh")
		d.approve(Approval{By: command.By, At: command.At}, d.momentOf(command))
	}
	d.card.Last.Approved.advance(d.momentOf(command))
	return ""
}

func (d *decider) obeyBacklog(command Request) string {
	d.takeBack(command)
	d.card.Inherited.overrule(command.At)
	return ""
}

func (d *decider) takeBack(command Request) {
	d.withdraw(command.By.String() + " took the approval back")
	d.card.Last.Withdrawn.advance(d.momentOf(command))
	// A label that was put on after the command is the later word.
	if labelling := d.readyLabelling(); labelling.Ours || !labelling.At.After(command.At) {
		d.card.Revoked = labelling.Event
	}
}

func (d *decider) obeyFix(command Request) string {
	switch card := d.card; {
	case card.Kind == Plan && card.planIsFinal():
		return planIsFiled
	case card.Kind == Epic || card.hasYielded():
		return "Only a feature has a pull request to change. For a deliverable or an outline, comment `/drover reject WHY`."
	case command.Text == "":
		return "Say what is to be changed: `/drover fix TEXT`."
	}
	fix := commentOf(command)
	// No round could bring the answer to a question about a conflict, since that is settled first.
	settlesConflict := d.card.Question != nil && d.card.Question.Kind == job.Resolve
	wasAnswered := slices.Contains(d.card.AnsweredComments, fix.ID) // A restored store has heard it again.
	if d.card.Kind.HasPull() && !settlesConflict && !wasAnswered {
		d.card.PendingFixes = append(d.card.PendingFixes, fix)
	}
	d.tellCoder(command)
	d.carryOnAfterFailure()
	return ""
}

// carryOnAfterFailure lifts the block of a failed run, and renews no budget.
func (d *decider) carryOnAfterFailure() {
	if block := d.card.StickyBlock; block != nil && !block.Class.OutlastsWork() {
		d.card.liftFailure()
		d.card.Alerted = ""
	}
}

func (d *decider) obeyBlock(command Request) string {
	// Whoever comments may not see a refusal before the merge, so they need give no reason.
	if command.Text == "" && command.comment == 0 {
		return "Say why, for whoever lifts the block: `/drover block WHY`."
	}
	why := cmp.Or(markdown.Cut(command.Text, 1000), "no reason was given.")
	d.card.stick(rule.Block{Class: rule.BlockManual, Reason: fmt.Sprintf("Blocked by %s: %s", command.By, why), At: command.At})
	d.card.Last.Blocked.advance(d.momentOf(command))
	return ""
}

func (d *decider) obeyRetry(command Request) string {
	unapproved := d.card.Approval == nil && !d.Issue.Labels.Has(d.approvingLabel()) || d.card.Approval != nil && d.card.Approval.Void != ""
	if unapproved && d.card.Refinement == nil && !d.isBlockedInBacklog() { // A draft takes no approval.
		return "The " + d.noun() + " is not approved. Read it, then comment `/drover ready`."
	}
	words := strings.Fields(strings.ToLower(command.Text))
	fresh := len(words) > 0 && strings.Trim(words[0], "-.,:!") == "fresh"
	if fresh && d.card.Kind == Adopted {
		return "The branch is its author's, so Drover cannot start it over. `/drover retry` lifts any block."
	}
	if fresh && !d.card.planIsFinal() {
		d.stopJob("the card starts over") // First, so that it spends none of the new budgets.
	}
	d.renew(d.momentOf(command))
	if !fresh {
		return ""
	}
	if d.card.planIsFinal() {
		return "The plan's issues are filed, so it cannot start over. Its blocks are lifted."
	}
	d.dropWork()
	return ""
}

// dropWork has the card start over, and keeps what it had done on another branch.
func (d *decider) dropWork() {
	d.abandon()
	d.keepLastingWork()
	d.card.Resume = nil
	d.card.Session = Session{}
	d.dropStaged()
	d.card.Unseen = false
	d.card.Deliverable = nil
	d.card.Planning = nil
	if !d.startingOver() {
		d.queueWrite(forge.SetAside{Branch: d.card.Branch(), As: job.StrandedName(d.card.Number, d.now, d.card.Stranger != ""), Heir: d.heir()})
	}
}

// startingOver reports whether the old branch has yet to be moved out of the way.
func (s situation) startingOver() bool {
	return slices.ContainsFunc(s.card.PendingWrites, func(pending PendingWrite) bool { return pending.SetAside != nil })
}

func (d *decider) obeyCancel(command Request) string {
	if d.Pull.Is(forge.PullOpen) {
		d.queueWrite(forge.ClosePull{Number: d.Pull.Number})
	}
	if d.card.Kind != Adopted {
		d.queueWrite(forge.CloseIssue{NotPlanned: true})
	}
	return d.obeyBacklog(command)
}

func (d *decider) obeyHelp(Request) string { return Help() }
