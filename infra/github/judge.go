package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// judge turns every failure of GitHub's into one of four kinds of error:
// *due.Postponed for a rate limit, reconcile.ErrOutOfReach, *reconcile.Refusal
// for what asking again will not change, and any other for what it may.
type judge struct {
	next   http.RoundTripper
	limits limits
	// distrust, if set, is called when a new token may succeed where this one failed.
	distrust func()
}

func (j *judge) RoundTrip(request *http.Request) (*http.Response, error) {
	known, err := j.limits.admit(request)
	if err != nil {
		return nil, err
	}
	response, err := j.next.RoundTrip(request)
	if _, unreachable := errors.AsType[net.Error](err); unreachable {
		return nil, silence{err}
	} else if err != nil {
		return nil, err
	}
	j.limits.observe(request, response, known)
	switch status := response.StatusCode; {
	case status == http.StatusOK && isGraphQL(request):
		err = j.judgeGraphQL(request, response)
	case status >= http.StatusMovedPermanently && status != http.StatusFound:
		err = j.judgeStatus(request, response)
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

func isGraphQL(request *http.Request) bool {
	return strings.HasSuffix(request.URL.Path, "/graphql") && !strings.Contains(request.URL.Path, "/repos/")
}

// statusError is an error that callers may tell by its HTTP status.
type statusError struct {
	status int
	cause  error
}

func (e *statusError) Error() string { return e.cause.Error() }
func (e *statusError) Unwrap() error { return e.cause }

// Is lets a page say that the fault is GitHub's.
func (e *statusError) Is(target error) bool {
	return e.status >= http.StatusInternalServerError && errors.Is(target, forge.ErrNoAnswer)
}

// silence is a call that got no answer at all.
type silence struct{ error }

func (s silence) Unwrap() error      { return s.error }
func (silence) Is(target error) bool { return errors.Is(target, forge.ErrNoAnswer) }

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, failure.status)
}

const maxErrorBody = 64 << 10

// detail is an entry of a REST answer's errors, which is an object or a bare string.
type detail struct{ Code, Message string }

func (d *detail) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte(`"`)) {
		return json.Unmarshal(text, &d.Message)
	}
	type fields detail
	return json.Unmarshal(text, (*fields)(d))
}

func (j *judge) judgeStatus(request *http.Request, response *http.Response) error {
	defer response.Body.Close()
	var body struct {
		Message string
		Errors  []detail
	}
	// What a proxy sends is no JSON; the status then speaks for itself.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxErrorBody)).Decode(&body)
	parts := []string{strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, body.Message))}
	for _, detail := range body.Errors {
		if detail.Message != "" {
			parts = append(parts, detail.Message)
		}
	}
	message := strings.Join(parts, ": ")
	status := response.StatusCode
	abuse := slices.ContainsFunc(body.Errors, func(d detail) bool { return d.Code == "abuse" })
	suspended := status == http.StatusForbidden && strings.Contains(message, "suspended")
	// A token keeps the permissions that it was minted with. Any other 403 leaves it
	// alone, because every ETag is lost with it.
	if j.distrust != nil && (status == http.StatusUnauthorized || suspended || strings.Contains(message, "not accessible by integration")) {
		j.distrust()
	}

	var cause error
	switch {
	case isRateLimit(response, body.Message), abuse, strings.Contains(message, tooQuickly):
		return j.limits.hit(request, response, message)
	case status < http.StatusBadRequest:
		cause = fmt.Errorf("%w: it has moved", reconcile.ErrOutOfReach)
	case suspended:
		cause = fmt.Errorf("%w: %s", reconcile.ErrOutOfReach, message)
	case status == http.StatusBadGateway, status == http.StatusGatewayTimeout, strings.Contains(message, "due to timeout"):
		cause = timeoutError("GitHub answered " + message)
	case status >= http.StatusInternalServerError, status == http.StatusUnauthorized, status == http.StatusRequestTimeout:
		cause = errors.New("GitHub answered " + message)
	default:
		cause = &reconcile.Refusal{Message: message}
	}
	return &statusError{status: status, cause: cause}
}

// tooQuickly is how GitHub words a secondary limit as a failed validation.
const tooQuickly = "was submitted too quickly"

// timeoutError is a call that GitHub may have given up on because it took too long.
type timeoutError string

func (e timeoutError) Error() string { return string(e) }

func timedOut(err error) bool {
	_, gaveUp := errors.AsType[timeoutError](err)
	return gaveUp || errors.Is(err, context.DeadlineExceeded)
}

// judgeGraphQL reads the errors that come inside a 200. What a query did not
// find is no error: its field is null, and the caller knows what that means.
func (j *judge) judgeGraphQL(request *http.Request, response *http.Response) error {
	defer response.Body.Close()
	var body struct {
		Data   json.RawMessage
		Errors []graphError
	}
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return fmt.Errorf("read GitHub's answer: %w", err)
	}
	reads := !isWrite(request)
	var failedFields []graphError
	for _, failure := range body.Errors {
		switch {
		case failure.Type == "NOT_FOUND" && reads:
		case strings.HasPrefix(failure.Type, "RATE_LIMIT"), mentionsRateLimit(failure.Message), strings.Contains(failure.Message, tooQuickly):
			return j.limits.hit(request, response, failure.Message)
		case strings.HasPrefix(failure.Message, "Something went wrong"):
			return timeoutError("GitHub answered " + failure.Message)
		case failure.Type == "INTERNAL", failure.Type == "SERVICE_UNAVAILABLE":
			return errors.New("GitHub answered " + failure.Message)
		case reads && len(failure.Path) > 0 && body.Data != nil:
			failedFields = append(failedFields, failure)
		default:
			return &reconcile.Refusal{Message: failure.Message}
		}
	}
	if body.Data == nil {
		return errors.New("GitHub answered with neither data nor errors")
	}
	if reads {
		if err := gapsOf(request.Context()).judge(body.Data, failedFields); err != nil {
			return err
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(slices.Concat([]byte(`{"data":`), body.Data, []byte(`}`))))
	return nil
}

// lacksField reports whether a server is too old to know a field of the query.
func lacksField(err error) bool {
	refusal, refused := errors.AsType[*reconcile.Refusal](err)
	return refused && strings.Contains(refusal.Message, "doesn't exist on type")
}
