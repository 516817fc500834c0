package console

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"regexp"

	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
)

const (
	// keyField tells a form that is sent again from a new one that says the same.
	keyField = "once"
	// answeredCookie changes whenever the browser gets the answer to a form.
	answeredCookie = "drover_answered"
)

// postForm cannot match a user's text, in which templates escape every angle bracket.
var postForm = regexp.MustCompile(`<form [^>]*method="post"[^>]*>`)

// withKey gives a page's forms their key, which no other page has. Templates leave that out, so that none can forget it.
func withKey(page []byte, key string) []byte {
	return postForm.ReplaceAll(page, []byte(`$0<input type="hidden" name="`+keyField+`" value="`+key+`" data-keep>`))
}

// formOf is all that a parsed form says, with its key. One that has no key is new.
func formOf(r *http.Request) string {
	if r.Form.Get(keyField) == "" {
		return rand.Text()
	}
	return address(r.URL.EscapedPath(), r.Form)
}

// submit serves the form of someone who is signed in.
func (c *Console) submit(w http.ResponseWriter, v visit, serve func(http.ResponseWriter, visit) error) error {
	v.submission = session.NewSubmission(c.sessionSecret(v.Request), formOf(v.Request), v.ExpiresAt)
	answer, err := c.once(v, c.unlessAnswerWasLost(serve))
	// After any other error, nobody knows whether the action was done.
	if _, isRefusal := errors.AsType[*query.Error](err); err == nil || isRefusal {
		c.site().SetCookie(w, v.Request, answeredCookie, rand.Text(), v.ExpiresAt)
	}
	if err != nil {
		return err
	}
	answer.replay(w)
	return nil
}

// unlessAnswerWasLost is for someone who loses an answer, goes back and sends the same form
// from a fresh page. That has a new key, but it is a repeat while the browser has had no answer since.
func (c *Console) unlessAnswerWasLost(serve func(http.ResponseWriter, visit) error) func(http.ResponseWriter, visit) error {
	return func(w http.ResponseWriter, v visit) error {
		// The script stays on its page, and sends the same key again.
		if fromScript(v.Request) || v.Form.Get(keyField) == "" {
			return serve(w, v)
		}
		form := maps.Clone(v.Form)
		form.Del(keyField)
		form.Set(answeredCookie, c.site().Cookie(v.Request, answeredCookie))
		v.submission = session.NewSubmission(c.sessionSecret(v.Request), address(v.URL.EscapedPath(), form), v.ExpiresAt)
		answer, err := c.once(v, serve)
		if err != nil {
			return err
		}
		answer.replay(w)
		return nil
	}
}

// once serves a submission the first time that it is sent, and gives the same answer after that.
func (c *Console) once(v visit, serve func(http.ResponseWriter, visit) error) (*recording, error) {
	stored, err := c.Sessions.Once(v.Context(), v.submission, func(ctx context.Context) ([]byte, error) {
		v.Request = v.WithContext(ctx)
		first := &recording{Status: http.StatusOK, Headers: http.Header{}}
		if err := serve(first, v); err != nil {
			return nil, err
		}
		return json.Marshal(first)
	})
	if err != nil {
		return nil, err
	}
	answer := &recording{}
	return answer, json.Unmarshal(stored, answer)
}

// recording is an http.ResponseWriter that keeps the response. It is stored as JSON.
type recording struct {
	Status  int         `json:"status"`
	Headers http.Header `json:"headers"`
	Body    []byte      `json:"body"`
}

func (r *recording) Header() http.Header { return r.Headers }

func (r *recording) WriteHeader(status int) { r.Status = status }

func (r *recording) Write(part []byte) (int, error) {
	r.Body = append(r.Body, part...)
	return len(part), nil
}

func (r *recording) replay(w http.ResponseWriter) {
	for name, values := range r.Headers {
		for _, value := range values {
			w.Header().Add(name, value)
		}
	}
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body)
}
