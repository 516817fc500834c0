package board

import (
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// requireCardsBase holds a pull request into another branch than the card's base. Its author
// has chosen that, and a base's code is trusted, so someone with write access must name it.
func requireCardsBase(s approved) step {
	if s.Pull.Base == s.Base.Name {
		return pass
	}
	relabel := "add the label " + prose.Quoted([]string{BaseChoice.Label(s.Pull.Base)})
	if s.card.ChosenBase != "" {
		relabel = "remove the label " + prose.Quoted([]string{BaseChoice.Label(s.card.ChosenBase)})
	}
	return waitForPerson(InReview, "Waiting for someone with write access to %s, or to point the pull request at `%s`.", relabel, s.Base.Name).
		stopping("the pull request is into another branch")
}

// move is a step's wish to add to the pull request's branch.
type move struct {
	// kind is empty when GitHub is to merge the base in.
	kind     job.Kind
	feedback job.Feedback
	// purpose completes the sentence "Drover will …".
	purpose string
}

func moveOf(next step) (_ move, moves bool) {
	if want := next.Job; want != nil && want.Order.Kind.Pushes() {
		return move{kind: want.Order.Kind, feedback: want.Order.Feedback, purpose: purpose(want.Order)}, true
	}
	for _, write := range next.Writes {
		if _, updates := write.(forge.UpdateBranch); updates {
			return move{purpose: write.Purpose()}, true
		}
	}
	return move{}, false
}

// mindBranch replaces a step that would move someone else's branch, if Drover must not do that now.
func (s proposed) mindBranch(next step) step {
	wanted, moves := moveOf(next)
	if s.card.Kind != Adopted || !moves {
		return next
	}
	if where := s.offLimits(); where != "" {
		return s.referToAuthor(wanted, where)
	}
	held := s.awaitQuiet(wanted)
	if !held.settles() {
		held = s.yieldToBot(wanted)
	}
	if !held.settles() && wanted.kind == "" { // A round's commit is screened once it is there.
		held = screenMerge(s)
	}
	if held.settles() {
		return held
	}
	return next
}

// offLimits names the branch if Drover never pushes there.
func (s proposed) offLimits() string {
	switch branch := s.card.Adoption.Branch; {
	case s.card.Adoption.FromFork:
		return "a fork"
	case branch == s.Base.Name || rule.Known(s.Protected, &s.lookup.missingProtected):
		return "`" + branch + "`, which is a default or protected branch"
	}
	return ""
}

// referToAuthor says what Drover would do if it could push.
func (s proposed) referToAuthor(wanted move, where string) step {
	s.card.Adoption.Referred = nil
	for _, comment := range wanted.feedback.Comments {
		s.card.Adoption.Referred = append(s.card.Adoption.Referred, comment.ID)
	}
	if wanted.feedback.OnlyAdvice() { // A bot must never block a card.
		s.card.dropReferred()
		return landPull(s)
	}
	next := waitForPerson(InReview, "Waiting for `%s` to %s: Drover cannot push to %s.", s.Issue.Author, wanted.purpose, where)
	if s.card.Adoption.Referred != nil {
		next.Say += " Once that is done, `/drover retry` has it go on."
	}
	next.Say += " Or comment `/drover carry`, to have the work carried to a branch of Drover's own."
	next.Alert = rule.Alert{Topic: "cannot-push", Reason: "Drover cannot push to its branch."}
	return next.remembering(s.card)
}

// dropReferred takes the comments that were left to the author as answered.
func (c *Card) dropReferred() {
	for _, id := range c.Adoption.Referred {
		c.MarkAnswered(id)
	}
	c.Adoption.Referred = nil
}

// authorsPause is how long someone else's branch must be quiet once their push has overtaken a round.
//
//drover:limit merging
const authorsPause = 10 * time.Minute

// awaitQuiet keeps Drover from racing an author who is at work on the branch.
func (s proposed) awaitQuiet(wanted move) step {
	until := s.card.Adoption.SeenAt.Add(authorsPause)
	if !s.card.Adoption.Contested || !s.now.Before(until) {
		return pass
	}
	return wait(InReview, "Waiting until %s, in case more is pushed: a push overtook the last round. After that, Drover will %s.", prose.ClockTime(until), wanted.purpose).until(until)
}
