package prompt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const repliesRule = "Reply to each comment in a section headed `## Replies`, with one row and one paragraph each, which is posted on its thread. " +
	"Write `- c1: done — what you changed`, `- c1: answered — your answer` or `- c1: declined — why`. " +
	"Answer a question without changing files, unless the answer shows a fault. " +
	"For thanks, and for what people say to each other, write `- c1: no reply` and change nothing."

// outcomeWord wants the word set apart, because "done in part" is not done.
var outcomeWord = regexp.MustCompile("(?is)^[*_`]*(done|answered|declined|no reply)(?: needed)?[*_`]*[ \\t✓✔✅]*" +
	"(?:$|[-–—:;,.!|\\n]+(?:[*_`]+(?:\\s|$))?(.*)$|((?:because\\b|\\().*)$)")

// replyIn is zero for a row that says nothing, or that passes over what is surely meant for the coder.
func replyIn(comment job.Comment, text string) job.Reply {
	reply := job.Reply{To: comment.ID, Text: text}
	if match := outcomeWord.FindStringSubmatch(text); match != nil {
		reply.Outcome = job.ReplyOutcome(strings.ToLower(match[1]))
		reply.Text = strings.TrimSpace(match[2] + match[3])
	}
	if reply.Outcome == job.CommentDone {
		reply.Text = cmp.Or(reply.Text, "Done.")
	}
	if reply.Outcome == job.CommentIsTalk {
		if !comment.MayBeTalk {
			return job.Reply{}
		}
		reply.Text = ""
	} else if reply.Text == "" {
		return job.Reply{}
	}
	reply.Text = process.First(reply.Text, maxRemark)
	return reply
}

// ReadReplies returns the coder's latest reply to each comment, in their order.
func ReadReplies(earlier []job.Reply, comments []job.Comment, messages []string) []job.Reply {
	latest := map[string]string{}
	for _, row := range rows(messages) {
		latest[row.id] = strings.TrimSpace(row.text)
	}
	var replies []job.Reply
	for i, comment := range comments {
		if reply := replyIn(comment, latest[commentID(i)]); reply != (job.Reply{}) {
			replies = append(replies, reply)
		} else if at := replyTo(comment, earlier); at >= 0 {
			replies = append(replies, earlier[at])
		}
	}
	return replies
}

// MissingReplies asks about the comments that have no reply.
func MissingReplies(replies []job.Reply, comments []job.Comment) string {
	var p page
	p.heading("Missing replies")
	p.say("These still need a reply in words. Deal with any that you overlooked. %s", repliesRule)
	for i, comment := range comments {
		if replyTo(comment, replies) < 0 {
			p.comment(comments, i)
		}
	}
	return p.String()
}

func replyTo(comment job.Comment, replies []job.Reply) int {
	return slices.IndexFunc(replies, func(r job.Reply) bool { return r.To == comment.ID })
}
