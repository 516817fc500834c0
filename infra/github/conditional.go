package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
)

type repeatedKey struct{}

// repeated marks the calls that are made again and again. They are made
// conditionally, because a 304 costs no quota.
func repeated(ctx context.Context) context.Context {
	return context.WithValue(ctx, repeatedKey{}, true)
}

// polling marks the calls that are repeated on a timer, and can wait.
func polling(ctx context.Context) context.Context { return repeated(deferrable(ctx)) }

// conditional answers a poll from its last answer when GitHub says that nothing
// has changed. It keeps one answer per page of a path, so a moving cursor does
// not make it grow.
type conditional struct {
	next    http.RoundTripper
	answers sync.Map // page → answer
}

type page struct{ path, number string }

type answer struct {
	query, etag, link string
	body              []byte
}

func (c *conditional) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet || request.Context().Value(repeatedKey{}) == nil {
		return c.next.RoundTrip(request)
	}
	key := page{request.URL.Path, request.URL.Query().Get("page")}
	stored, _ := c.answers.Load(key)
	last, known := stored.(answer)
	if known = known && last.query == request.URL.RawQuery; known {
		request = request.Clone(request.Context())
		request.Header.Set("If-None-Match", last.etag)
	}
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}

	switch etag := response.Header.Get("Etag"); {
	case response.StatusCode == http.StatusNotModified && known:
		response.StatusCode = http.StatusOK
		response.Header.Set("Link", last.link)
	case response.StatusCode == http.StatusOK && etag != "":
		last = answer{query: request.URL.RawQuery, etag: etag, link: response.Header.Get("Link")}
		if last.body, err = io.ReadAll(response.Body); err != nil {
			_ = response.Body.Close()
			return nil, err
		}
		c.answers.Store(key, last)
	default:
		return response, nil
	}
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(last.body))
	return response, nil
}
