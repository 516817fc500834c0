package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/drover/drover/app/session"
)

const (
	signInPath = "/signin"
	gitHubPath = "/signin/github"

	sessionCookie = "drover_session"
	// attemptCookie holds a sign-in while the person is on GitHub.
	attemptCookie = "drover_signin"
	attemptLife   = 10 * time.Minute
)

// cookie is Lax, so that a link from GitHub arrives signed in. Over HTTPS, its
// prefix keeps other subdomains from planting one.
func (c *Console) cookie(r *http.Request, name string) *http.Cookie {
	secure := strings.HasPrefix(c.base(r), "https:")
	if secure {
		name = "__Host-" + name
	}
	return &http.Cookie{Name: name, Path: "/", Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func (c *Console) setCookie(w http.ResponseWriter, r *http.Request, name, value string, expires time.Time) {
	cookie := c.cookie(r, name)
	cookie.Value, cookie.Expires = value, expires
	http.SetCookie(w, cookie)
}

func (c *Console) dropCookie(w http.ResponseWriter, r *http.Request, name string) {
	c.setCookie(w, r, name, "", time.Unix(0, 0))
}

func (c *Console) readCookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(c.cookie(r, name).Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

type signInPage struct {
	// GitHub starts a sign-in, if the service can do one.
	GitHub string
	// Link is where the operator confirms a one-time link, if the page was opened by one.
	Link    string
	Problem string
}

func (c *Console) offerSignIn(w http.ResponseWriter, r *http.Request) {
	c.showSignIn(w, r, http.StatusOK, "")
}

func (c *Console) showSignIn(w http.ResponseWriter, r *http.Request, status int, problem string) {
	page := signInPage{Problem: problem}
	if c.Sessions.GitHub != nil {
		// The attempt's cookie must be set on the host that GitHub sends people back to.
		page.GitHub = c.PublicURL + address(gitHubPath, url.Values{"next": r.URL.Query()["next"]})
	}
	render(c, w, r, status, "signin", frame[signInPage]{Page: page})
}

func (c *Console) beginSignIn(w http.ResponseWriter, r *http.Request) {
	if c.Sessions.GitHub == nil {
		c.offerSignIn(w, r)
		return
	}
	attempt, onGitHub := c.Sessions.Begin(c.base(r))
	kept := url.Values{"state": {attempt.State}, "verifier": {attempt.Verifier}, "next": {r.FormValue("next")}}
	c.setCookie(w, r, attemptCookie, kept.Encode(), c.Now().Add(attemptLife))
	http.Redirect(w, r, onGitHub, http.StatusSeeOther)
}

func (c *Console) finishSignIn(w http.ResponseWriter, r *http.Request) {
	kept, _ := url.ParseQuery(c.readCookie(r, attemptCookie)) // What is damaged has no state.
	c.dropCookie(w, r, attemptCookie)
	if c.Sessions.GitHub == nil || r.FormValue("code") == "" {
		c.showSignIn(w, r, http.StatusForbidden, "The sign-in was not completed on GitHub.")
		return
	}
	attempt := session.Attempt{State: kept.Get("state"), Verifier: kept.Get("verifier"), Base: c.base(r)}
	switch ticket, err := c.Sessions.Finish(r.Context(), attempt, r.FormValue("state"), r.FormValue("code")); {
	case errors.Is(err, session.ErrWrongState), errors.Is(err, session.ErrRefused), errors.Is(err, session.ErrNoAccess):
		c.showSignIn(w, r, http.StatusForbidden, sentence(err.Error()))
	case err != nil:
		c.refuse(w, r, err)
	default:
		c.admit(w, r, ticket, kept.Get("next"))
	}
}

// offerLink spends nothing, because chat programs and mail scanners fetch every link that they see.
func (c *Console) offerLink(w http.ResponseWriter, r *http.Request) {
	secret := r.FormValue(session.LinkParameter)
	if err := c.Sessions.CheckLink(r.Context(), secret); err != nil {
		c.refuseLink(w, r, err)
		return
	}
	page := signInPage{Link: address(session.LinkPath, url.Values{session.LinkParameter: {secret}})}
	render(c, w, r, http.StatusOK, "signin", frame[signInPage]{Page: page})
}

// useLink signs in again only the page that has used the link, if its answer was lost.
func (c *Console) useLink(w http.ResponseWriter, r *http.Request) {
	secret := r.FormValue(session.LinkParameter)
	submission := session.NewSubmission(secret, formOf(r), c.Now().Add(attemptLife))
	err := c.once(w, visit{Request: r, submission: submission}, func(w http.ResponseWriter, v visit) error {
		ticket, err := c.Sessions.UseLink(v.Context(), secret)
		if err == nil {
			c.admit(w, r, ticket, "/")
		}
		return err
	})
	if err != nil {
		c.refuseLink(w, r, err)
	}
}

func (c *Console) refuseLink(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case !errors.Is(err, session.ErrSignedOut):
		c.refuse(w, r, err)
	case c.isOperator(r):
		http.Redirect(w, r, "/", http.StatusSeeOther)
	default:
		c.showSignIn(w, r, http.StatusGone, "This link has been used, or has expired.")
	}
}

func (c *Console) isOperator(r *http.Request) bool {
	found, err := c.Sessions.Resume(r.Context(), c.readCookie(r, sessionCookie))
	return err == nil && found.Kind == session.Operator
}

func (c *Console) admit(w http.ResponseWriter, r *http.Request, ticket session.Ticket, next string) {
	c.setCookie(w, r, sessionCookie, ticket.Secret, ticket.ExpiresAt)
	http.Redirect(w, r, ownPath(next), http.StatusSeeOther)
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	if err := c.Sessions.SignOut(r.Context(), c.readCookie(r, sessionCookie)); err != nil {
		c.refuse(w, r, err)
		return
	}
	c.dropCookie(w, r, sessionCookie)
	http.Redirect(w, r, signInPath, http.StatusSeeOther)
}
