package landing

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
)

// word is something that a reviewer has said and no round has heard.
type word struct {
	job.Comment
	// at is when it was written or edited, by GitHub's clock.
	at time.Time
}

// unheardWords lists the texts of reviews, and then the comments on the diff.
// Those of reviewing bots come last, so that they crowd no person out of a round.
func (in view) unheardWords(s State) []word {
	var words []word
	for _, review := range StandingReviews(in.Pull) {
		if word, isNew := in.reviewWord(s, review); isNew {
			words = append(words, word)
		}
	}
	slices.SortStableFunc(words, func(a, b word) int { return a.at.Compare(b.at) })
	var botThreads []word
	for _, thread := range in.Pull.Threads {
		inThread := in.threadWords(s, thread)
		if slices.ContainsFunc(inThread, isPersons) {
			words = append(words, inThread...)
		} else {
			botThreads = append(botThreads, inThread...)
		}
	}
	return append(words, botThreads...)
}

func isPersons(w word) bool { return !w.Advisory }

// StandingReviews are those with a text, less the dismissed ones.
func StandingReviews(pull forge.Pull) []forge.Review {
	opinions := slices.DeleteFunc(slices.Clone(pull.Opinions), isDismissed)
	return slices.DeleteFunc(append(opinions, pull.Remarks...), func(review forge.Review) bool { return !hasText(review) })
}

func isDismissed(opinion forge.Review) bool { return !opinion.WantsChanges && opinion.Approves == "" }

func hasText(review forge.Review) bool { return strings.TrimSpace(review.Body) != "" }

// dropDismissed returns a note for each review that was dismissed before a round had heard it.
// Nobody may have meant that: a branch rule can dismiss approvals on every push.
func (s *State) dropDismissed(in view) (notes []string) {
	for _, review := range in.Pull.Opinions {
		id := wordingID(string(review.ID), review.Writing)
		if !isDismissed(review) || !hasText(review) || slices.Contains(s.AnsweredComments, id) {
			continue
		}
		if _, isNew := in.reviewWord(*s, review); isNew {
			notes = append(notes, fmt.Sprintf("A review by `%s` was dismissed before the coder had heard its text. If that still holds, pass it on with `/drover fix TEXT`.", review.By))
		}
		s.MarkAnswered(id)
	}
	return notes
}

func (in view) reviewWord(s State, review forge.Review) (_ word, isNew bool) {
	id := wordingID(string(review.ID), review.Writing)
	if slices.Contains(s.AnsweredComments, id) || slices.Contains(s.IgnoredReviews, id) || isThanks(review.Body) {
		return word{}, false
	}
	said := wordOf(id, review.Writing)
	said.Approves = review.Approves != ""
	switch in.voiceOf(review.Writing) {
	case trusted:
		said.MayBeTalk = said.MayBeTalk && !review.WantsChanges
		said.Body = visibleText(review.Body)
	case advisory:
		said.Advisory = true
		said.Body = findingsOf(review)
	case ours, stranger:
	}
	return said, said.Body != ""
}

// ignoreStrangers counts the reviews that are left out, and spares later passes a look-up
// for each passer-by. Who requests changes is looked up in any case.
func (s *State) ignoreStrangers(in view) {
	var ignored []job.CommentID
	leftOut := 0
	for _, review := range StandingReviews(in.Pull) {
		id := wordingID(string(review.ID), review.Writing)
		if review.By.IsBot() || isThanks(review.Body) || slices.Contains(s.AnsweredComments, id) {
			continue
		}
		isIgnored := !review.WantsChanges && (slices.Contains(s.IgnoredReviews, id) || !in.lookup.Trusts(review.By))
		if isIgnored {
			ignored = append(ignored, id)
		}
		if isIgnored || in.voiceOf(review.Writing) == stranger {
			leftOut++
		}
	}
	if !in.lookup.Missing.Any() {
		s.IgnoredReviews = ignored
		s.LeftOutReviews = leftOut
	}
}

func wordOf(id job.CommentID, text forge.Writing) word {
	asks := hasAsk(text.Body)
	comment := job.Comment{ID: id, Author: string(text.By), Edited: isReworded(text), Asks: asks, MayBeTalk: !asks}
	return word{Comment: comment, at: lastWritten(text)}
}

// hasAsk reports whether a text has `/drover ask`. In a review, its round answers that.
func hasAsk(body string) bool {
	return spec.MayCommand(body) && slices.ContainsFunc(spec.Commands(body), func(command spec.Command) bool { return command.Verb == "ask" })
}

// isReworded passes over a bot's edits. Some mark their comments as addressed after each push.
func isReworded(text forge.Writing) bool { return text.EditedBy != nil && !text.EditedBy.IsBot() }

func lastWritten(text forge.Writing) time.Time {
	if isReworded(text) && text.EditedAt.After(text.At) {
		return text.EditedAt
	}
	return text.At
}

// wordingID gives each edit an id of its own, so that it is heard again. GitHub's
// times are whole seconds, so the text is part of it.
func wordingID(id string, text forge.Writing) job.CommentID {
	if isReworded(text) {
		id += fmt.Sprintf("@%d-%x", text.EditedAt.Unix(), crc32.ChecksumIEEE([]byte(text.Body)))
	}
	return job.CommentID(id)
}

func visibleText(body string) string { return fitComment(spec.Visible(body)) }

func fitComment(text string) string { return markdown.Cut(strings.TrimSpace(text), MaxCommentBytes) }

// voice is the standing of whoever is behind a text.
type voice int

const (
	stranger voice = iota
	ours
	// advisory is that of a bot under trust.reviewers.
	advisory
	trusted
)

func (in view) voiceOf(text forge.Writing) voice {
	switch editor := text.EditedBy; {
	case in.lookup.TrustsText(text):
		return trusted
	case !text.Ours && !in.isReviewingBot(text.By):
		return stranger
	case editor != nil && *editor != text.By && !in.lookup.Trusts(*editor):
		return stranger
	case text.Ours:
		return ours
	}
	return advisory
}
