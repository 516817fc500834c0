package job

import "slices"

// CommentID names one wording of a comment or a review.
type CommentID string

// Comment is something that a job is to answer.
type Comment struct {
	ID     CommentID `json:"id"`
	Author string    `json:"author"`
	Body   string    `json:"body"`
	// Edited says that Body has replaced an earlier text.
	Edited bool `json:"edited,omitempty"`
	// MayBeTalk says that it need not be meant for Drover, as a command or a request for changes is.
	MayBeTalk bool `json:"may_be_talk,omitempty"`
	// Asks says that it has `/drover ask`, which wants an answer and no change.
	Asks bool `json:"asks,omitempty"`
	// Approves says that it is the text of an approval.
	Approves bool `json:"approves,omitempty"`
	// Advisory says that it is by a reviewing bot, which has no say.
	Advisory bool `json:"advisory,omitempty"`

	DiffPlace
	// Follows is the last comment of its thread that the same job is to answer.
	Follows CommentID `json:"follows,omitempty"`
	// Before and After are the rest of its thread, as far as no other comment of the job has it.
	Before []Turn `json:"before,omitempty"`
	After  []Turn `json:"after,omitempty"`
}

// DiffPlace is where on the diff a comment is. It is zero for one that is not on the diff.
type DiffPlace struct {
	Path string `json:"path,omitempty"`
	// Line is zero for a whole file. StartLine is set for a range, which ends at Line.
	StartLine int `json:"start_line,omitempty"`
	Line      int `json:"line,omitempty"`
	// Outdated says that the code has changed since, so that the lines are counted as they were.
	Outdated bool `json:"outdated,omitempty"`
	// OnBase says that they are counted in the base's version of the file.
	OnBase bool `json:"on_base,omitempty"`
	// Code is the diff that the author saw, up to Line.
	Code string `json:"code,omitempty"`
}

// Turn is another comment of a thread, which needs no answer. One without a Body
// stands for comments that are left out.
type Turn struct {
	Author string `json:"author,omitempty"`
	Body   string `json:"body,omitempty"`
	// Ours says that it is a reply of Drover's.
	Ours bool `json:"ours,omitempty"`
	// Advisory says that it is by a reviewing bot.
	Advisory bool `json:"advisory,omitempty"`
}

// Turns is the comment among the rest of its thread, less what is left out.
func (c Comment) Turns() []Turn {
	turns := slices.Concat(c.Before, []Turn{{Author: c.Author, Body: c.Body, Advisory: c.Advisory}}, c.After)
	return slices.DeleteFunc(turns, func(turn Turn) bool { return turn.Body == "" })
}

// Reply is what the coder says it did about a comment.
type Reply struct {
	To      CommentID    `json:"to" doc:"The id of the comment."`
	Outcome ReplyOutcome `json:"outcome,omitempty" doc:"done, answered or declined. It is absent if the coder has named none."`
	Text    string       `json:"text" doc:"The coder's reply."`
}

// ReplyOutcome is what became of a comment.
type ReplyOutcome string

// The outcomes, as a coder writes them.
const (
	CommentDone     ReplyOutcome = "done"
	CommentAnswered ReplyOutcome = "answered"
	CommentDeclined ReplyOutcome = "declined"
	// CommentIsTalk is for thanks, and for what people say to each other.
	CommentIsTalk ReplyOutcome = "no reply"
)

// ReplyTo is zero if the coder has said nothing to the comment.
func (r Result) ReplyTo(id CommentID) Reply {
	if at := slices.IndexFunc(r.Replies, func(reply Reply) bool { return reply.To == id }); at >= 0 {
		return r.Replies[at]
	}
	return Reply{}
}

// TakesAsTalk reports whether the coder has found that a comment needs no reply, and may find so.
func (r Result) TakesAsTalk(comment Comment) bool {
	return comment.MayBeTalk && r.ReplyTo(comment.ID).Outcome == CommentIsTalk
}

// OnlyAdvice reports whether there are comments, and all are by reviewing bots.
func (f Feedback) OnlyAdvice() bool {
	return len(f.Comments) > 0 && !slices.ContainsFunc(f.Comments, func(comment Comment) bool { return !comment.Advisory })
}
