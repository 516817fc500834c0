package console

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
)

const (
	// keyField tells a form that is sent again from a new one that says the same.
	keyField = "once"
	// answeredCookie changes whenever the browser gets the answer to a form.
	answeredCookie = "drover_answered"
	// receiptParameter is in the address of a page that answers a form.
	receiptParameter = "receipt"

	// answerPageLife is how long the page with a new secret can be loaded again. After that, its address shows the form.
	//
	//drover:limit console
	answerPageLife = 15 * time.Minute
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

// submissionOf joins a name with the session's secret, so that only this browser can get the answer.
func (c *Console) submissionOf(v visit, name string) session.Submission {
	return session.NewSubmission(c.sessionSecret(v.Request), name, v.ExpiresAt)
}

// submit serves the form of someone who is signed in.
func (c *Console) submit(w http.ResponseWriter, v visit, serve func(http.ResponseWriter, visit) error) error {
	receipt, err := c.receiptFor(v)
	if err != nil {
		return err
	}
	v.submission = c.submissionOf(v, receipt)
	answer, err := c.once(v, serve)
	// After any other error, nobody knows whether the action was done.
	if _, isRefusal := errors.AsType[*query.Error](err); err == nil || isRefusal {
		c.site().SetCookie(w, v.Request, answeredCookie, rand.Text(), v.ExpiresAt)
	}
	if err != nil {
		return err
	}
	if answer.Status != http.StatusOK || fromScript(v.Request) {
		answer.replay(w)
		return nil
	}
	// A page gets an address, because Back and Forward do not send a form again.
	http.Redirect(w, v.Request, address(v.URL.EscapedPath(), url.Values{receiptParameter: {receipt}}), http.StatusSeeOther)
	return nil
}

// receiptFor names the action that a form asks for. Every repeat gets the same name.
func (c *Console) receiptFor(v visit) (string, error) {
	sent := c.submissionOf(v, formOf(v.Request))
	// The script stays on its page, and sends the same key again.
	if fromScript(v.Request) || v.Form.Get(keyField) == "" {
		return sent.Key, nil
	}
	// Someone who loses an answer may go back, and send the same form from a fresh page.
	// That has a new key, but it is a repeat while the browser has had no answer since.
	form := maps.Clone(v.Form)
	form.Del(keyField)
	form.Set(answeredCookie, c.site().Cookie(v.Request, answeredCookie))
	// The name is stored before the action runs, since the cookie may have changed by the time of a reload.
	receipt, err := c.Sessions.Once(v.Context(), sent, func(context.Context) ([]byte, error) {
		return []byte(c.submissionOf(v, address(v.URL.EscapedPath(), form)).Key), nil
	})
	return string(receipt), err
}

var errNotAnswered = errors.New("no form has this receipt")

// answeredPage is the page to which submit has sent a browser. It is nil if the address names none, or one that is too old.
func (c *Console) answeredPage(v visit) (*recording, error) {
	receipt := v.URL.Query().Get(receiptParameter)
	if receipt == "" {
		return nil, nil
	}
	v.submission = c.submissionOf(v, receipt)
	answer, err := c.once(v, func(http.ResponseWriter, visit) error { return errNotAnswered })
	if errors.Is(err, errNotAnswered) || err == nil && c.Now().Sub(answer.At) > answerPageLife {
		return nil, nil
	}
	return answer, err
}

// once serves a submission the first time that it is sent, and gives the same answer after that.
func (c *Console) once(v visit, serve func(http.ResponseWriter, visit) error) (*recording, error) {
	stored, err := c.Sessions.Once(v.Context(), v.submission, func(ctx context.Context) ([]byte, error) {
		v.Request = v.WithContext(ctx)
		first := &recording{Status: http.StatusOK, Headers: http.Header{}, At: c.Now()}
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
	At      time.Time   `json:"at"`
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
