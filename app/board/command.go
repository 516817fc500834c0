package board

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// Verb is the word after /drover.
type Verb string

// The verbs.
const (
	VerbReady   Verb = "ready"
	VerbBacklog Verb = "backlog"
	VerbFix     Verb = "fix"
	VerbBlock   Verb = "block"
	VerbRetry   Verb = "retry"
	VerbCancel  Verb = "cancel"
	VerbRefine  Verb = "refine"
	VerbDeliver Verb = "deliver"
	VerbApprove Verb = "approve"
	VerbReject  Verb = "reject"
	VerbOnboard Verb = "onboard"
	VerbHelp    Verb = "help"
)

const help = "Comment with one of these, on the issue or its pull request. Each takes write access.\n\n" +
	"| Command | What it does |\n|---|---|\n" +
	"| `/drover ready` | Approves the issue as it reads now, as the label does |\n" +
	"| `/drover backlog` | Withdraws the approval and stops work |\n" +
	"| `/drover fix TEXT` | Has a coder change the pull request as TEXT says |\n" +
	"| `/drover block WHY` | Stops work until someone says `retry` |\n" +
	"| `/drover retry` | Lifts any block and renews the budgets |\n" +
	"| `/drover retry fresh` | The same, and starts over from the base; the old work is kept on a `stranded/` branch |\n" +
	"| `/drover cancel` | Stops work, and closes the pull request and the issue; the branch is kept |\n" +
	"| `/drover refine` | Has a coder draft the criteria and files that the issue lacks |\n" +
	"| `/drover deliver TEXT` | Hands in a task's deliverable |\n" +
	"| `/drover approve` | Accepts a deliverable, a draft or an outline, or starts an epic |\n" +
	"| `/drover reject WHY` | Sends a deliverable or an outline back, or drops a draft |\n" +
	"| `/drover onboard` | Checks the repository, and proposes what it lacks in a pull request |\n" +
	"| `/drover help` | Shows this |"

// maxCommands is the most that one comment can give.
const maxCommands = 5

// withinLimit returns the first commands, and the first stop among the rest: in doubt, stopping wins.
func withinLimit(commands []spec.Command) []spec.Command {
	if len(commands) <= maxCommands {
		return commands
	}
	first := slices.Clone(commands[:maxCommands])
	for _, command := range commands[maxCommands:] {
		if Verb(command.Verb).stops() {
			return append(first, command)
		}
	}
	return first
}

// hearCommands obeys each comment once, oldest first. It reads them from the
// conversation and not from webhooks, so none is lost with a delivery.
func hearCommands(s *situation) bool {
	if s.Issue == nil {
		return false
	}
	type posted struct {
		forge.Comment
		on int
	}
	var comments []posted
	for _, comment := range s.Issue.Comments {
		comments = append(comments, posted{comment, s.card.Number})
	}
	if s.Pull != nil {
		for _, comment := range s.Pull.Comments {
			comments = append(comments, posted{comment, s.Pull.Number})
		}
	}
	slices.SortFunc(comments, func(a, b posted) int { return cmp.Compare(a.ID, b.ID) })

	for _, comment := range comments {
		commands := s.commandsIn(comment.Comment)
		if s.isUnheard(comment.Comment) {
			if len(commands) == 0 {
				s.refuseUnreadable(comment.Comment, comment.on)
			}
			s.card.SeenCommands = append(s.card.SeenCommands, comment.ID)
		}
		var answers []string
		reaction := forge.ThumbsUp
		obeyed := withinLimit(commands)
		if len(obeyed) < len(commands) {
			answers = append(answers, fmt.Sprintf("One comment gives at most %d commands. Give the others in a new comment.", maxCommands))
			reaction = forge.Confused
		}
		for i, command := range obeyed {
			request := requestIn(comment.Comment, i, Verb(command.Verb), command.Text)
			s.obeyRequestsBefore(request)
			if answer := s.obey(request); answer != "" && !slices.Contains(answers, answer) {
				answers = append(answers, answer)
				if answer != help {
					reaction = forge.Confused
				}
			}
		}
		if len(commands) > 0 {
			s.queueWrite(PendingWrite{React: &forge.React{Comment: comment.ID, Reaction: reaction}})
		}
		if len(answers) > 0 {
			s.queueComment(forge.Marker(fmt.Sprintf("answer-%d", comment.ID)), comment.on, strings.Join(answers, "\n\n"))
		}
	}
	return false
}

