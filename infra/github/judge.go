package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/drover/drover/app/reconcile"
)

// judge turns every failure of GitHub's into one of four kinds of error:
// *due.Postponed for a rate limit, reconcile.ErrOutOfReach, *reconcile.Refusal
// for what asking again will not change, and any other for what it may.
type judge struct {
	next   http.RoundTripper
	limits limits
}

func (j *judge) RoundTrip(request *http.Request) (*http.Response, error) {
	known, err := j.limits.admit(request)
	if err != nil {
		return nil, err
	}
	response, err := j.next.RoundTrip(request)
	if err != nil {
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

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, failure.status)
}

const maxErrorBody = 64 << 10

func (j *judge) judgeStatus(request *http.Request, response *http.Response) error {
	defer response.Body.Close()
	var body struct {
		Message string
		Errors  []struct{ Message string }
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

	var cause error
	switch status := response.StatusCode; {
	case isRateLimit(response, body.Message):
		return j.limits.hit(request, response, message)
	case status < http.StatusBadRequest:
		cause = fmt.Errorf("%w: it has moved", reconcile.ErrOutOfReach)
	case status == http.StatusForbidden && strings.Contains(message, "suspended"):
		cause = fmt.Errorf("%w: %s", reconcile.ErrOutOfReach, message)
	case status >= http.StatusInternalServerError, status == http.StatusUnauthorized, status == http.StatusRequestTimeout:
		cause = errors.New("GitHub answered " + message)
	default:
		cause = &reconcile.Refusal{Message: message}
	}
	return &statusError{status: response.StatusCode, cause: cause}
}

// judgeGraphQL reads the errors that come inside a 200. What a query did not
// find is no error: its field is null, and the caller knows what that means.
func (j *judge) judgeGraphQL(request *http.Request, response *http.Response) error {
	defer response.Body.Close()
	var body struct {
		Data   json.RawMessage
		Errors []struct{ Type, Message string }
	}
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return fmt.Errorf("read GitHub's answer: %w", err)
	}
	for _, failure := range body.Errors {
		switch {
		case failure.Type == "NOT_FOUND" && !isWrite(request):
		case strings.HasPrefix(failure.Type, "RATE_LIMIT"), mentionsRateLimit(failure.Message):
			return j.limits.hit(request, response, failure.Message)
		case failure.Type == "INTERNAL", failure.Type == "SERVICE_UNAVAILABLE", strings.HasPrefix(failure.Message, "Something went wrong"):
			return errors.New("GitHub answered " + failure.Message)
		default:
			return &reconcile.Refusal{Message: failure.Message}
		}
	}
	if body.Data == nil {
		return errors.New("GitHub answered with neither data nor errors")
	}
	response.Body = io.NopCloser(bytes.NewReader(slices.Concat([]byte(`{"data":`), body.Data, []byte(`}`))))
	return nil
}
