package github

import (
	"net/http"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/golang-jwt/jwt/v4"
)

// clock learns from the Date of GitHub's answers how far its clock is from the service's.
type clock struct {
	mu   sync.Mutex
	skew time.Duration
}

// Skew is how far GitHub's clock is ahead of the service's. It is zero until an
// answer rules that out, and then right to about a second.
func (a *App) Skew() time.Duration {
	a.clock.mu.Lock()
	defer a.clock.mu.Unlock()
	return a.clock.skew
}

// learn moves the skew no further than it must. GitHub read its clock between
// the two times, and dropped the part of a second.
func (c *clock) learn(sent, received, date time.Time) {
	least := date.Sub(received)
	most := date.Add(time.Second).Sub(sent)
	c.mu.Lock()
	defer c.mu.Unlock()
	if least <= 0 && most >= 0 && c.skew.Abs() > clockSet {
		c.skew = 0 // The service's clock has been put right.
	}
	c.skew = min(max(c.skew, least), most)
}

// clockSet is a change of skew that neither rounding nor a slow answer explains.
const clockSet = time.Minute

// dated shows the clock every answer.
type dated struct {
	next http.RoundTripper
	app  *App
}

func (d dated) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := d.app.now()
	response, err := d.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		d.app.clock.learn(sent, d.app.now(), date)
	}
	return response, nil
}

// datedSigner dates the App's JSON web tokens by GitHub's clock, which refuses
// one that is a minute or two off.
type datedSigner struct {
	next ghinstallation.Signer
	app  *App
}

func (s datedSigner) Sign(claims jwt.Claims) (string, error) {
	registered := *claims.(*jwt.RegisteredClaims)
	now := s.app.now().Add(s.app.Skew()).Truncate(time.Second)
	registered.IssuedAt = jwt.NewNumericDate(now.Add(-time.Minute))
	registered.ExpiresAt = jwt.NewNumericDate(now.Add(5 * time.Minute))
	return s.next.Sign(&registered)
}

// resigning sends a request of the App's once more if the refusal itself has shown
// that its token was dated wrongly.
type resigning struct {
	next http.RoundTripper
	app  *App
}

func (r resigning) RoundTrip(request *http.Request) (*http.Response, error) {
	before := r.app.Skew()
	response, err := r.next.RoundTrip(request.Clone(request.Context()))
	if err != nil || response.StatusCode != http.StatusUnauthorized || (r.app.Skew()-before).Abs() < clockSet/2 {
		return response, err
	}
	_ = response.Body.Close()
	again := request.Clone(request.Context())
	if request.GetBody != nil {
		if again.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return r.next.RoundTrip(again)
}
