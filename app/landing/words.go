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
	for _, review := range in.standingReviews() {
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

// standingReviews are those with a text, less the dismissed ones.
func (in view) standingReviews() []forge.Review {
	opinions := slices.DeleteFunc(slices.Clone(in.Pull.Opinions), func(review forge.Review) bool { return !review.WantsChanges && review.Approves == "" })
	return slices.DeleteFunc(append(opinions, in.Pull.Remarks...), func(review forge.Review) bool { return strings.TrimSpace(review.Body) == "" })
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
		said.MayBeTalk = !review.WantsChanges
		said.Body = visibleText(review.Body)
	case advisory:
		said.Advisory = true
		said.Body = findingsOf(review)
	case ours, stranger:
	}
	return said, said.Body != ""
}

// ignoreStrangers spares later passes a look-up for each passer-by who has left a review.
func (s *State) ignoreStrangers(in view) {
	var ignored []job.CommentID
	for _, review := range in.standingReviews() {
		id := wordingID(string(review.ID), review.Writing)
		if review.WantsChanges || review.By.IsBot() || isThanks(review.Body) || slices.Contains(s.AnsweredComments, id) {
			continue
		}
		if slices.Contains(s.IgnoredReviews, id) || !in.lookup.Trusts(review.By) {
			ignored = append(ignored, id)
		}
	}
	if !in.lookup.Missing.Any() {
		s.IgnoredReviews = ignored
	}
}

func wordOf(id job.CommentID, text forge.Writing) word {
	comment := job.Comment{ID: id, Author: string(text.By), Edited: isReworded(text), MayBeTalk: true}
	return word{Comment: comment, at: lastWritten(text)}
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
