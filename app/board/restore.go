package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// maxLostCommands is how many of them a block lists.
const maxLostCommands = 10

// catchUp notices that GitHub shows work of Drover's that the store knows nothing
// of, as after a restore. It takes over what GitHub can tell. Words from the
// console and spent budgets are gone for good, so it then asks a person.
func (s *situation) catchUp() {
	lostCommands, missedCommands := s.catchUpCommands()
	missedOffers := s.catchUpOffers()
	lostOutline, missedIssues := s.catchUpPlan()
	missedAlerts := s.catchUpAlerts()
	missedRounds := s.catchUpRounds()
	missedSteps := s.catchUpStamp()
	missed := missedCommands || missedOffers || missedIssues || missedAlerts || missedRounds || missedSteps
	if !missed {
		return
	}
	if s.Job != nil && s.Job.State == Reported {
		s.card.charge(s.Job.Result.Usage)
	}
	s.stopJob("the store was restored from a backup")
	s.card.Refinement = nil // Another draft may have been posted under its marker.
	s.holdNow(Block{
		Class:   BlockRestored,
		Reason:  "Drover's store lacks part of this card's history, as when it is restored from a backup. Check that nobody has stopped the card since, and repeat any command that was not carried out.",
		Details: slices.Concat(lostOutline, lostCommands),
		Output:  s.shownStatus(),
	})
}

// catchUpCommands lists those that the App has reacted to and the card has not heard.
func (s *situation) catchUpCommands() (lost []string, missed bool) {
	for _, comment := range s.allComments() {
		obeyed := comment.Acknowledged && !comment.Ours && !comment.At.Before(s.Repo.Since) && spec.MayCommand(comment.Body)
		if !obeyed || slices.Contains(s.card.SeenCommands, comment.ID) {
			continue
		}
		missed = true
		s.card.SeenCommands = append(s.card.SeenCommands, comment.ID)
		if !s.trustsText(comment.Writing) {
			continue
		}
		for _, command := range spec.Commands(comment.Body) {
			lost = append(lost, markdown.Cut(fmt.Sprintf("Since the backup, %s has said: %s %s", comment.By, command.Verb, command.Text), 300))
		}
	}
	return lost[max(len(lost)-maxLostCommands, 0):], missed
}

// allComments has the comments on the issue, and then those on its pull request.
func (s *situation) allComments() []forge.Comment {
	if s.Pull == nil {
		return s.Issue.Comments
	}
	return slices.Concat(s.Issue.Comments, s.Pull.Comments)
}

// catchUpOffers drops what a newer offer has replaced, since a verdict would be on that one.
func (s *situation) catchUpOffers() (missed bool) {
	shown := lastNumbered(s.Issue.Comments, "deliverable", "outline", "checkup")
	if shown <= s.card.Offers {
		return false
	}
	s.card.Offers = shown
	if s.card.Lane != Done && !s.card.planIsFinal() && !s.card.Kind.HasPull() {
		s.card.Deliverable = nil
		s.card.Planning = nil
		s.card.Build = nil
	}
	return true
}

// catchUpPlan makes a plan final once it has filed an issue, so that it files no second set.
func (s *situation) catchUpPlan() (lost []string, missed bool) {
	if s.card.Kind != Plan || s.card.planIsFinal() {
		return nil, false
	}
	children := known(s.Children, &s.decision.Questions.Children)
	isPlanned := func(child Child) bool { return child.Ours && strings.HasPrefix(child.Body, partOf(s.card.Number)) }
	if !slices.ContainsFunc(children, isPlanned) {
		return nil, false
	}
	if s.card.Planning != nil {
		s.acceptOutline()
		return nil, true
	}
	s.card.Planning = &Planning{Accepted: true}
	s.card.Build = &Build{}
	return []string{"The plan has filed issues, and Drover files no more. Check that they are all that its outline lists."}, true
}

func (s *situation) catchUpAlerts() (missed bool) {
	shown := lastNumbered(s.Issue.Comments, "alert")
	missed = shown > s.card.Alerts
	s.card.Alerts = max(s.card.Alerts, shown)
	return missed
}

// catchUpRounds takes as answered what the App's replies say they answer.
func (s *situation) catchUpRounds() (missed bool) {
	var answered []job.CommentID
	for _, comment := range s.allComments() {
		answered = append(answered, answeredBy(comment.Writing)...)
	}
	if s.Pull != nil {
		for _, thread := range s.Pull.Threads {
			for _, comment := range thread.Comments {
				answered = append(answered, answeredBy(comment.Writing)...)
			}
		}
	}
	for _, id := range answered {
		if !slices.Contains(s.card.AnsweredComments, id) {
			missed = true
			s.card.AnsweredComments = append(s.card.AnsweredComments, id)
			s.card.PendingFixes = slices.DeleteFunc(s.card.PendingFixes, func(ask job.Comment) bool { return ask.ID == id })
		}
	}
	return missed
}

func (s *situation) catchUpStamp() (missed bool) {
	for _, comment := range statusMarker.Find(s.Issue.Comments) {
		if shown := stampOf(comment); shown > s.card.Stamp {
			missed = true
			s.card.Stamp = shown
		}
	}
	return missed
}

// shownStatus is what the status comment says before the block replaces it. It
// may be all that is left of a block from the console.
func (s *situation) shownStatus() string {
	comments := statusMarker.Find(s.Issue.Comments)
	if len(comments) == 0 {
		return ""
	}
	_, body, _ := strings.Cut(comments[0].Body, "### Drover: ")
	body = stampLine.ReplaceAllString(body, "")
	body = strings.ReplaceAll(body, "**", "")
	return "Until now, this card's status said:\n\n" + markdown.Cut(strings.TrimSpace(body), 2000)
}
