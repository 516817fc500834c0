package console

import (
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/handlers/internal/browser"
)

const (
	signInPath = "/signin"
	gitHubPath = "/signin/github"

	// attemptCookie starts the name of a cookie that holds a sign-in while the person
	// is on GitHub. Each has its own, since several tabs may sign in at once.
	attemptCookie = "drover_signin_"
	attemptLife   = 10 * time.Minute
	maxAttempts   = 10
)

func (c *Console) site() browser.Site { return browser.Site(c.PublicURL) }

func (c *Console) sessionSecret(r *http.Request) string {
	return c.site().Cookie(r, browser.SessionCookie)
}

func (c *Console) sessionOf(r *http.Request) (session.Session, error) {
	return c.Sessions.Resume(r.Context(), c.sessionSecret(r))
}

type signInPage struct {
	// GitHub starts a sign-in, if the service can do one.
	GitHub string
	// Link is where the operator confirms a one-time link, if the page was opened by one.
	Link    string
	Problem string
	// Twin is this page under the machine's other name, if it may have been set up under that.
	Twin link
}

func (c *Console) offerSignIn(w http.ResponseWriter, r *http.Request) {
	c.showSignIn(w, r, http.StatusOK, "", r.URL.Query()["next"]...)
}

func (c *Console) showSignIn(w http.ResponseWriter, r *http.Request, status int, problem string, next ...string) {
	page := signInPage{Problem: problem}
	if c.Sessions.GitHub != nil {
		// The attempt's cookie must be set on the host that GitHub sends people back to.
		page.GitHub = c.PublicURL + address(gitHubPath, url.Values{"next": next})
	}
	if twin := session.Twin(c.base(r)); twin != "" && c.PublicURL == "" {
		page.Twin = link{Label: twin, URL: twin + address(signInPath, url.Values{"next": next})}
	}
	render(c, w, r, status, "signin", frame[signInPage]{Page: page})
}

func (c *Console) beginSignIn(w http.ResponseWriter, r *http.Request) {
	if c.Sessions.GitHub == nil {
		c.offerSignIn(w, r)
		return
	}
	attempt, onGitHub := c.Sessions.Begin(c.base(r))
	earlier := c.site().CookiesLike(r, attemptCookie)
	for _, name := range earlier[:max(len(earlier)+1-maxAttempts, 0)] {
		c.site().DropCookie(w, r, name)
	}
	kept := url.Values{"state": {attempt.State}, "verifier": {attempt.Verifier}, "next": {r.FormValue("next")}}
	c.site().SetCookie(w, r, attemptCookie+attempt.State, kept.Encode(), c.Now().Add(attemptLife))
	http.Redirect(w, r, onGitHub, http.StatusSeeOther)
}

func (c *Console) finishSignIn(w http.ResponseWriter, r *http.Request) {
	name := attemptCookie + r.FormValue("state")
	kept, _ := url.ParseQuery(c.site().Cookie(r, name)) // What is damaged has no state.
	if !kept.Has("state") && c.isSignedIn(r) {
		// The page was loaded again, or gone back to, after it had done its work.
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	next := kept["next"]
	if c.Sessions.GitHub == nil || r.FormValue("code") == "" {
		c.showSignIn(w, r, http.StatusForbidden, "The sign-in was not completed on GitHub.", next...)
		return
	}
	attempt := session.Attempt{State: kept.Get("state"), Verifier: kept.Get("verifier"), Base: c.base(r)}
	switch ticket, err := c.Sessions.Finish(r.Context(), attempt, r.FormValue("state"), r.FormValue("code")); {
	case errors.Is(err, session.ErrWrongState), errors.Is(err, session.ErrRefused), errors.Is(err, session.ErrNoAccess):
		c.showSignIn(w, r, http.StatusForbidden, sentence(err.Error()), next...)
	case errors.Is(err, forge.ErrNoAnswer):
		refused := c.refusalOf(r, err)
		c.showSignIn(w, r, refused.Status, refused.Message, next...)
	case err != nil:
		c.refuse(w, r, err)
	default:
		// Until now, loading the page again could still finish the attempt.
		c.site().DropCookie(w, r, name)
		c.site().Admit(w, r, ticket, ownPath(kept.Get("next")))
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
	answer, err := c.once(visit{Request: r, submission: submission}, func(w http.ResponseWriter, v visit) error {
		ticket, err := c.Sessions.UseLink(v.Context(), secret)
		if err == nil {
			c.site().Admit(w, r, ticket, "/")
		}
		return err
	})
	if err != nil {
		c.refuseLink(w, r, err)
		return
	}
	answer.replay(w)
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

func (c *Console) isSignedIn(r *http.Request) bool {
	_, err := c.sessionOf(r)
	return err == nil
}

func (c *Console) isOperator(r *http.Request) bool {
	found, err := c.sessionOf(r)
	return err == nil && found.Kind == session.Operator
}

func (c *Console) signOut(w http.ResponseWriter, r *http.Request) {
	if err := c.Sessions.SignOut(r.Context(), c.sessionSecret(r)); err != nil {
		c.refuse(w, r, err)
		return
	}
	c.site().DropCookie(w, r, browser.SessionCookie)
	// With this one, the browser that finished setup could become the operator again.
	c.site().DropCookie(w, r, browser.SetupCookie)
	http.Redirect(w, r, signInPath, http.StatusSeeOther)
}
