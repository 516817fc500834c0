package landing

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// exchange is the comments that get one reply: those of a thread, or all that have no thread.
type exchange struct {
	thread   forge.NodeID
	comments []job.Comment
}

// exchanges leaves out those that are only talk.
func (d Delivery) exchanges() []exchange {
	var all []exchange
	for _, comment := range d.Order.Feedback.Comments {
		thread := threadOf(comment.ID)
		at := slices.IndexFunc(all, func(e exchange) bool { return e.thread == thread })
		if at < 0 {
			at = len(all)
			all = append(all, exchange{thread: thread})
		}
		all[at].comments = append(all[at].comments, comment)
	}
	return slices.DeleteFunc(all, func(e exchange) bool { return len(d.repliesIn(e)) == 0 })
}

// OnlyTalk reports whether the round has found nothing to do and nothing to say.
func (d Delivery) OnlyTalk() bool {
	return d.Order.Kind == job.Fix && len(d.Order.Feedback.Comments) > 0 && len(d.exchanges()) == 0 && !d.changes()
}

// changes reports whether the round has changed the branch, the title or the description.
func (d Delivery) changes() bool { return d.Result.Head != d.From || d.retitles() || d.redescribes() }

// repliesIn has a reply, which may be zero, for each comment that is more than talk.
func (d Delivery) repliesIn(e exchange) (replies []job.Reply) {
	for _, comment := range e.comments {
		if !d.Result.TakesAsTalk(comment) {
			replies = append(replies, d.Result.ReplyTo(comment.ID))
		}
	}
	return replies
}

// replies say what a round did about its comments. Those without a thread are answered on the given number.
func (d Delivery) replies(on int) (writes []forge.Write) {
	for _, e := range d.exchanges() {
		var ids []job.CommentID
		for _, comment := range e.comments {
			ids = append(ids, comment.ID)
		}
		marker := forge.Marker(fmt.Sprintf("reply-%s", ids[len(ids)-1]))
		body := marker.Mark(answersLine(ids) + d.replyText(d.repliesIn(e)))
		if e.thread == "" {
			writes = append(writes, forge.PostComment{On: on, Body: body})
		} else {
			writes = append(writes, forge.Reply{Thread: e.thread, Body: body})
		}
	}
	return writes
}

// replyText is the coder's words, for which its summary stands in if they are missing or too long.
// What Drover has seen of the round follows, unless no change was to be expected.
func (d Delivery) replyText(replies []job.Reply) string {
	var texts []string
	mayHaveChanged := false
	for _, reply := range replies {
		text := markdown.Paragraphs(reply.Text)
		if reply.Outcome == job.CommentDeclined {
			text = "**Declined.**\n\n" + text
		}
		if text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
		mayHaveChanged = mayHaveChanged || reply.Outcome != job.CommentAnswered && reply.Outcome != job.CommentDeclined
	}
	said := strings.Join(texts, "\n\n")
	if said == "" || len(said) > prose.MaxList {
		said = markdown.Paragraphs(d.Result.Summary)
	}
	if mayHaveChanged {
		said += "\n\n" + d.outcome()
	}
	return cmp.Or(strings.TrimSpace(said), d.outcome())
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
