package board

import (
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// Question is a coder's, for a person.
type Question struct {
	// ID is that of its remark in Talk.Said.
	ID    job.CommentID `json:"id"`
	Coder string        `json:"coder"`
	Text  string        `json:"text"`
	// At is by GitHub's clock, and as early as it may have been.
	At time.Time `json:"at"`
	// Known are the comments that are as recent, and had been read before it was asked.
	Known []job.Mark `json:"known,omitempty"`
	// Kind, Brief and Heads are what the coder was working on.
	Kind  job.Kind  `json:"kind"`
	Brief job.Brief `json:"brief"`
	Heads []job.SHA `json:"heads"`
}

// Session names the attempt whose coder's session the next job may resume.
type Session struct {
	Attempt job.Attempt `json:"attempt"`
	Runner  string      `json:"runner"`
	// Asked says that it ended with a question. Otherwise only a round goes on from it.
	Asked bool `json:"asked,omitempty"`
}

// noteSession comes before the reported job is retired.
func (d *decider) noteSession(reported Job) {
	result := reported.Result
	if reported.Order.Kind.Talks() && result.Coder != "" && (result.Failure == nil || result.Asks()) {
		d.card.Session = Session{Attempt: job.Attempt{Job: reported.ID, Number: reported.Attempts}, Runner: reported.Runner, Asked: result.Asks()}
	}
}

// withTalk says whether the order's coder may ask, and which session it goes on from.
func (s situation) withTalk(order job.Order) job.Order {
	if !order.Kind.Talks() {
		return order
	}
	order.MayAsk = s.card.Spent.Questions < s.policy.Budget.Questions
	if session := s.card.Session; session.Asked || !order.Kind.Begins() {
		order.Follows = session.Attempt
		order.FollowsOn = session.Runner
	}
	return order
}

// takeQuestion posts a coder's question. It spends no run, since questions have a budget of their own.
func (d *decider) takeQuestion(reported Job) {
	result := reported.Result
	// A store that was restored from a backup gives a job's id out again.
	marker := forge.Marker(fmt.Sprintf("question-%d-%d", reported.ID, d.now.Unix()))
	question := &Question{
		ID: job.CommentID(marker), Coder: result.Coder, Text: result.Failure.Words, At: d.onGitHub(d.now).Add(-d.doubt()).UTC(),
		Kind: reported.Order.Kind, Brief: reported.Order.Brief, Heads: reported.Heads,
	}
	for _, remark := range d.card.Conversation.Thread.Remarks {
		if !remark.At.Before(question.At) {
			question.Known = append(question.Known, remark.Mark())
		}
	}
	d.card.Question = question
	d.card.Spent.Questions++
	if d.card.Resume != nil {
		d.card.Resume = d.card.Resume.lasting()
	}
	// Its time puts it before an answer that is given in the same second.
	text := markdown.Cut(question.Text, landing.MaxCommentBytes)
	d.card.remember(job.Remark{ID: question.ID, Kind: job.QuestionRemark, Author: result.Coder, At: question.At.Add(-time.Millisecond), Body: text, Cut: text != question.Text})
	d.record(Event{Type: EventAsked, Detail: text})

	var body prose.Page
	body.Paragraph("### Question")
	body.Paragraph("%s", markdown.Paragraphs(question.Text))
	body.Paragraph("---")
	body.Paragraph("Asked by the coder %s. %s. It then goes on from its saved work.", markdown.Code(result.Coder), d.askApprover("answer in a comment"))
	d.queueComment(marker, d.talkingPlace(), body.String())
}

// takeAnswer ends a question that a trusted person has answered, or has made needless.
func (d *decider) takeAnswer() {
	question := d.card.Question
	if question == nil || !d.isApproved() {
		return
	}
	if by := d.answererOf(*question); by != "" {
		d.card.Question = nil
		d.record(Event{Type: EventAnswered, By: by})
		return
	}
	overtaken := !d.card.Kind.does(question.Kind) || !slices.Contains(question.Heads, d.Branch.Head) || d.card.Deliverable != nil
	if overtaken || !sameBrief(question.Brief, d.approved().brief()) {
		d.card.Question = nil
	}
}

// answererOf is the first trusted person who has said anything since, or nobody. A bot
// answers only with a command, because its comments may be no more than reports.
func (s situation) answererOf(question Question) forge.Login {
	asked := slices.IndexFunc(s.card.Said, func(remark job.Remark) bool { return remark.ID == question.ID })
	if notes := s.card.Said[asked+1:]; len(notes) > 0 {
		return forge.Login(notes[0].Author)
	}
	for _, remark := range s.card.Conversation.Thread.Remarks {
		by := forge.Login(remark.Author)
		isNew := !remark.At.Before(question.At) && !slices.Contains(question.Known, remark.Mark())
		if isNew && !by.IsBot() && !isAside(s.commentBehind(remark)) {
			return by
		}
	}
	if question.Kind != job.Fix { // No other job is given the reviews.
		return ""
	}
	for _, text := range s.reviewTexts() {
		isNew := text.At.After(question.At) && text.Body != ""
		if isNew && !text.By.IsBot() && s.lookup.TrustsText(text) && !isAside(text.Body) {
			return text.By
		}
	}
	return ""
}

// isAside reports whether a comment has a command that starts no work: `ask`, `help`,
// or a mistyped one, which may have been meant to stop the card.
func isAside(comment string) bool {
	return slices.ContainsFunc(spec.Commands(comment), func(command spec.Command) bool {
		verb := Verb(command.Verb)
		return verb.row().obey == nil || verb.Informs()
	})
}

// commentBehind is the text that a remark was made from, with its commands.
func (s situation) commentBehind(remark job.Remark) string {
	for _, comment := range s.allComments() {
		if fmt.Sprint(comment.ID) == string(remark.ID) {
			return comment.Body
		}
	}
	return ""
}

// reviewTexts are those that the next round on the pull request is given.
func (s situation) reviewTexts() []forge.Writing {
	if !s.Pull.Is(forge.PullOpen) {
		return nil
	}
	var texts []forge.Writing
	for _, review := range landing.StandingReviews(*s.Pull) {
		texts = append(texts, review.Writing)
	}
	for _, thread := range s.Pull.Threads {
		for _, comment := range thread.Comments {
			if !thread.Resolved {
				texts = append(texts, comment.Writing)
			}
		}
	}
	return texts
}

func (d *decider) obeyAnswer(command Request) string {
	switch {
	case d.card.Kind == Epic:
		return "No coder works on an epic. Answer on the sub-issue."
	case command.Text == "":
		return "Give the answer: `/drover answer TEXT`."
	}
	d.tellCoder(command)
	return ""
}

// awaitAnswer holds a card whose coder has asked. No job is open, so the wait costs nothing.
func awaitAnswer(s approved) step {
	question := s.card.Question
	if question == nil {
		return pass
	}
	block := rule.Block{Class: rule.BlockQuestion, Reason: fmt.Sprintf("The coder `%s` has a question.", question.Coder), Words: question.Text}
	return blocked(s.restingLane(), block, "Waiting for someone with write access to answer in a comment or in the console. With `/drover retry`, the coder decides for itself.")
}