// refuseUnreadable tells a trusted person that a comment, which may hold a command, costs too much to read.
func (s *situation) refuseUnreadable(comment forge.Comment, on int) {
	if !s.trustsText(comment.Writing) {
		return
	}
	err := spec.Check(comment.Body)
	if err == nil {
		return
	}
	s.queueComment(forge.Marker(fmt.Sprintf("answer-%d", comment.ID)), on,
		fmt.Sprintf("Drover cannot read that comment, and has obeyed nothing in it: %v. %s", err, markdown.CostRemedy))
	// In doubt, stopping wins. A block is the stop that undoes nothing.
	if slices.ContainsFunc(spec.ApparentVerbs(comment.Body), func(verb string) bool { return Verb(verb).stops() }) {
		block := requestIn(comment, 0, VerbBlock, "Drover cannot read their comment, which seems to stop the card.")
		s.obeyRequestsBefore(block)
		s.obey(block)
	}
}

// requestIn is the comment's command at this index.
func requestIn(c forge.Comment, index int, verb Verb, text string) Request {
	return Request{
		Key: RequestKey(fmt.Sprintf("comment-%d-%d", c.ID, index)), Verb: verb, Text: text, By: c.By, At: c.At,
		comment: c.ID, edited: c.EditedBy != nil,
	}
}

func (s *situation) isUnheard(comment forge.Comment) bool {
	return !comment.Ours && !comment.Acknowledged && !comment.At.Before(s.Repo.Since) &&
		spec.MayCommand(comment.Body) && !slices.Contains(s.card.SeenCommands, comment.ID)
}

// commandsIn gives the commands of a trusted comment that has not been heard.
func (s *situation) commandsIn(comment forge.Comment) []spec.Command {
	if !s.isUnheard(comment) || !s.trustsText(comment.Writing) {
		return nil
	}
	return spec.Commands(comment.Body)
}

func (s *situation) actions() map[Verb]func(Request) string {
	return map[Verb]func(Request) string{
		VerbReady: s.obeyReady, VerbBacklog: s.obeyBacklog, VerbFix: s.obeyFix,
		VerbBlock: s.obeyBlock, VerbRetry: s.obeyRetry, VerbCancel: s.obeyCancel,
		VerbRefine: s.obeyRefine, VerbDeliver: s.obeyDeliver, VerbApprove: s.obeyApprove, VerbReject: s.obeyReject,
		VerbOnboard: s.obeyOnboard,
	}
}

// Verbs lists every verb, in order.
func Verbs() []Verb {
	return slices.Sorted(slices.Values(slices.AppendSeq([]Verb{VerbHelp}, maps.Keys(new(situation).actions()))))
}

// obey carries a trusted command out, or says in Markdown why it has not.
func (s *situation) obey(command Request) (answer string) {
	action, known := s.actions()[command.Verb]
	switch {
	case command.Verb == VerbHelp, command.Verb == "":
		return help
	case !known:
		return fmt.Sprintf("Drover has no command %s. %s", markdown.Code(markdown.Cut(string(command.Verb), 40)), help)
	case command.Verb == VerbOnboard: // It is about the repository, whatever has become of this card.
	case s.card.Lane == Done || s.card.Kind != Epic && s.isFinished():
		return "This card is done. Further work needs a new issue."
	case !s.Issue.Open && !command.Verb.stops(): // A stop still counts if the issue is reopened.
		return "The issue is closed. Reopen it first."
	}
	if refusal := cmp.Or(s.outdated(command), s.overruled(command)); refusal != "" {
		s.record(Event{Type: EventRefused, By: command.By, Detail: string(command.Verb) + ": " + refusal})
		return refusal
	}
	if answer = action(command); answer == "" {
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
	case !s.card.Kind.merges():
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
	s.card.Resume, s.card.Unsigned, s.card.Deliverable, s.card.Planning = nil, nil, nil, nil
	if !s.startingOver() {
		s.queueWrite(PendingWrite{SetAside: &forge.SetAside{Branch: s.card.Branch(), As: job.StrandedBranch(s.card.Number, s.now)}})
	}
	return ""
}

// startingOver reports whether the old branch has yet to be moved out of the way.
func (s *situation) startingOver() bool {
	return slices.ContainsFunc(s.card.PendingWrites, func(pending PendingWrite) bool { return pending.SetAside != nil })
}

func (s *situation) obeyCancel(command Request) string {
	if s.Pull.Is(forge.PullOpen) {
		s.queueWrite(PendingWrite{ClosePull: &forge.ClosePull{Number: s.Pull.Number}})
	}
	s.queueWrite(PendingWrite{CloseIssue: &forge.CloseIssue{NotPlanned: true}})
	return s.obeyBacklog(command)
}
