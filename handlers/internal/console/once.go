package console

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"

	"github.com/drover/drover/app/access"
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

// withKey gives a page's forms their key. Templates leave that out, so that none can forget it.
func withKey(page []byte, key string) []byte {
	return postForm.ReplaceAll(page, []byte(`$0<input type="hidden" name="`+keyField+`" value="`+key+`" data-keep>`))
}

// keyFor stays the same until the browser gets an answer. So someone who loses one,
// goes back and sends the same form from a fresh page still sends a repeat.
func (c *Console) keyFor(r *http.Request, v viewer) string {
	// Without a session, only the key keeps a stranger from getting the answer again.
	if v.Kind == "" || r.Method == http.MethodPost {
		return rand.Text()
	}
	return string(access.HashOf(c.site().Cookie(r, answeredCookie)))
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
	answer, err := c.once(v, serve)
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
