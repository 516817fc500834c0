package console

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"

	"github.com/drover/drover/app/session"
)

// keyField tells a form that is sent again from a new one that says the same.
const keyField = "once"

// postForm cannot match a user's text, in which templates escape every angle bracket.
var postForm = regexp.MustCompile(`<form [^>]*method="post"[^>]*>`)

// withKeys gives a page's forms a new key. Templates leave that out, so that none
// can forget it, and so that a page which has not changed keeps its ETag.
func withKeys(page []byte) []byte {
	return postForm.ReplaceAll(page, []byte(`$0<input type="hidden" name="`+keyField+`" value="`+rand.Text()+`" data-keep>`))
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
	return c.once(w, v, serve)
}

// once serves a submission the first time that it is sent, and repeats the answer after that.
func (c *Console) once(w http.ResponseWriter, v visit, serve func(http.ResponseWriter, visit) error) error {
	stored, err := c.Sessions.Once(v.Context(), v.submission, func(ctx context.Context) ([]byte, error) {
		v.Request = v.WithContext(ctx)
		first := &recording{Status: http.StatusOK, Headers: http.Header{}}
		if err := serve(first, v); err != nil {
			return nil, err
		}
		return json.Marshal(first)
	})
	if err != nil {
		return err
	}
	var answer recording
	if err := json.Unmarshal(stored, &answer); err != nil {
		return err
	}
	answer.replay(w)
	return nil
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
	maps.Copy(w.Header(), r.Headers)
	w.WriteHeader(r.Status)
	_, _ = w.Write(r.Body)
}
