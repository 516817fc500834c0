package gateway

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/secret"
)

var (
	// keyHeaders are where providers take a key. One that the agent brought along would
	// send the repository to someone else's account.
	keyHeaders = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key"}
	// credentialName also covers the headers of rarer providers.
	credentialName = regexp.MustCompile(`(?i)auth|key|token|secret`)
)

// exchange is one request and its answer.
type exchange struct {
	*Route
	prefix string
	// learned is all the runner's secrets, and sent those that this request carries.
	learned *secret.Set
	sent    secret.Set
}

func (e *exchange) serve(w http.ResponseWriter, r *http.Request) {
	r = r.Clone(r.Context())
	if err := e.addCredentials(r); err != nil {
		refuse(w, http.StatusUnauthorized, "the runner could not get the key: "+err.Error())
		return
	}
	proxy := httputil.ReverseProxy{
		Rewrite: e.address, Transport: e.Transport, ModifyResponse: e.vet, FlushInterval: -1,
		ErrorLog: log.New(io.Discard, "", 0), // An answer that breaks off is the agent's to report.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, e.sent.Redact(fmt.Sprintf("the runner cannot connect to %s: %v", e.Upstream.Host, err)))
		},
	}
	// An upstream may begin its answer before the last of the request has been read.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/2 always is.
	proxy.ServeHTTP(w, r)
	// In full duplex, net/http panics if it has to finish an unread body itself.
	_ = r.Body.Close()
}

func (e *exchange) addCredentials(r *http.Request) error {
	for name := range r.Header {
		if !credentialName.MatchString(name) {
			continue
		}
		value, err := e.withKey(r.Context(), r.Header.Get(name))
		switch {
		case err != nil:
			return err
		case value != "":
			r.Header.Set(name, value)
		case slices.Contains(keyHeaders, name):
			r.Header.Del(name)
		}
	}
	for name, values := range e.Header {
		r.Header[name] = values
		e.noteCredential(name, values[0])
	}
	if user := e.Upstream.User; user != nil && r.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.SetBasicAuth(user.Username(), password)
		e.noteCredential("Authorization", r.Header.Get("Authorization"))
	}
	query := r.URL.Query()
	query.Del("key") // Google takes one here too.
	maps.Copy(query, e.Upstream.Query())
	for name, values := range e.Upstream.Query() {
		e.noteCredential(name, values[0])
	}
	r.URL.RawQuery = query.Encode()
	return nil
}

// withKey returns a header's value with the key in place of its placeholder, or
// nothing if it has none.
func (e *exchange) withKey(ctx context.Context, value string) (string, error) {
	placeholder := withoutScheme(value)
	key := e.Keys[placeholder]
	if key == nil {
		return "", nil
	}
	text, err := key.Value(ctx)
	e.noteSecret(text)
	return strings.TrimSuffix(value, placeholder) + text, err
}

// withoutScheme drops a word such as "Bearer".
func withoutScheme(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }

func (e *exchange) noteCredential(name, value string) {
	if credentialName.MatchString(name) {
		e.noteSecret(withoutScheme(value))
	}
}

func (e *exchange) noteSecret(text string) {
	e.sent.Add(text)
	e.learned.Add(text)
}

func (e *exchange) address(r *httputil.ProxyRequest) {
	r.Out.Host = ""
	r.Out.URL = &url.URL{
		Scheme: e.Upstream.Scheme, Host: e.Upstream.Host, Path: strings.TrimPrefix(r.In.URL.Path, e.prefix), RawQuery: r.In.URL.RawQuery,
	}
	// The transport then unpacks the answer, which must be plain to be masked.
	r.Out.Header.Del("Accept-Encoding")
	r.Out.Header.Del("Range")
}

// vet masks the key in an answer, since some servers quote one that they refuse.
func (e *exchange) vet(answer *http.Response) error {
	if answer.StatusCode == http.StatusUnauthorized {
		for _, key := range e.Keys {
			key.Refused()
		}
	}
	if err := e.vetRedirect(answer); err != nil {
		return err
	}
	for _, values := range answer.Header {
		for i, value := range values {
			values[i] = e.sent.Redact(value)
		}
	}
	answer.Header.Del("Content-Length")
	answer.ContentLength = -1
	answer.Body = newMaskedBody(answer.Body, &e.sent)
	return nil
}

// vetRedirect leads the agent back through the gateway, which checks the new path
// like any other. The gateway itself follows no redirect.
func (e *exchange) vetRedirect(answer *http.Response) error {
	target, err := answer.Location()
	if answer.StatusCode/100 != 3 || err != nil {
		return nil //nolint:nilerr // Without a location there is nowhere to go.
	}
	if target.Scheme != e.Upstream.Scheme || target.Host != e.Upstream.Host {
		return fmt.Errorf("it redirects to %s://%s, where the key is not sent; if that is right, make it the base URL", target.Scheme, target.Host)
	}
	answer.Header.Set("Location", e.prefix+target.RequestURI())
	return nil
}
