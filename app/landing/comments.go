package landing

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

const (
	// MaxCommentBytes is the most of one comment that a prompt carries.
	MaxCommentBytes = 8000
	// MaxRoundComments is the most comments that one prompt carries. The rest get the next round.
	MaxRoundComments = 100
)

// answerComments starts one round for all that trusted people have asked for
// and no round has dealt with.
func answerComments(s State, in view) (State, rule.Step) {
	comments := slices.Clone(s.PendingFixes)
	add := func(comment job.Comment, text forge.Writing) {
		if slices.Contains(s.AnsweredComments, comment.ID) || strings.TrimSpace(text.Body) == "" || !in.lookup.TrustsText(text) {
			return
		}
		comment.Author = string(text.By)
		comment.Body = markdown.Cut(strings.TrimSpace(spec.Visible(text.Body)), MaxCommentBytes)
		if comment.Body != "" {
			comments = append(comments, comment)
		}
	}
	for _, review := range in.Pull.Opinions {
		if review.WantsChanges {
			add(job.Comment{ID: job.CommentID(review.ID)}, review.Writing)
		}
	}
	for _, thread := range in.Pull.Threads {
		if thread.Resolved {
			continue
		}
		for _, comment := range thread.Comments {
			add(job.Comment{ID: inThread(thread.ID, comment.ID), Path: thread.Path, Line: thread.Line}, comment.Writing)
		}
	}
	if len(comments) == 0 {
		return s, pass
	}
	// A review that only comments starts no round, but is part of one that starts.
	for _, review := range in.Pull.Remarks {
		add(job.Comment{ID: job.CommentID(review.ID)}, review.Writing)
	}
	feedback := job.Feedback{Comments: comments[:min(len(comments), MaxRoundComments)]}
	return s, rule.Run(job.Order{Kind: job.Fix, Feedback: feedback})
}

// A comment on the diff is named with its thread, so that a result is enough to reply by.
const threadSeparator = " "

func inThread(thread, comment forge.NodeID) job.CommentID {
	return job.CommentID(string(thread) + threadSeparator + string(comment))
}

// threadOf is empty for a comment that is not on the diff.
func threadOf(id job.CommentID) forge.NodeID {
	thread, _, threaded := strings.Cut(string(id), threadSeparator)
	if !threaded {
		return ""
	}
	return forge.NodeID(thread)
}

// MarkAnswered records that a round has dealt with a comment.
func (s *State) MarkAnswered(id job.CommentID) {
	s.AnsweredComments = append(slices.Clip(s.AnsweredComments), id)
	s.PendingFixes = slices.DeleteFunc(slices.Clone(s.PendingFixes), func(fix job.Comment) bool { return fix.ID == id })
}

// replies say what a round did about its comments: once on each thread, and in
// one comment, on the given number, for all that have no thread.
func (d Delivery) replies(on int) (writes []forge.Write) {
	var threads []forge.NodeID
	answered := map[forge.NodeID][]job.CommentID{}
	for _, comment := range d.Order.Feedback.Comments {
		thread := threadOf(comment.ID)
		if answered[thread] == nil {
			threads = append(threads, thread)
		}
		answered[thread] = append(answered[thread], comment.ID)
	}
	for _, thread := range threads {
		ids := answered[thread]
		marker := forge.Marker(fmt.Sprintf("reply-%s", ids[len(ids)-1]))
		body := marker.Mark(answersLine(ids) + strings.TrimSpace(d.saidTo(ids)+"\n\n"+d.outcome()))
		if thread == "" {
			writes = append(writes, forge.PostComment{On: on, Body: body})
		} else {
			writes = append(writes, forge.Reply{Thread: thread, Body: body})
		}
	}
	return writes
}

// saidTo is the coder's answer to these comments. Its summary stands in if that is missing or too long.
func (d Delivery) saidTo(ids []job.CommentID) string {
	var texts []string
	for _, id := range ids {
		for _, reply := range d.Result.Replies {
			if text := markdown.Paragraphs(reply.Text); reply.To == id && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	said := strings.Join(texts, "\n\n")
	if said == "" || len(said) > prose.MaxList {
		return markdown.Paragraphs(d.Result.Summary)
	}
	return said
}

const answersPrefix = "<!-- drover:answers "

// answersLine follows the marker of a round's reply, and names the comments that it
// answers. A store that was restored from a backup learns from it what it has missed.
func answersLine(ids []job.CommentID) string {
	var escaped []string
	for _, id := range ids {
		escaped = append(escaped, url.QueryEscape(string(id)))
	}
	return answersPrefix + strings.Join(escaped, " ") + " -->\n"
}

// AnsweredBy lists the comments that a text answers, if it is a round's reply.
func AnsweredBy(text forge.Writing) (ids []job.CommentID) {
	if !text.Ours {
		return nil
	}
	_, rest, _ := strings.Cut(text.Body, "\n")
	list, isReply := strings.CutPrefix(rest, answersPrefix)
	if !isReply {
		return nil
	}
	list, _, _ = strings.Cut(list, " -->")
	for escaped := range strings.FieldsSeq(list) {
		if id, err := url.QueryUnescape(escaped); err == nil {
			ids = append(ids, job.CommentID(id))
		}
	}
	return ids
}
