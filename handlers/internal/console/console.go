// Package console is Drover's pages for people. They are rendered here, whole,
// and work without script; the script only keeps an open page up to date.
package console

import (
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/browser"
)

// Console serves the pages.
type Console struct {
	Cases    catalog.UseCases
	Health   *health.Health
	Sessions *session.Sessions
	// PublicURL is empty for a service that is wherever a request says.
	PublicURL string
	Now       func() time.Time
	Log       *slog.Logger

	// templates are parsed for the first page, since they weigh megabytes.
	templates func() templates
}

const (
	cardRoute = "/cards/{owner}/{repo}/{number}"
	repoRoute = "/repos/{owner}/{repo}"

	// maxForm is the largest form of the console. It holds the longest command, with every byte escaped.
	//
	//drover:limit requests bytes
	maxForm = 256 << 10
)

// Register adds the routes.
func (c *Console) Register(mux *http.ServeMux) {
	c.templates = sync.OnceValue(func() templates { return parseTemplates(c.functions()) })
	sameOrigin := http.NewCrossOriginProtection()
	for route, handler := range map[string]http.HandlerFunc{
		"GET /{$}":                                show(c, "needs", c.needsYou),
		"GET /board":                              show(c, "board", c.board),
		"GET " + cardRoute:                        show(c, "card", c.card),
		"GET " + cardRoute + "/transcript":        show(c, "attempt", c.attempt),
		"GET " + cardRoute + "/diff":              show(c, "diff", c.diff),
		"GET " + cardRoute + "/evidence/{digest}": c.signedIn(c.exhibit),
		"GET /portfolio":                          show(c, "portfolio", c.portfolio),
		"GET /runners":                            show(c, "runners", c.runners),
		"GET /runners/new":                        show(c, "token", c.tokenForm),
		"POST /runners/new":                       show(c, "token", c.createToken),
		"GET /repos":                              show(c, "repos", c.repositories),
		"GET " + repoRoute:                        show(c, "repo", c.repository),
		"GET " + repoRoute + "/doctor":            show(c, "doctor", c.examine),
		"GET " + repoRoute + "/policy":            c.signedIn(c.editPolicy),

		"POST " + cardRoute:               c.act(c.command),
		"POST " + repoRoute + "/onboard":  c.act(c.chore(catalog.Onboard)),
		"POST " + repoRoute + "/lessons":  c.act(c.chore(catalog.ProposeLessons)),
		"POST " + repoRoute + "/routines": c.act(c.runRoutine),
		"POST /pause":                     c.act(c.pause),
		"POST /resume":                    c.act(c.resume),
		"POST /runners/revoke":            c.act(c.revokeToken),

		"GET /notifications":         show(c, "notifications", c.notifications),
		"GET /notifications/new":     show(c, "destination", c.destinationForm),
		"POST /notifications/new":    show(c, "destination", c.addDestination),
		"POST /notifications/test":   c.act(c.testDestination),
		"POST /notifications/remove": c.act(c.removeDestination),

		"GET /accounts":            show(c, "accounts", c.accounts),
		"POST /accounts/add":       c.act(c.addAccount),
		"POST /accounts/remove":    c.act(c.removeAccount),
		"POST /accounts/dismiss":   c.act(c.dismissAccounts),
		"GET " + browser.StartPath: c.showStart,
		// A service whose App comes from flags has no setup, and GitHub may still send people there.
		"GET " + setup.Path: http.RedirectHandler("/", http.StatusSeeOther).ServeHTTP,

		"GET " + signInPath:           c.offerSignIn,
		"GET " + gitHubPath:           c.beginSignIn,
		"GET " + session.CallbackPath: c.finishSignIn,
		"GET " + session.LinkPath:     c.offerLink,
		"POST " + session.LinkPath:    c.useLink,
		"POST /signout":               c.signOut,

		"GET /assets/{version}/{file}": serveAsset,
	} {
		mux.Handle(route, protect(sameOrigin.Handler(http.MaxBytesHandler(handler, maxForm))))
	}
}

const securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", securityPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

// base is the service's address as browsers know it.
func (c *Console) base(r *http.Request) string { return c.site().Base(r) }
