package oneoff

import (
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/spec"
)

// On a pull request that Drover does not have, no card hears a command. The thread hears them all.

// isGuest reports whether the thread is a pull request that is no issue's.
func (d *decider) isGuest() bool {
	change := d.change()
	if change == nil {
		return false
	}
	_, isCards := board.IssueOfBranch(change.Branch)
	return !isCards || change.FromFork
}

// commandsForThread leaves out those that a card obeys.
func (d *decider) commandsForThread(comment forge.Comment) []spec.Command {
	isForCard := !d.isGuest() || d.wasAdoptedBy(comment)
	return slices.DeleteFunc(spec.Commands(comment.Body), func(command spec.Command) bool {
		verb := board.Verb(command.Verb)
		return isForCard && !verb.IsOneOff() && board.JudgedDiff(d.Topic.Comments, comment.ID, verb) == ""
	})
}

// wasAdoptedBy reports whether the pull request was a card's by the time of a comment, as the board judges
// that. The card's own pass may be yet to come, so this goes by GitHub as well as by the store.
func (d *decider) wasAdoptedBy(comment forge.Comment) bool {
	change := d.change()
	labelling := forge.LastLabelling(change.Labellings, d.policy.Labels.Ready)
	isLabelled := change.Labels.Has(d.policy.Labels.Ready) && (d.Card != nil || !labelling.At.Before(d.Repo.Since))
	switch {
	case comment.Acknowledged, d.saysReady(comment):
		return true
	case isLabelled && !comment.At.Before(labelling.At):
		return true
	case d.Card != nil && d.Card.Approval != nil && !comment.At.Before(d.Card.Approval.At):
		return true
	}
	return d.policyWillAdopt() || slices.ContainsFunc(d.Topic.Comments, func(earlier forge.Comment) bool {
		return earlier.ID < comment.ID && d.isNewToCard(earlier) && d.saysReady(earlier)
	})
}

// isAdopted reports whether the pull request is a card's now.
func (d *decider) isAdopted() bool {
	return d.change().Labels.Has(d.policy.Labels.Ready) || d.Card != nil && d.Card.Approval != nil
}

func (d *decider) saysReady(comment forge.Comment) bool {
	isReady := func(command spec.Command) bool { return board.Verb(command.Verb) == board.VerbReady }
	return spec.MayCommand(comment.Body) && slices.ContainsFunc(spec.Commands(comment.Body), isReady) && d.lookup.TrustsText(comment.Writing)
}

func (d *decider) isNewToCard(comment forge.Comment) bool {
	isSeen := d.Card != nil && slices.Contains(d.Card.SeenCommands, comment.ID)
	return !isSeen && !comment.Acknowledged && !comment.At.Before(d.Repo.Since)
}

func (d *decider) policyWillAdopt() bool {
	author := d.Topic.Text.By
	return d.Card == nil && d.change().Open && !d.change().FromFork && author.IsBot() && d.policy.Adopt.Bot(string(author))
}

// obeyAsGuest is for the commands that start no job. It returns nothing, or what there is to say in Markdown.
func (d *decider) obeyAsGuest(comment forge.Comment, verb board.Verb) string {
	if diff := board.JudgedDiff(d.Topic.Comments, comment.ID, verb); diff != "" {
		return d.judge(comment, verb, diff)
	}
	switch {
	case verb.Informs():
		return d.notTakenOn() + "\n\n" + board.Help()
	case !slices.Contains(board.Verbs(), verb):
		return verb.Unknown()
	case verb.Stops() && slices.ContainsFunc(d.Thread.OneOffs, OneOff.isChanging):
		return d.stopChanges(comment.By)
	}
	return fmt.Sprintf("`/drover %s` is for a card. %s", verb, d.notTakenOn())
}

func (d *decider) notTakenOn() string {
	return fmt.Sprintf("Drover has not taken this pull request on. `ask`, `review` and `fix` work without that, and `/drover ready` or the `%s` label hands it over.", d.policy.Labels.Ready)
}

// judge approves or rejects the commit whose diff has this marker.
func (d *decider) judge(comment forge.Comment, verb board.Verb, diff forge.Marker) string {
	at := slices.IndexFunc(d.Thread.OneOffs, func(o OneOff) bool {
		return o.isChanging() && board.DiffMarker(o.Marker, o.Work.Commit) == diff
	})
	if at < 0 {
		return "That commit no longer waits for anyone."
	}
	o := &d.Thread.OneOffs[at]
	if verb == board.VerbReject {
		return d.stopChange(o, comment.By)
	}
	o.Work.Approved = true
	d.write(forge.React{Comment: comment.ID, Reaction: forge.Eyes})
	return ""
}

func (d *decider) stopChanges(by forge.Login) (answer string) {
	for i, o := range d.Thread.OneOffs {
		if o.isChanging() {
			answer += d.stopChange(&d.Thread.OneOffs[i], by)
		}
	}
	return answer
}

func (d *decider) stopChange(o *OneOff, by forge.Login) string {
	if o.Work.Sent {
		return fmt.Sprintf("It is too late to stop %s, which is on its way to the branch.", o.Work.Commit.Short())
	}
	d.giveUp(o, fmt.Sprintf("%s has stopped it", by))
	return ""
}
