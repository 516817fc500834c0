package landing

import (
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

const (
	// MaxCommentBytes is how much of one review comment, note or answer a coder gets. The rest is cut.
	//
	//drover:limit prompts bytes
	MaxCommentBytes = 8000
	// MaxRoundComments is the most comments that one round carries. The rest get the next round.
	//
	//drover:limit prompts
	MaxRoundComments = 100
	// maxRoundBytes is the size of one round's comments, with their threads and their code. The rest get the next round.
	//
	//drover:limit prompts bytes
	maxRoundBytes = 400_000

	// ReviewerPause is how long a reviewer who posts single comments must be quiet before their round starts.
	//
	//drover:limit comments
	ReviewerPause = time.Minute
	// maxReviewerWait is the longest that a single comment waits for its reviewer to finish.
	//
	//drover:limit comments
	maxReviewerWait = 5 * time.Minute
	// publishingTime is how much later than its review GitHub may date a comment.
	publishingTime = 2 * time.Second
)

// answerComments starts one round for all that reviewers have said and no round has heard.
func answerComments(s State, in view) (State, rule.Step) {
	s.observeThreads(in.Pull.Threads)
	dismissals := rule.Step{Notes: s.dropDismissed(in)}
	s.ignoreStrangers(in)
	return s, in.roundFor(s.PendingFixes, in.unheardWords(s)).After(dismissals)
}

func (in view) roundFor(fixes []job.Comment, words []word) rule.Step {
	feedback := feedbackOf(fixes, words)
	switch {
	case len(feedback.Comments) == 0:
		return pass
	case feedback.OnlyAdvice() && !in.AffordsBots:
		return rule.Step{Advice: []string{adviceOnUnheardBots(words)}}
	case len(fixes) == 0: // A command is a wish to start now.
		if wait := in.awaitMoreWords(words); wait.Settles() {
			return wait
		}
	}
	return rule.Run(job.Order{Kind: job.Fix, Feedback: feedback})
}

// answerLateRemarks keeps Drover from merging work that was done without something
// that a trusted person has said. Someone who merges by hand is told so instead.
func answerLateRemarks(s State, in view) (State, rule.Step) {
	if !mergesByItself(s, in) {
		return s, pass
	}
	var words []word
	for _, remark := range in.Late {
		// Someone else's work is taken to follow all that was said before it was proposed.
		predates := s.Build.Adopted && !remark.At.After(in.Pull.OpenedAt)
		if predates || forge.Login(remark.Author).IsBot() || isThanks(remark.Body) || slices.Contains(s.AnsweredComments, remark.ID) {
			continue
		}
		comment := job.Comment{ID: remark.ID, Author: remark.Author, Body: remark.Body, MayBeTalk: true}
		words = append(words, word{Comment: comment, at: remark.At})
	}
	if words == nil {
		return s, pass
	}
	if wait := in.awaitMoreWords(words); wait.Settles() {
		return s, wait
	}
	return s, rule.Run(job.Order{Kind: job.Fix, Feedback: feedbackOf(nil, words)})
}

// awaitMoreWords saves a round for each of several comments that are posted one by one.
func (in view) awaitMoreWords(words []word) rule.Step {
	var writers []string
	var until, limit time.Time
	for _, word := range words {
		at := word.at.Add(-in.Skew)
		limit = rule.Sooner(limit, at.Add(maxReviewerWait))
		if pauseEnds := at.Add(ReviewerPause); in.Now.Before(pauseEnds) && !in.hasFinished(word) {
			writers = append(writers, word.Author)
			until = rule.Sooner(until, pauseEnds)
		}
	}
	if writers == nil || !in.Now.Before(limit) {
		return pass
	}
	wait := rule.Wait("Waiting a minute for %s to finish commenting. Submitting a review starts the round at once.", prose.Quoted(writers))
	return wait.Until(until).Until(limit)
}

// hasFinished reports whether the word's author has since submitted a whole review.
// GitHub records an empty one with each single comment, which says nothing.
func (in view) hasFinished(word word) bool {
	return slices.ContainsFunc(slices.Concat(in.Pull.Opinions, in.Pull.Remarks), func(review forge.Review) bool {
		isWhole := review.WantsChanges || review.Approves != "" || review.Body != ""
		return isWhole && string(review.By) == word.Author && !review.At.Add(publishingTime).Before(word.at)
	})
}

// feedbackOf takes as many as fit in a round.
func feedbackOf(fixes []job.Comment, words []word) job.Feedback {
	comments := slices.Clone(fixes)
	for _, word := range words {
		comments = append(comments, word.Comment)
	}
	size := 0
	for i, comment := range comments {
		size += len(comment.Code)
		for _, turn := range comment.Turns() {
			size += len(turn.Body)
		}
		if i == MaxRoundComments || size > maxRoundBytes {
			return job.Feedback{Comments: comments[:i]}
		}
	}
	return job.Feedback{Comments: comments}
}

// MarkAnswered records that a round has dealt with a comment.
func (s *State) MarkAnswered(id job.CommentID) {
	s.AnsweredComments = append(slices.Clip(s.AnsweredComments), id)
	s.PendingFixes = slices.DeleteFunc(slices.Clone(s.PendingFixes), func(fix job.Comment) bool { return fix.ID == id })
}
