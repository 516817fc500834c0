package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/drover/drover/app/due"
)

// maxDelay is the longest that SQS holds a message back, and so the longest that a worker with a timer sleeps.
//
//drover:limit lambda
const maxDelay = 15 * time.Minute

// Message wakes a worker, which stores the hints and does what is due.
type Message struct {
	Hints []due.Hint `json:"hints,omitempty"`
	// At is the time of a wake-up. One that is far off arrives early, to be sent on.
	At time.Time `json:"at,omitzero"`
}

// ReadMessage decodes the body of an SQS message.
func ReadMessage(body string) (message Message, err error) {
	if err := json.Unmarshal([]byte(body), &message); err != nil {
		return Message{}, fmt.Errorf("not a message of Drover's: %w", err)
	}
	return message, nil
}

// Queue is the SQS queue that the worker reads.
type Queue struct {
	client *sqs.Client
	url    string
}

// Queue is the one at a URL.
func (a *Account) Queue(url string) *Queue { return &Queue{client: a.queues, url: url} }

// Accept makes a Queue a due.Sink.
func (q *Queue) Accept(ctx context.Context, hints ...due.Hint) error {
	return q.send(ctx, Message{Hints: hints})
}

// Wake has a worker run at a time, or at once for the zero time.
func (q *Queue) Wake(ctx context.Context, at time.Time) error { return q.send(ctx, Message{At: at}) }

func (q *Queue) send(ctx context.Context, message Message) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	delay := min(max(time.Until(message.At), 0), maxDelay)
	_, err = q.client.SendMessage(ctx, &sqs.SendMessageInput{
		QueueUrl: &q.url, MessageBody: new(string(body)), DelaySeconds: int32(math.Ceil(delay.Seconds())),
	})
	return err
}
