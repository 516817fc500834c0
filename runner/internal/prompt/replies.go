package prompt

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// ReadReplies returns the coder's latest reply to each comment, in their order.
func ReadReplies(earlier []job.Reply, comments []job.Comment, messages []string) []job.Reply {
	latest := map[string]string{}
	for _, row := range rows(messages) {
		latest[row.id] = strings.TrimSpace(row.text)
	}
	var replies []job.Reply
	for i, comment := range comments {
		if text := latest[commentID(i)]; text != "" {
			replies = append(replies, job.Reply{To: comment.ID, Text: process.First(text, maxRemark)})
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
	p.say("You have not replied to these. Deal with any that you overlooked. %s", repliesRule)
	for i, comment := range comments {
		if replyTo(comment, replies) < 0 {
			p.comment(i, comment)
		}
	}
	return p.String()
}

func replyTo(comment job.Comment, replies []job.Reply) int {
	return slices.IndexFunc(replies, func(r job.Reply) bool { return r.To == comment.ID })
}
