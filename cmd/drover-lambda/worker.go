package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/infra/aws"
)

const (
	// passMargin is how long before the report to SQS the worker stops starting passes. That lets those under way end, and
	// the next run be ordered.
	//
	//drover:limit lambda
	passMargin = 15 * time.Second
	// reportMargin is the time at the end of a worker's run for telling SQS which messages must come again.
	//
	//drover:limit lambda
	reportMargin = 2 * time.Second
)

// workerEvent is a batch from SQS, a tick of the schedule, or an operator's order.
type workerEvent struct {
	events.SQSEvent
	Sweep       bool        `json:"sweep"`
	CreateToken *tokenOrder `json:"create_token"`
	RevokeToken string      `json:"revoke_token"`
	ConsoleLink bool        `json:"console_link"`
}

type workerAnswer struct {
	Failures []events.SQSBatchItemFailure `json:"batchItemFailures,omitempty"`
	Token    string                       `json:"token,omitempty"`
	Link     string                       `json:"link,omitempty"`
}

func (f *function) work(ctx context.Context, event workerEvent) (answer workerAnswer, err error) {
	ctx, cancel := leaving(ctx, reportMargin)
	defer cancel()
	switch {
	case len(event.Records) > 0:
		answer.Failures = f.takeBatch(ctx, event.Records)
	case event.Sweep:
		err = f.sweep(ctx)
	case event.CreateToken != nil:
		answer.Token, err = f.createToken(ctx, *event.CreateToken)
	case event.RevokeToken != "":
		err = f.revokeToken(ctx, event.RevokeToken)
	case event.ConsoleLink:
		answer.Link, err = f.consoleLink(ctx)
	default:
		err = errors.New(`the event is not from SQS, and has none of "sweep", "create_token", "revoke_token" and "console_link"`)
	}
	return answer, err
}

// takeBatch returns the messages that must come again. One is done with only
// when the work that it asks for is done, or another message will see to it.
func (f *function) takeBatch(ctx context.Context, records []events.SQSMessage) (failures []events.SQSBatchItemFailure) {
	fail := func(record events.SQSMessage, err error) {
		slog.Error("a message must come again", "message", record.MessageId, "error", err)
		failures = append(failures, events.SQSBatchItemFailure{ItemIdentifier: record.MessageId})
	}
	var taken []events.SQSMessage
	for _, record := range records {
		message, err := aws.ReadMessage(record.Body)
		switch {
		case err != nil:
		case message.At.After(time.Now()):
			err = f.queue.Wake(ctx, message.At) // The database may sleep on.
		default:
			if err = f.accept(ctx, message.Hints); err == nil {
				taken = append(taken, record)
			}
		}
		if err != nil {
			fail(record, err)
		}
	}
	if len(taken) == 0 {
		return failures
	}
	if err := f.runDue(ctx); err != nil {
		for _, record := range taken {
			fail(record, err)
		}
	}
	return failures
}

func (f *function) accept(ctx context.Context, hints []due.Hint) error {
	if err := f.openStore(ctx); err != nil {
		return err
	}
	// Aurora takes longer to wake than the store lets a write of hints take.
	if err := f.store.Ping(ctx); err != nil {
		return err
	}
	return f.store.Accept(ctx, hints...)
}

// sweep finds what no webhook told of, and starts the wake-ups again if one was lost.
func (f *function) sweep(ctx context.Context) error {
	if err := f.openStore(ctx); err != nil {
		return err
	}
	if err := f.store.CatchUp(ctx); err != nil {
		return err
	}
	return f.runDue(ctx)
}

// runDue does what is due for as long as there is time, and orders the next run.
func (f *function) runDue(ctx context.Context) error {
	service, err := f.drover.Service(ctx)
	if errors.Is(err, setup.ErrNoApp) {
		return nil
	} else if err != nil {
		return err
	}
	if err := f.accounts.follow(ctx, f.store); err != nil {
		slog.Error("cannot copy the list of accounts; until that works, the sweep alone looks after a new one", "error", err)
	}
	passCtx, cancel := leaving(ctx, passMargin)
	defer cancel()
	if err := service.Worker.RunDue(passCtx); err != nil && passCtx.Err() == nil {
		return err
	}
	return f.store.SetAlarm(ctx, f.queue.Wake)
}
