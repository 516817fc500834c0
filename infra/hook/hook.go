// Package hook posts notifications over HTTP. Nothing that it returns has a part
// of the URL in it, since that may be a destination's only secret.
package hook

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/drover/drover/app/notify"
	"github.com/drover/drover/app/version"
)

// timeout is how long a destination has to answer. After that the try has failed.
//
//drover:limit notifications
const timeout = 15 * time.Second

// maxAnswer is all that is read of a refusal.
const maxAnswer = 4 << 10

// client follows no redirect, which would take a message where the operator has not sent it.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Sender is a notify.Sender.
type Sender struct{ Now func() time.Time }

// Send makes one try. It signs the message afresh, since receivers refuse an old timestamp.
func (s Sender) Send(ctx context.Context, to notify.Endpoint, message notify.Message) *notify.Failure {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := s.request(ctx, to, message)
	if err != nil {
		return &notify.Failure{Reason: "its stored URL or secret is malformed"}
	}
	response, err := client.Do(request)
	if err != nil {
		return &notify.Failure{Reason: describe(err)}
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswer)) // The status says enough.
	return &notify.Failure{
		Reason: describeAnswer(response.StatusCode, strings.TrimSpace(string(answer)), to.URL),
		Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"), s.Now()),
	}
}

func (s Sender) request(ctx context.Context, to notify.Endpoint, message notify.Message) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, strings.NewReader(message.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Drover/"+version.String())
	request.Header.Set(standardwebhooks.HeaderWebhookID, message.ID)
	if to.Secret == "" {
		return request, nil
	}
	signer, err := standardwebhooks.NewWebhook(to.Secret)
	if err != nil {
		return nil, err
	}
	now := s.Now()
	signature, err := signer.Sign(message.ID, now, []byte(message.Body))
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, err
}

// describe never uses the error's own text, which names the URL or its host.
func describe(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unresolved:
		return "its host's name cannot be resolved"
	case untrusted:
		return "its certificate is not trusted, has expired or is another host's"
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "it refused the connection"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "it speaks HTTP, and its URL says https"
	}
	return "the connection failed"
}

// errorCode is how Slack says what is wrong, such as channel_is_archived. Any other answer may quote the URL.
var errorCode = regexp.MustCompile(`^[a-z]{2,15}(_[a-z]{2,15}){1,4}$`)

func describeAnswer(status int, answer, address string) string {
	reason := strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status)))
	switch {
	case status/100 == 3:
		return reason + ", and Drover follows no redirect"
	case errorCode.MatchString(answer) && !strings.Contains(address, answer):
		return reason + " (" + answer + ")"
	}
	return reason
}

// retryAfter reads seconds or a date, and is zero for anything else.
func retryAfter(header string, now time.Time) time.Duration {
	if at, err := http.ParseTime(header); err == nil {
		return at.Sub(now)
	}
	wait, _ := time.ParseDuration(header + "s")
	return wait
}
