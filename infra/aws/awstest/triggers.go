package awstest

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

const (
	maxPayload = 6 << 20
	pollPause  = 100 * time.Millisecond
)

// serveURL is the function URL.
func (d *Deployment) serveURL(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := events.LambdaFunctionURLRequest{
		Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery, Headers: map[string]string{},
		Body: base64.StdEncoding.EncodeToString(body), IsBase64Encoded: true,
	}
	request.RequestContext.DomainName, request.RequestContext.HTTP.Method = d.domain, r.Method
	for name, values := range r.Header {
		request.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	delete(request.Headers, "cookie")
	for _, cookie := range r.Cookies() {
		request.Cookies = append(request.Cookies, cookie.String())
	}
	if event, _ := json.Marshal(request); len(event) > maxPayload {
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		return
	}

	response, ok := trigger[events.LambdaFunctionURLResponse](r.Context(), d, Web, request)
	if !ok {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	for name, value := range response.Headers {
		w.Header().Set(name, value)
	}
	w.Header()["Set-Cookie"] = response.Cookies
	w.WriteHeader(response.StatusCode)
	var answer io.Reader = strings.NewReader(response.Body)
	if response.IsBase64Encoded {
		answer = base64.NewDecoder(base64.StdEncoding, answer)
	}
	_, _ = io.Copy(w, answer)
}

// trigger fails the test if the function crashes or runs out of time.
func trigger[Answer, Event any](ctx context.Context, d *Deployment, function string, event Event) (answer Answer, ok bool) {
	text, err := json.Marshal(event)
	if err == nil {
		text, err = d.Invoke(ctx, function, text)
	}
	if err == nil {
		err = json.Unmarshal(text, &answer)
	}
	if err != nil && ctx.Err() == nil && d.t.Context().Err() == nil {
		d.t.Errorf("%s: %v", function, err)
	}
	return answer, err == nil
}

func (d *Deployment) queueURL() *string {
	return new(strings.TrimSuffix(d.Stack["WorkerMessages"].Properties.EventSourceArn, ".Arn"))
}

// poll is the event source mapping, which acts under the worker's role.
func (d *Deployment) poll(ctx context.Context, queues *sqs.Client) {
	_, err := queues.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: d.queueURL()})
	for ; err == nil; time.Sleep(pollPause) {
		err = d.deliverBatch(ctx, queues)
	}
	if ctx.Err() == nil {
		d.t.Errorf("poll the queue: %v", err)
	}
}

func (d *Deployment) deliverBatch(ctx context.Context, queues *sqs.Client) error {
	received, err := queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: d.queueURL(), MaxNumberOfMessages: d.Stack["WorkerMessages"].Properties.BatchSize})
	if err != nil || len(received.Messages) == 0 {
		return err
	}
	var batch events.SQSEvent
	for _, message := range received.Messages {
		batch.Records = append(batch.Records, events.SQSMessage{MessageId: *message.MessageId, Body: *message.Body})
		d.mu.Lock()
		d.delivered = append(d.delivered, *message.Body)
		d.mu.Unlock()
	}
	answer, ok := trigger[events.SQSEventResponse](ctx, d, Worker, batch)
	for _, message := range received.Messages {
		if !ok || slices.Contains(answer.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: *message.MessageId}) {
			d.mu.Lock()
			d.failed = append(d.failed, message.ReceiptHandle)
			d.mu.Unlock()
		} else if _, err := queues.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: d.queueURL(), ReceiptHandle: message.ReceiptHandle}); err != nil {
			return err
		}
	}
	return nil
}

// Delivered lists the bodies of the messages that the worker has been given.
func (d *Deployment) Delivered() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.delivered)
}

// Failed counts the messages that the worker has given back, and that are not yet visible again.
func (d *Deployment) Failed() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.failed)
}

// Redeliver cuts the visibility timeout of those messages short.
func (d *Deployment) Redeliver() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, receipt := range d.failed {
		_, err := d.queues().ChangeMessageVisibility(d.t.Context(), &sqs.ChangeMessageVisibilityInput{QueueUrl: d.queueURL(), ReceiptHandle: receipt})
		must(d.t, err)
	}
	d.failed = nil
}

// Sweep is one tick of the schedule.
func (d *Deployment) Sweep() error {
	target := d.Stack["WorkerSweep"].Properties.Targets[0]
	_, err := d.Invoke(d.t.Context(), strings.TrimSuffix(target.Arn, ".Arn"), []byte(target.Input))
	return err
}
