package aws

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// MaxBody is the largest request or answer, and so the largest push. Lambda carries 6 MiB, which must hold the body in
// base64 and the headers.
//
//drover:limit lambda bytes
const MaxBody = 4_500_000

// ServeURL answers the event of a function URL in buffered mode. Nothing is
// streamed: the library's adapter needs a mode that a VPC may rule out.
func ServeURL(ctx context.Context, handler http.Handler, event events.LambdaFunctionURLRequest) events.LambdaFunctionURLResponse {
	w := &answer{header: http.Header{}}
	if request, err := requestOf(ctx, event); err != nil {
		http.Error(w, "malformed request", http.StatusBadRequest)
	} else {
		handler.ServeHTTP(w, request)
	}
	if w.body.Len() > MaxBody {
		w = &answer{header: http.Header{}}
		http.Error(w, "the answer is over the 4.5 MB that Lambda can carry; ask for less", http.StatusInternalServerError)
	}
	return w.event()
}

func requestOf(ctx context.Context, event events.LambdaFunctionURLRequest) (_ *http.Request, err error) {
	body := []byte(event.Body)
	if event.IsBase64Encoded {
		if body, err = base64.StdEncoding.DecodeString(event.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, event.RequestContext.HTTP.Method, "/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if request.URL, err = url.ParseRequestURI(event.RawPath); err != nil {
		return nil, fmt.Errorf("read the path: %w", err)
	}
	request.URL.RawQuery = event.RawQueryString
	// Unlike a header, the domain name is not the caller's to choose.
	request.Host, request.RequestURI = event.RequestContext.DomainName, request.URL.RequestURI()
	request.RemoteAddr = net.JoinHostPort(event.RequestContext.HTTP.SourceIP, "0")
	for name, value := range event.Headers {
		request.Header.Set(name, value)
	}
	if len(event.Cookies) > 0 {
		request.Header.Set("Cookie", strings.Join(event.Cookies, "; "))
	}
	return request, nil
}

// answer is an http.ResponseWriter that keeps what it is given.
type answer struct {
	status int
	header http.Header
	body   bytes.Buffer
}

func (a *answer) Header() http.Header { return a.header }

func (a *answer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }

func (a *answer) Write(p []byte) (int, error) {
	a.WriteHeader(http.StatusOK)
	return a.body.Write(p)
}

func (a *answer) event() events.LambdaFunctionURLResponse {
	response := events.LambdaFunctionURLResponse{
		StatusCode: cmp.Or(a.status, http.StatusOK),
		Headers:    map[string]string{"Content-Type": http.DetectContentType(a.body.Bytes())},
		Body:       base64.StdEncoding.EncodeToString(a.body.Bytes()), IsBase64Encoded: true,
	}
	for name, values := range a.header {
		if name == "Set-Cookie" {
			response.Cookies = values
		} else {
			response.Headers[name] = strings.Join(values, ", ")
		}
	}
	return response
}
