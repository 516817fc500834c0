package github

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/due"
)

const (
	// reserveShare is the part of a quota that is kept for what moves work on.
	reserveShare = 10
	// A secondary limit that names no time is waited out for this long, doubled
	// each time that it is hit again.
	secondaryWait, maxSecondaryWait = time.Minute, 16 * time.Minute

	// Chores take half of GitHub's 500 new things an hour, and of its 80 a minute.
	choresPerSecond, choreBurst = 250.0 / 3600, 40
)

type deferrableKey struct{}

// deferrable marks the calls that wait when the quota runs short, so that pull
// requests and merges do not.
func deferrable(ctx context.Context) context.Context {
	return context.WithValue(ctx, deferrableKey{}, true)
}

// limits remembers what GitHub has said about one identity's rate limits, so
// that no call is made which would be refused.
type limits struct {
	now func() time.Time

	mu            sync.Mutex
	rest, graphQL quota
	// A secondary limit on writes leaves reads free, and they can stop a job.
	readsAfter, writesAfter time.Time
	strikes                 int
}

type quota struct {
	limit, remaining int
	reset            time.Time
}

func (l *limits) quotaOf(request *http.Request) *quota {
	if isGraphQL(request) {
		return &l.graphQL
	}
	return &l.rest
}

func (l *limits) admit(request *http.Request) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, quota := l.now(), l.quotaOf(request)
	switch {
	case now.Before(l.readsAfter):
		return postponed(l.readsAfter, "GitHub's secondary rate limit")
	case now.Before(l.writesAfter) && isWrite(request):
		return postponed(l.writesAfter, "GitHub's limit on writes")
	case !now.Before(quota.reset):
		return nil
	case quota.remaining == 0:
		return postponed(quota.reset, "GitHub's rate limit is spent")
	case quota.remaining < quota.limit/reserveShare && request.Context().Value(deferrableKey{}) != nil:
		return postponed(quota.reset, "the rest of GitHub's rate limit is kept for pull requests and merges")
	}
	return nil
}

func (l *limits) observe(request *http.Request, response *http.Response) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if response.StatusCode < http.StatusBadRequest && isWrite(request) {
		l.strikes = 0
	}
	// Enterprise Server has no limits by default, and then sends no headers.
	if remaining, sent := number(response, "X-Ratelimit-Remaining"); sent {
		limit, _ := number(response, "X-Ratelimit-Limit")
		reset, _ := number(response, "X-Ratelimit-Reset")
		*l.quotaOf(request) = quota{limit: limit, remaining: remaining, reset: time.Unix(int64(reset), 0)}
	}
}

// hit records a limit that GitHub has just enforced.
func (l *limits) hit(request *http.Request, response *http.Response, message string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	seconds, told := number(response, "Retry-After")
	if quota := l.quotaOf(request); !told && quota.remaining == 0 && quota.reset.After(l.now()) {
		return postponed(quota.reset, message)
	}
	wait := time.Duration(max(seconds, 1)) * time.Second
	if !told {
		wait = min(secondaryWait<<l.strikes, maxSecondaryWait)
		l.strikes = min(l.strikes+1, 4)
	}
	until := l.now().Add(wait)
	if isWrite(request) {
		l.writesAfter = until
	} else {
		l.readsAfter = until
	}
	return postponed(until, message)
}

func postponed(until time.Time, why string) error {
	return &due.Postponed{Until: until, Cause: errors.New(why)}
}

// isRateLimit tells a limit from a missing permission, which is a 403 as well.
func isRateLimit(response *http.Response, message string) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	return response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0" || mentionsRateLimit(message)
}

func mentionsRateLimit(message string) bool {
	return strings.Contains(strings.ToLower(message), "rate limit")
}

func number(response *http.Response, header string) (int, bool) {
	value, err := strconv.Atoi(response.Header.Get(header))
	return value, err == nil
}

// isWrite looks into a GraphQL request, because all of those are POSTs.
func isWrite(request *http.Request) bool {
	if !isGraphQL(request) {
		return request.Method != http.MethodGet
	}
	const mutation = `{"query":"mutation`
	body, err := request.GetBody()
	if err != nil {
		return true
	}
	start, _ := io.ReadAll(io.LimitReader(body, int64(len(mutation))))
	return string(start) == mutation
}
