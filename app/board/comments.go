package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/spec"
)

const (
	maxCommentBytes = 8000
	// maxRoundComments is the most that one prompt carries. The rest get the next round.
	maxRoundComments = 100
)

// answerComments starts one round for all that trusted people have asked for
// and no round has dealt with.
func answerComments(s *situation) bool {
	asks := slices.Clone(s.card.PendingFixes)
	for _, review := range s.Pull.Opinions {
		if review.WantsChanges {
			asks = s.carry(asks, job.Comment{ID: job.CommentID(review.ID)}, review.Writing)
		}
	}
	for _, thread := range s.Pull.Threads {
		for _, comment := range thread.Comments {
			if !thread.Resolved {
				asks = s.carry(asks, job.Comment{ID: inThread(thread.ID, comment.ID), Path: thread.Path, Line: thread.Line}, comment.Writing)
			}
		}
	}
	if len(asks) == 0 {
		return false
	}
	// A review that only comments starts no round, and is part of one that starts.
	for _, review := range s.Pull.Remarks {
		asks = s.carry(asks, job.Comment{ID: job.CommentID(review.ID)}, review.Writing)
	}
	order := s.order(job.Fix)
	order.Feedback.Comments = asks[:min(len(asks), maxRoundComments)]
	return s.run(order, nil)
}

func (s *situation) carry(asks []job.Comment, ask job.Comment, text forge.Writing) []job.Comment {
	if slices.Contains(s.card.AnsweredComments, ask.ID) || strings.TrimSpace(text.Body) == "" || !s.trustsText(text) {
		return asks
	}
	if ask.Author, ask.Body = string(text.By), markdown.Cut(strings.TrimSpace(spec.Visible(text.Body)), maxCommentBytes); ask.Body == "" {
		return asks
	}
	return append(asks, ask)
}

// A comment on the diff is named with its thread, so that a result is enough to reply by.
const threadSeparator = " "

func inThread(thread, comment forge.NodeID) job.CommentID {
	return job.CommentID(string(thread) + threadSeparator + string(comment))
}

// replyTo marks a round's comments as answered, and says what was done: once on
// each thread, and in one comment for all that has no thread.
func (s *situation) replyTo(done Delivery) {
	outcome := done.outcome()
	var threads []forge.NodeID // the conversation itself is the empty one
	replies, answers := map[forge.NodeID][]string{}, map[forge.NodeID][]job.CommentID{}
	for _, comment := range done.Order.Feedback.Comments {
		s.card.AnsweredComments = append(s.card.AnsweredComments, comment.ID)
		s.card.PendingFixes = slices.DeleteFunc(s.card.PendingFixes, func(ask job.Comment) bool { return ask.ID == comment.ID })
		var thread forge.NodeID
		if id, _, threaded := strings.Cut(string(comment.ID), threadSeparator); threaded {
			thread = forge.NodeID(id)
		}
		if answers[thread] == nil {
			threads = append(threads, thread)
		}
		answers[thread] = append(answers[thread], comment.ID)
		for _, reply := range done.Result.Replies {
			if text := markdown.Paragraphs(reply.Text); reply.To == comment.ID && !slices.Contains(replies[thread], text) {
				replies[thread] = append(replies[thread], text)
			}
		}
	}
	for _, thread := range threads {
		said := cmp.Or(strings.Join(replies[thread], "\n\n"), markdown.Paragraphs(done.Result.Summary))
		if len(said) > prose.MaxList {
			said = markdown.Paragraphs(done.Result.Summary)
		}
		ids := answers[thread]
		key := forge.Marker(fmt.Sprintf("reply-%s", ids[len(ids)-1]))
		body := answersLine(ids) + strings.TrimSpace(said+"\n\n"+outcome)
		if thread == "" {
			s.queueComment(key, cmp.Or(s.card.Pull, s.card.Number), body)
		} else {
			s.queueWrite(forge.Reply{Thread: thread, Body: key.Mark(body)})
		}
	}
}

// changeRequesters are the trusted people whose latest review asks for changes.
func (s *situation) changeRequesters() (logins []string) {
	for _, review := range s.Pull.Opinions {
		if review.WantsChanges && s.trusts(review.By) {
			logins = append(logins, string(review.By))
		}
	}
	return logins
}

// requestReviewers asks people for their time only once the pull request is
// green, and again after each round. It settles nothing.
func requestReviewers(s *situation) bool {
	if s.card.Build.Requested || s.Pull.Draft || s.awaitsCI() {
		return false
	}
	s.card.changeBuild(func(build *Build) { build.Requested = true })
	// Whoever asked for a change is asked again only once it has been answered.
	reviewers := slices.Clone(s.policy.Review.Request)
	if len(s.card.AnsweredComments) > 0 {
		reviewers = append(reviewers, s.changeRequesters()...)
	}
	// One call each, since one name that GitHub refuses would sink them all.
	for _, reviewer := range slices.Compact(slices.Sorted(slices.Values(reviewers))) {
		if !forge.Login(reviewer).IsBot() {
			s.queueWrite(forge.RequestReview{Number: s.Pull.Number, Reviewer: reviewer})
		}
	}
	return false
}
