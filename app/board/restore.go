package board

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// maxLostCommands is how many of them a block lists.
const maxLostCommands = 10

// catchUp notices that GitHub shows work of Drover's that the store knows nothing
// of, as after a restore. It takes over what GitHub can tell. Words from the
// console and spent budgets are gone for good, so it then asks a person.
func (d *decider) catchUp() {
	lostCommands, missedCommands := d.catchUpCommands()
	missedOffers := d.catchUpOffers()
	lostOutline, missedIssues := d.catchUpPlan()
	missedAlerts := d.catchUpAlerts()
	missedRounds := d.catchUpRounds()
	missedSteps := d.catchUpStamp()
	missed := missedCommands || missedOffers || missedIssues || missedAlerts || missedRounds || missedSteps
	if !missed {
		return
	}
	if d.Job != nil && d.Job.State == Reported {
		d.card.chargeFor(d.Job.Order, d.Job.Result.Usage)
	}
	d.stopJob("the store was restored from a backup")
	d.card.Refinement = nil // Another draft may have been posted under its marker.
	d.holdNow(rule.Block{
		Class:   rule.BlockRestored,
		Reason:  "Drover's store lacks part of this card's history, as when it is restored from a backup. Check that nobody has stopped the card since, and repeat any command that was not carried out.",
		Details: slices.Concat(lostOutline, lostCommands),
		Output:  d.shownStatus(),
	})
}

// catchUpCommands lists those that the App has reacted to and the card has not heard.
func (d *decider) catchUpCommands() (lost []string, missed bool) {
	for _, comment := range d.allComments() {
		obeyed := comment.Acknowledged && !comment.Ours && !comment.At.Before(d.Repo.Since) && spec.MayCommand(comment.Body)
		if !obeyed || slices.Contains(d.card.SeenCommands, comment.ID) {
			continue
		}
		missed = true
		d.card.SeenCommands = append(d.card.SeenCommands, comment.ID)
		if !d.lookup.TrustsText(comment.Writing) {
			continue
		}
		for _, command := range spec.Commands(comment.Body) {
			lost = append(lost, markdown.Cut(fmt.Sprintf("Since the backup, %s has said: %s %s", comment.By, command.Verb, command.Text), 300))
		}
	}
	return lost[max(len(lost)-maxLostCommands, 0):], missed
}

// allComments has the comments on the issue, and then those on its pull request.
func (s situation) allComments() []forge.Comment {
	if s.Pull == nil {
		return s.Issue.Comments
	}
	return slices.Concat(s.Issue.Comments, s.Pull.Comments)
}

// catchUpOffers drops what a newer offer has replaced, since a verdict would be on that one.
func (d *decider) catchUpOffers() (missed bool) {
	shown := lastNumbered(d.Issue.Comments, "deliverable", "outline", "checkup", "diff")
	if shown <= d.card.Offers {
		return false
	}
	d.card.Offers = shown
	d.card.Held = nil
	d.card.Screened = ""
	if d.card.Lane != Done && !d.card.planIsFinal() && !d.card.Kind.HasPull() {
		d.card.Deliverable = nil
		d.card.Planning = nil
		d.card.Build = nil
	}
	return true
}

// catchUpPlan makes a plan final once it has filed an issue, so that it files no second set.
func (d *decider) catchUpPlan() (lost []string, missed bool) {
	if d.card.Kind != Plan || d.card.planIsFinal() {
		return nil, false
	}
	children := d.children()
	isPlanned := func(child Child) bool { return child.Ours && strings.HasPrefix(child.Body, partOf(d.card.Number)) }
	if !slices.ContainsFunc(children, isPlanned) {
		return nil, false
	}
	if d.card.Planning != nil {
		d.acceptOutline()
		return nil, true
	}
	d.card.Planning = &Planning{Accepted: true}
	d.card.Build = &landing.Build{}
	return []string{"The plan has filed issues, and Drover files no more. Check that they are all that its outline lists."}, true
}

func (d *decider) catchUpAlerts() (missed bool) {
	shown := lastNumbered(d.Issue.Comments, "alert")
	missed = shown > d.card.Alerts
	d.card.Alerts = max(d.card.Alerts, shown)
	return missed
}

// catchUpRounds takes as answered what the App's replies say they answer.
func (d *decider) catchUpRounds() (missed bool) {
	var answered []job.CommentID
	for _, comment := range d.allComments() {
		answered = append(answered, landing.AnsweredBy(comment.Writing)...)
	}
	if d.Pull != nil {
		for _, thread := range d.Pull.Threads {
			for _, comment := range thread.Comments {
				answered = append(answered, landing.AnsweredBy(comment.Writing)...)
			}
		}
	}
	for _, id := range answered {
		if !slices.Contains(d.card.AnsweredComments, id) {
			missed = true
			d.card.MarkAnswered(id)
		}
	}
	return missed
}

func (d *decider) catchUpStamp() (missed bool) {
	for _, comment := range statusMarker.Find(d.Issue.Comments) {
		if shown := stampOf(comment); shown > d.card.Stamp {
			missed = true
			d.card.Stamp = shown
		}
	}
	return missed
}

// shownStatus is what the status comment says before the block replaces it. It
// may be all that is left of a block from the console.
func (s situation) shownStatus() string {
	comments := statusMarker.Find(s.Issue.Comments)
	if len(comments) == 0 {
		return ""
	}
	_, body, _ := strings.Cut(comments[0].Body, "### Drover: ")
	body = stampLine.ReplaceAllString(body, "")
	body = strings.ReplaceAll(body, "**", "")
	return "Until now, this card's status said:\n\n" + markdown.Cut(strings.TrimSpace(body), 2000)
}
