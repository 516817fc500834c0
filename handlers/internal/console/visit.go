package console

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
)

// visit is a request from someone who is signed in.
type visit struct {
	*http.Request
	viewer
	// submission is set for a form that is posted.
	submission session.Submission
}

// viewer tells pages which buttons to offer. The use cases check for themselves.
type viewer struct{ session.Session }

func (v viewer) IsOperator() bool { return v.Kind == session.Operator }

func (v viewer) May(repo forge.RepoName) bool { return v.Writer().Scope.Covers(repo) }

func (v visit) repo() forge.RepoName {
	return forge.RepoName(v.PathValue("owner") + "/" + v.PathValue("repo"))
}

func (v visit) card() query.CardQuery {
	return query.CardQuery{Card: portfolio.NameAt(v.repo(), v.PathValue("number"))}
}

func (v visit) where() query.Where {
	return query.Where{Account: v.FormValue("account"), Repo: v.FormValue("repo")}
}

// fromScript reports whether the answer goes to the page's script, not to a window.
func fromScript(r *http.Request) bool { return r.Header.Get("Drover-Script") != "" }

func (c *Console) signedIn(serve func(http.ResponseWriter, visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := c.serveVisit(w, r, serve)
		switch {
		case errors.Is(err, session.ErrSignedOut) && !fromScript(r) && typedText(r) == "":
			next := url.Values{}
			if r.Method == http.MethodGet && r.URL.RequestURI() != "/" {
				next.Set("next", r.URL.RequestURI())
			}
			http.Redirect(w, r, address(signInPath, next), http.StatusSeeOther)
		case err != nil:
			c.refuse(w, r, err)
		}
	}
}

func (c *Console) serveVisit(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter, visit) error) error {
	found, err := c.sessionOf(r)
	if err != nil {
		return err
	}
	if err := r.ParseForm(); err != nil {
		return query.Invalid.Errorf("the request is too long, or malformed")
	}
	v := visit{Request: r, viewer: viewer{found}}
	if r.Method == http.MethodPost {
		return c.submit(w, v, serve)
	}
	return serve(w, v)
}

// act carries a form out. The script shows what came of it; a window goes back to where it was.
func (c *Console) act(action func(visit) (outcome string, err error)) http.HandlerFunc {
	return c.signedIn(func(w http.ResponseWriter, v visit) error {
		outcome, err := action(v)
		if err != nil {
			return err
		}
		if fromScript(v.Request) {
			tell(w, http.StatusOK, outcome)
		} else {
			http.Redirect(w, v.Request, ownPath(v.Referer()), http.StatusSeeOther)
		}
		return nil
	})
}

// ownPath keeps a redirect on this service, whatever it is given.
func ownPath(target string) string {
	parsed, err := url.Parse(target)
	if err != nil {
		return "/"
	}
	return address("/"+strings.TrimLeft(parsed.EscapedPath(), "/"), parsed.Query())
}

func address(path string, values url.Values) string {
	return (&url.URL{Opaque: path, RawQuery: values.Encode()}).String()
}

func tell(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, codeSpan.ReplaceAllString(text, "$1"))
}

// typedText is what a person would lose if their form were refused.
func typedText(r *http.Request) string { return r.PostFormValue("text") }

// refusalPage is for a window, which has left the page that had the text.
type refusalPage struct {
	refusal
	Text string
}

// refusal is what a person is told of an error.
type refusal struct {
	Status  int
	Message string
}

var faultStatus = map[query.Fault]int{query.Invalid: http.StatusBadRequest, query.NotFound: http.StatusNotFound, query.Conflict: http.StatusConflict}

func (c *Console) refusalOf(r *http.Request, err error) refusal {
	switch known, isKnown := errors.AsType[*query.Error](err); {
	case isKnown:
		return refusal{faultStatus[known.Fault], sentence(known.Message)}
	case errors.Is(err, session.ErrSignedOut) && typedText(r) != "":
		return refusal{http.StatusUnauthorized, "You are signed out. Sign in from another tab, and send this again."}
	case errors.Is(err, session.ErrSignedOut):
		return refusal{http.StatusUnauthorized, "You are signed out. Reload the page to sign in."}
	case errors.Is(err, errReadOnly):
		return refusal{http.StatusForbidden, sentence(err.Error())}
	case errors.Is(err, access.ErrWrongRole):
		return refusal{http.StatusForbidden, "Only the operator can do this. `drover console` prints their sign-in link."}
	case errors.Is(err, forge.ErrNoAnswer):
		c.Log.Warn("a page needs GitHub", "route", r.Pattern, "error", err)
		// A status of 500 or more would tell the script, and any monitor, that Drover is down.
		return refusal{http.StatusFailedDependency, "GitHub is not answering. Drover itself is running, so try again in a few minutes."}
	case r.Context().Err() == nil:
		c.Log.Error("cannot serve the console", "route", r.Pattern, "error", err)
	}
	return refusal{http.StatusServiceUnavailable, sentence(catalog.Unavailable)}
}

func (c *Console) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if refused := c.refusalOf(r, err); fromScript(r) {
		tell(w, refused.Status, refused.Message)
	} else {
		render(c, w, r, refused.Status, "refusal", frame[refusalPage]{Page: refusalPage{refused, typedText(r)}})
	}
}
