// Package browser is what setup and the console must agree on: the service's
// address as a browser knows it, and its cookies.
package browser

import (
	"net/http"
	"strings"
	"time"

	"github.com/drover/drover/app/session"
)

const (
	// SessionCookie holds the secret of whoever is signed in.
	SessionCookie = "drover_session"
	// SetupCookie carries the secret of setup's link past GitHub, whose settings must not hold it.
	SetupCookie = "drover_setup"
	// StartPath is the console's checklist, where setup ends.
	StartPath = "/start"
)

// Site is the service's public address, or empty for a service that is wherever a request says.
type Site string

// Base is the service's address, which through a forwarded port only the browser knows.
func (s Site) Base(r *http.Request) string {
	switch {
	case s != "":
		return string(s)
	case r.TLS != nil, r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// cookie is Lax, so that a link from GitHub arrives signed in. Over HTTPS, its
// prefix keeps other subdomains from planting one.
func (s Site) cookie(r *http.Request, name string) *http.Cookie {
	secure := strings.HasPrefix(s.Base(r), "https:")
	if secure {
		name = "__Host-" + name
	}
	return &http.Cookie{Name: name, Path: "/", Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

// SetCookie takes the zero time for one that lasts until the browser is closed.
func (s Site) SetCookie(w http.ResponseWriter, r *http.Request, name, value string, expires time.Time) {
	cookie := s.cookie(r, name)
	cookie.Value = value
	cookie.Expires = expires
	http.SetCookie(w, cookie)
}

// DropCookie has the browser forget one.
func (s Site) DropCookie(w http.ResponseWriter, r *http.Request, name string) {
	s.SetCookie(w, r, name, "", time.Unix(0, 0))
}

// Cookie is empty if the browser has not sent it.
func (s Site) Cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.cookie(r, name).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// CookiesLike names those that the browser has sent with a prefix, oldest first.
func (s Site) CookiesLike(r *http.Request, prefix string) (names []string) {
	for _, cookie := range r.Cookies() {
		if rest, found := strings.CutPrefix(cookie.Name, s.cookie(r, prefix).Name); found {
			names = append(names, prefix+rest)
		}
	}
	return names
}

// Admit signs a browser in, and sends it on to a path.
func (s Site) Admit(w http.ResponseWriter, r *http.Request, ticket session.Ticket, path string) {
	s.SetCookie(w, r, SessionCookie, ticket.Secret, ticket.ExpiresAt)
	http.Redirect(w, r, path, http.StatusSeeOther)
}
