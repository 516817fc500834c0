package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/oneoff"
)

const askCommand = "/drover ask "

// inquire is anybody asking a question.
func (w *world) inquire(number int) {
	w.sayings++
	who := maintainer
	question := fmt.Sprint("riddle", w.sayings)
	if w.chance(0.3) {
		who = outsider
		question = fmt.Sprint(poison, w.sayings)
	}
	w.act(who, number, askCommand+question, func() { w.github.Comment(who, number, askCommand+question) })
}

func (h host) ReadTopic(ctx context.Context, _ board.Repo, number int, _ board.Sifted) (*forge.Topic, board.Sifted, error) {
	topic, err := read(ctx, h, func(g *boardtest.GitHub) *forge.Topic {
		issue := g.Read(number).Issue
		if issue == nil {
			return nil
		}
		text := forge.Writing{Body: issue.Body, By: issue.Author, Ours: issue.Ours}
		return &forge.Topic{Title: issue.Title, Text: text, Edits: issue.Edits, Comments: issue.Comments, Change: changeOf(g, number)}
	})
	return topic, nil, err
}

func (s faultyStore) CommitThread(ctx context.Context, lease due.Lease, decision oneoff.Decision) (thread oneoff.Thread, err error) {
	err = s.transact(ctx, func(ctx context.Context) (err error) {
		thread, err = s.Store.CommitThread(ctx, lease, decision)
		return err
	})
	return thread, err
}

// answer is the whole of an attempt at a question.
func (w *work) answer() {
	if !w.spend(15 * time.Second) {
		return
	}
	result := job.Result{Deliverable: "It depends.", Coder: "coder"}
	if w.chance(w.weather.BadWork) {
		result = failure(oneOf(w.schedule, job.Timeout, job.Infrastructure, job.Unavailable))
	}
	if err := w.insist(func(ctx context.Context, d *dispatch.Dispatcher) error {
		return d.Report(ctx, w.token, w.Attempt, result)
	}); err != nil {
		w.note("its report is refused: %v", err)
	}
}

// claimedAsk lets a stranger's words through only as the topic's material, or in a maintainer's quotation.
func (o *oracle) claimedAsk(attempt dispatch.Attempt) {
	order := attempt.Job.Order
	o.jobs[attempt.Job.ID] = &ordered{Order: order}
	o.checkThread(order.Thread)
	order.Thread = job.Thread{}
	order.Topic = &job.Topic{Earlier: order.Topic.Earlier}
	if prompt, _ := json.Marshal(order); strings.Contains(string(prompt), poison) {
		o.w.violate("untrusted text: a stranger instructs a coder in %s", prompt)
	}
}

// unanswered names a maintainer's question that has no reply. That none has two is checked as they are posted.
func (w *world) unanswered(issue *boardtest.Issue) string {
	for _, comment := range issue.Comments {
		question, asks := strings.CutPrefix(comment.Body, askCommand)
		replied := len(forge.Marker(fmt.Sprint("one-off-", comment.ID)).Find(issue.Comments)) > 0
		switch {
		case asks && replied && comment.By == outsider:
			w.violate("untrusted text: a stranger's %s gets a reply", question)
		case asks && !replied && comment.By == maintainer:
			return question
		}
	}
	return ""
}
