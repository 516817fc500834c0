// Package drover calls a Drover: over its API for the CLI, and over A2A for a remote.
package drover

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// Client calls one Drover with one token.
type Client struct{ URL, Token string }

// maxAnswer keeps a remote from filling the memory.
const maxAnswer = 64 << 20

// Call runs an operation. What the service refuses comes back as a query.Error.
func Call[In, Out any](ctx context.Context, c Client, op catalog.Operation[In, Out], in In) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	path := op.Path
	if card, isCard := any(in).(query.CardQuery); isCard && op.ReadOnly() {
		path, err = cardPath(card.Card)
		input = nil
	}
	if err != nil {
		return out, err
	}
	response, err := c.send(ctx, op.Method, path, input)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&out); err != nil {
		return out, fmt.Errorf("%s does not answer as Drover does: %w", c.URL, err)
	}
	return out, nil
}

func cardPath(card portfolio.Name) (string, error) {
	ref, err := card.Parse()
	if err != nil {
		return "", query.Invalid.Errorf("%v", err)
	}
	return "/cards/" + ref.Path(), nil
}

// Authorized adds the token to every request. It follows no redirect, which
// could take the token elsewhere.
func (c Client) Authorized() *http.Client {
	return &http.Client{Transport: authorizer(c.Token), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

type authorizer string

func (token authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

// Address is the URL of one of the service's paths.
func (c Client) Address(path string) string { return strings.TrimRight(c.URL, "/") + path }

// send returns only a response of success.
func (c Client) send(ctx context.Context, method, path string, input json.RawMessage) (*http.Response, error) {
	if method != http.MethodPost {
		path, input = path+asQuery(input), nil
	}
	request, err := http.NewRequestWithContext(ctx, method, c.Address(catalog.Prefix+path), bytes.NewReader(input))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.Authorized().Do(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	return nil, c.problemOf(response)
}

// asQuery relies on an input's query tags being its JSON names.
func asQuery(input json.RawMessage) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || len(fields) == 0 {
		return ""
	}
	values := url.Values{}
	for name, value := range fields {
		text := string(value)
		_ = json.Unmarshal(value, &text) // What is no string stays as it is written.
		values.Set(name, text)
	}
	return "?" + values.Encode()
}

var faults = map[int]query.Fault{http.StatusUnprocessableEntity: query.Invalid, http.StatusNotFound: query.NotFound, http.StatusConflict: query.Conflict}

// statusError is an answer that is neither a success nor the input's fault.
type statusError struct {
	status  int
	message string
}

func (e *statusError) Error() string { return e.message }

func (c Client) problemOf(response *http.Response) error {
	var problem struct {
		Detail string
		Path   []portfolio.Name
		Errors []struct{ Location, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&problem) // Without one, the status says enough.
	for _, cause := range problem.Errors {
		problem.Detail += fmt.Sprintf("; %s: %s", cause.Location, cause.Message)
	}
	if fault, isFault := faults[response.StatusCode]; isFault && problem.Detail != "" {
		return &query.Error{Fault: fault, Message: problem.Detail, Path: problem.Path}
	}
	return &statusError{response.StatusCode, cmp.Or(problem.Detail, fmt.Sprintf("%s answers %s; is that the address of a Drover?", c.URL, response.Status))}
}
