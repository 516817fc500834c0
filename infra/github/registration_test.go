package github

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// slowConversion answers with a key after this long.
type slowConversion time.Duration

func (s slowConversion) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case <-request.Context().Done():
		return nil, request.Context().Err()
	case <-time.After(time.Duration(s)):
		return &http.Response{StatusCode: http.StatusCreated, Request: request, Body: io.NopCloser(strings.NewReader(`{"pem": "the key"}`))}, nil
	}
}

func TestANewAppsKeyIsWaitedFor(t *testing.T) {
	network := http.DefaultTransport
	t.Cleanup(func() { http.DefaultTransport = network })
	http.DefaultTransport = slowConversion(4 * requestTimeout)
	synctest.Test(t, func(t *testing.T) {
		made, err := Registrar{URLs: URLs{API: "http://127.0.0.1"}}.Convert(t.Context(), "code")
		if made.PrivateKey != "the key" {
			t.Errorf("got no key: %v", err)
		}
	})
}
