// Package service is the runner's side of the protocol in app/job.
package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/drover/drover/app/job"
)

const (
	// longPoll is short enough for the idle timeouts of common proxies.
	longPoll = 25 * time.Second
	// callTimeout notices a connection that has died without a word.
	callTimeout = longPoll + 15*time.Second
	// minInterval keeps a service that answers at once from being flooded.
	minInterval = 100 * time.Millisecond
	maxAnswer   = 8 << 20
)

// Client calls one service. Unless a method says otherwise, it keeps trying
// until the service gives a final answer or ctx ends.
type Client struct {
	server, token string
	http          *http.Client
	log           *slog.Logger
	down          atomic.Bool
}

// New returns a client of the service at server.
func New(server, token string, log *slog.Logger) (*Client, error) {
	server, token = strings.TrimRight(strings.TrimSpace(server), "/"), strings.TrimSpace(token)
	if u, err := url.Parse(server); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("--server must be the service's URL, such as https://drover.example.com, not %q", server)
	}
	if token == "" || strings.ContainsAny(token, " \t\r\n") {
		return nil, errors.New("--token must be one token, as `drover token create` prints it")
	}
	return &Client{server: server, token: token, log: log, http: &http.Client{
		// A redirect would turn the POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// refusalError is an answer that no retry will change.
type refusalError struct {
	Status int
	Detail string
}

func (r *refusalError) Error() string {
	if r.Status == http.StatusUnauthorized {
		return fmt.Sprintf("the service refused the runner's token (%s): make a new one with `drover token create`", r.Detail)
	}
	return "the service refused: " + r.Detail
}

// Hello asks once what the runner's token is good for.
func (c *Client) Hello(ctx context.Context) (welcome job.Welcome, err error) {
	err = c.post(ctx, job.HelloPath, nil, &welcome)
	return welcome, err
}

// Claim waits for a job. It calls holding before every request.
func (c *Client) Claim(ctx context.Context, self job.Runner, busy bool, holding func() []job.Attempt) (job.Assignment, error) {
	for {
		began := time.Now()
		var offer job.Offer
		if err := c.insist(ctx, func() error {
			return c.post(ctx, job.ClaimPath, job.Claim{Runner: self, Protocol: job.Protocol, Holding: holding(), Busy: busy, Wait: job.InSeconds(longPoll)}, &offer)
		}); err != nil {
			return job.Assignment{}, err
		}
		if offer.Assignment != nil {
			return *offer.Assignment, nil
		}
		if err := pace(ctx, began, offer.Pause); err != nil {
			return job.Assignment{}, err
		}
	}
}

// Owns renews a lease once, and reports whether the attempt is still its job's newest.
func (c *Client) Owns(ctx context.Context, a job.Attempt) (bool, error) {
	_, err := c.renew(ctx, a, job.Renew{})
	if refusal, ok := errors.AsType[*refusalError](err); ok && refusal.Status != http.StatusUnauthorized {
		return false, nil
	}
	return err == nil, err
}

func (c *Client) renew(ctx context.Context, a job.Attempt, renew job.Renew) (renewal job.Renewal, err error) {
	err = c.insist(ctx, func() error {
		return c.post(ctx, a.Path()+job.RenewPath, renew, &renewal)
	})
	return renewal, err
}

// Settle tries once to tell what an attempt has used that delivers no result.
func (c *Client) Settle(ctx context.Context, a job.Attempt, used job.Usage) error {
	return c.post(ctx, a.Path()+job.RenewPath, job.Renew{Usage: used, Final: true}, nil)
}

// Report delivers an attempt's result.
func (c *Client) Report(ctx context.Context, a job.Attempt, result job.Result) error {
	return c.insist(ctx, func() error { return c.post(ctx, a.Path()+job.ResultPath, result, nil) })
}

// Transcribe delivers a part of an attempt's transcript.
func (c *Client) Transcribe(ctx context.Context, a job.Attempt, part job.Transcript) error {
	return c.insist(ctx, func() error { return c.post(ctx, a.Path()+job.TranscriptPath, part, nil) })
}

// Rescue tells the card what became of an attempt's unpublished work.
func (c *Client) Rescue(ctx context.Context, a job.Attempt, rescue job.Rescue) error {
	return c.insist(ctx, func() error { return c.post(ctx, a.Path()+job.RescuePath, rescue, nil) })
}

// Credential asks once for a credential that reads the attempt's repository.
func (c *Client) Credential(ctx context.Context, a job.Attempt) (credential job.Credential, err error) {
	err = c.post(ctx, a.Path()+job.CredentialPath, nil, &credential)
	return credential, err
}

// Relay returns the git remote that an attempt pushes to, and its bearer token.
func (c *Client) Relay(a job.Attempt) (remote, token string) {
	return c.server + a.Path() + job.GitPath, c.token
}

func (c *Client) post(ctx context.Context, path string, message, answer any) (err error) {
	var body []byte
	if message != nil {
		if body, err = json.Marshal(message); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	decoder := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	if response.StatusCode/100 == 2 {
		if answer == nil {
			return nil
		}
		if err := decoder.Decode(answer); err != nil {
			return fmt.Errorf("%s did not answer as Drover does: %w", request.URL.Redacted(), err)
		}
		return nil
	}
	var problem job.Problem
	_ = decoder.Decode(&problem) // a proxy's error page is no Problem
	detail := cmp.Or(problem.Detail, response.Status)
	if refuses(response.StatusCode, path) {
		return &refusalError{Status: response.StatusCode, Detail: detail}
	}
	return fmt.Errorf("%s answered: %s", request.URL.Redacted(), detail)
}

func refuses(status int, path string) bool {
	switch status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusConflict, http.StatusRequestEntityTooLarge:
		return true
	case http.StatusNotFound: // A job can do without these. For the others it is a proxy's way to say "down".
		return strings.HasSuffix(path, job.TranscriptPath) || strings.HasSuffix(path, job.RescuePath)
	}
	return false
}
