package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

const (
	// reserveShare is how GitHub's quota is divided. The last part is kept for what moves work on, so writes to Projects
	// stop there.
	//
	//drover:limit service parts
	reserveShare = 10
	// A secondary limit that names no time is waited out for this long, doubled
	// each time that it is hit again.
	secondaryWait, maxSecondaryWait = time.Minute, 16 * time.Minute

	// Chores take half of GitHub's 500 new things an hour, and of its 80 a minute.
	choreInterval, choreBurst = time.Hour / 250, 40
	// urgentChoreBurst is for chores that go ahead of the others, which wait until its excess is paid off.
	urgentChoreBurst = 72
)

type deferrableKey struct{}

// deferrable marks the calls that wait when the quota runs short, so that pull
// requests and merges do not.
func deferrable(ctx context.Context) context.Context {
	return context.WithValue(ctx, deferrableKey{}, true)
}

// ShareLimits keeps rate limits in a ledger, so that every process heeds what
// one has been told. Call it before the App is used.
func (a *App) ShareLimits(ledger due.Ledger) { a.ledger = ledger }

// ownLedger is that of a process with no store.
type ownLedger struct {
	mu     sync.Mutex
	limits map[forge.InstallationID]due.RateLimits
}

func newOwnLedger() *ownLedger { return &ownLedger{limits: map[forge.InstallationID]due.RateLimits{}} }

func (o *ownLedger) RateLimits(_ context.Context, id forge.InstallationID) (due.RateLimits, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.limits[id], nil
}

func (o *ownLedger) ChangeRateLimits(_ context.Context, id forge.InstallationID, change func(*due.RateLimits)) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	limits := o.limits[id]
	change(&limits)
	o.limits[id] = limits
	return nil
}

// limits heeds what GitHub has said about one identity's rate limits, so that
// no call is made which would be refused.
type limits struct {
	app *App
	// id is 0 for the App itself.
	id forge.InstallationID
}

func quotaOf(known *due.RateLimits, request *http.Request) *due.Quota {
	if isGraphQL(request) {
		return &known.GraphQL
	}
	return &known.REST
}

func (l limits) admit(request *http.Request) (known due.RateLimits, err error) {
	if known, err = l.app.ledger.RateLimits(request.Context(), l.id); err != nil {
		return known, fmt.Errorf("read the rate limits: %w", err)
	}
	switch now, quota := l.app.now(), quotaOf(&known, request); {
	case now.Before(known.ReadsAfter):
		err = postponed(known.ReadsAfter, "GitHub's secondary rate limit")
	case now.Before(known.WritesAfter) && isWrite(request):
		err = postponed(known.WritesAfter, "GitHub's limit on writes")
	case !now.Before(quota.ShortUntil):
	case quota.Spent:
		err = postponed(quota.ShortUntil, "GitHub's rate limit is spent")
	case request.Context().Value(deferrableKey{}) != nil:
		err = postponed(quota.ShortUntil, "the rest of GitHub's rate limit is kept for pull requests and merges")
	}
	return known, err
}

// observe writes to the ledger only when an answer differs from what was known.
func (l limits) observe(request *http.Request, response *http.Response, known due.RateLimits) {
	learn := func(known *due.RateLimits) {
		if response.StatusCode < http.StatusBadRequest && isWrite(request) {
			known.Strikes = 0
		}
		*quotaOf(known, request) = l.quotaIn(response)
	}
	learnt := known
	if learn(&learnt); learnt != known {
		// The call has been made and must not fail now. The next answer says the same.
		_ = l.app.ledger.ChangeRateLimits(request.Context(), l.id, learn)
	}
}

func (l limits) quotaIn(response *http.Response) due.Quota {
	remaining, sent := number(response, "X-Ratelimit-Remaining")
	limit, _ := number(response, "X-Ratelimit-Limit")
	reset, _ := number(response, "X-Ratelimit-Reset")
	// Enterprise Server has no limits by default, and then sends no headers.
	if !sent || remaining >= max(limit/reserveShare, 1) {
		return due.Quota{}
	}
	resetAt := time.Unix(int64(reset), 0).Add(-l.app.Skew()).Round(time.Second)
	return due.Quota{ShortUntil: resetAt.UTC(), Spent: remaining == 0}
}

// hit records a limit that GitHub has just enforced.
func (l limits) hit(request *http.Request, response *http.Response, message string) error {
	now := l.app.now()
	seconds, told := number(response, "Retry-After")
	if quota := l.quotaIn(response); !told && quota.Spent && quota.ShortUntil.After(now) {
		return postponed(quota.ShortUntil, message)
	}
	until := now.Add(time.Duration(max(seconds, 1)) * time.Second)
	err := l.app.ledger.ChangeRateLimits(request.Context(), l.id, func(known *due.RateLimits) {
		if !told {
			until = now.Add(min(secondaryWait<<known.Strikes, maxSecondaryWait))
			known.Strikes = min(known.Strikes+1, 4)
		}
		if isWrite(request) {
			known.WritesAfter = until
		} else {
			known.ReadsAfter = until
		}
	})
	return errors.Join(postponed(until, message), err)
}

// allowChores reports whether this many writes that nobody is waiting for may be
// made now, and if so counts them.
func (a *App) allowChores(ctx context.Context, id forge.InstallationID, count, burst int) (allowed bool, err error) {
	if count == 0 {
		return true, nil
	}
	now := a.now()
	err = a.ledger.ChangeRateLimits(ctx, id, func(known *due.RateLimits) {
		debt := max(known.ChoresUntil.Sub(now), 0) + time.Duration(count)*choreInterval
		allowed = debt <= time.Duration(burst)*choreInterval
		if allowed {
			known.ChoresUntil = now.Add(debt)
		}
	})
	return allowed && err == nil, err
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
