package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// obey carries a trusted command out, or says in Markdown why it has not.
func (s *situation) obey(command Request) (answer string) {
	row := command.Verb.row()
	switch {
	case row.obey == nil:
		return fmt.Sprintf("Drover has no command %s. %s", markdown.Code(markdown.Cut(string(command.Verb), 40)), help())
	case row.effect == informs:
		return row.obey(s, command)
	case row.effect == actsOnRepository:
	case s.card.Lane == Done || s.card.Kind != Epic && s.isFinished():
		return "This card is done. Further work needs a new issue."
	case !s.Issue.Open && row.effect != stopsCard:
		return "The issue is closed. Reopen it first."
	}
	if refusal := cmp.Or(s.outdated(command), s.overruled(command)); refusal != "" {
		s.record(Event{Type: EventRefused, By: command.By, Detail: string(command.Verb) + ": " + refusal})
		return refusal
	}
	answer = row.obey(s, command)
	if answer == "" {
		s.recordCommand(command)
	}
	return answer
}

func (s *situation) recordCommand(command Request) {
	s.record(Event{Type: EventCommand, By: command.By, Detail: string(command.Verb)})
}

// IsRetry reports whether the event tells of a retry that was obeyed.
func (e Event) IsRetry() bool { return e.Type == EventCommand && e.Detail == string(VerbRetry) }

// obeyReady stores the approval. The label follows from it.
func (s *situation) obeyReady(command Request) string {
	if !s.approvalStands() {
		s.withdraw("it was approved afresh")
		s.approve(Approval{By: command.By, At: command.At}, s.momentOf(command))
	}
	s.card.Last.Approved.advance(s.momentOf(command))
	return ""
}

func (s *situation) obeyBacklog(command Request) string {
	s.takeBack(command)
	s.card.Inherited.overrule(command.At)
	return ""
}

func (s *situation) takeBack(command Request) {
	s.withdraw(command.By.String() + " took the approval back")
	s.card.Last.Withdrawn.advance(s.momentOf(command))
	// A label that was put on after the command is the later word.
	if labelling := s.readyLabelling(); labelling.Ours || !labelling.At.After(command.At) {
		s.card.Revoked = labelling.Event
	}
}

func (s *situation) obeyFix(command Request) string {
	switch {
	case !s.card.Kind.HasPull():
		return "Only a feature has a pull request to change. For a deliverable or an outline, comment `/drover reject WHY`."
	case command.Text == "":
		return "Say what is to be changed: `/drover fix TEXT`."
	}
	s.rememberFix(command)
	if slices.Contains(s.card.AnsweredComments, commentOf(command).ID) {
		return "" // A restored store has heard it again.
	}
	s.card.PendingFixes = append(s.card.PendingFixes, commentOf(command))
	return ""
}

func (s *situation) obeyBlock(command Request) string {
	// Whoever comments may not see a refusal before the merge, so they need give no reason.
	if command.Text == "" && command.comment == 0 {
		return "Say why, for whoever lifts the block: `/drover block WHY`."
	}
	why := cmp.Or(markdown.Cut(command.Text, 1000), "no reason was given.")
	s.stick(Block{Class: BlockManual, Reason: fmt.Sprintf("Blocked by %s: %s", command.By, why), At: command.At})
	s.card.Last.Blocked.advance(s.momentOf(command))
	return ""
}

func (s *situation) obeyRetry(command Request) string {
	unapproved := s.card.Approval == nil && !s.Issue.Labels.Has(s.approvingLabel()) || s.card.Approval != nil && s.card.Approval.Void != ""
	if unapproved && s.card.Refinement == nil { // A draft takes no approval.
		return "The issue is not approved. Read it, then comment `/drover ready`."
	}
	words := strings.Fields(strings.ToLower(command.Text))
	fresh := len(words) > 0 && strings.Trim(words[0], "-.,:!") == "fresh"
	if fresh && !s.card.planIsFinal() {
		s.stopJob("the card starts over") // First, so that it spends none of the new budgets.
	}
	s.renew(s.momentOf(command))
	if !fresh {
		return ""
	}
	if s.card.planIsFinal() {
		return "The plan's issues are filed, so it cannot start over. Its blocks are lifted."
	}
	s.abandon()
	s.card.Resume = nil
	s.card.Unsigned = nil
	s.card.Deliverable = nil
	s.card.Planning = nil
	if !s.startingOver() {
		s.queueWrite(forge.SetAside{Branch: s.card.Branch(), As: job.StrandedBranch(s.card.Number, s.now)})
	}
	return ""
}

// startingOver reports whether the old branch has yet to be moved out of the way.
func (s *situation) startingOver() bool {
	return slices.ContainsFunc(s.card.PendingWrites, func(pending PendingWrite) bool { return pending.SetAside != nil })
}

func (s *situation) obeyCancel(command Request) string {
	if s.Pull.Is(forge.PullOpen) {
		s.queueWrite(forge.ClosePull{Number: s.Pull.Number})
	}
	s.queueWrite(forge.CloseIssue{NotPlanned: true})
	return s.obeyBacklog(command)
}

func (s *situation) obeyHelp(Request) string { return help() }
