// Package setup serves the pages that create and install the App. Each is the
// answer to a GET, so that a browser can load it again, or go back to it.
package setup

import (
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/browser"
	"github.com/drover/drover/handlers/internal/page"
)

const (
	choosePath = setup.Path + "/new"
	reviewPath = setup.Path + "/review"
)

type choosing struct {
	setup.Choices
	PublicURL, Problem string
	// Made are the Apps that exist already.
	Made []setup.App
}

type reviewing struct {
	setup.Proposal
	Made []setup.App
	// Change leads back to the form, filled in.
	Change string
}

type installing struct {
	setup.Candidate
	Others []setup.Candidate
	Site   setup.Site
	// Claimed is true for a visitor who believes that the App is installed, and
	// Requested for one who could only ask an owner to install it.
	Claimed, Requested bool
}

var (
	//go:embed *.html
	files embed.FS

	choosePage  = page.Parse[choosing](files, "steps.html", "choose.html")
	reviewPage  = page.Parse[reviewing](files, "steps.html", "review.html")
	installPage = page.Parse[installing](files, "steps.html", "install.html")
	noticePage  = page.Parse[notice](files, "notice.html")
)

// Pages serves /setup.
type Pages struct {
	Flow *setup.Flow
	Log  *slog.Logger
}

// Register adds the routes.
func (p *Pages) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET "+setup.Path, p.show)
	mux.HandleFunc("GET "+choosePath, p.choose)
	mux.HandleFunc("GET "+reviewPath, p.review)
	mux.HandleFunc("GET "+setup.CreatedPath, p.created)
}

func (p *Pages) site() browser.Site { return browser.Site(p.Flow.PublicURL) }

func (p *Pages) visitor(r *http.Request) setup.Visitor {
	kept, _ := url.ParseQuery(p.site().Cookie(r, browser.SetupCookie)) // What is damaged has no secret.
	return setup.Visitor{Secret: kept.Get("secret"), Browser: kept.Get("browser")}
}

// show leads to the step that setup has reached.
func (p *Pages) show(w http.ResponseWriter, r *http.Request) {
	if secret := r.FormValue(setup.LinkParameter); secret != "" {
		p.enter(w, r, secret)
		return
	}
	action := r.FormValue("setup_action") // GitHub sends it, after its page that installs the App.
	requested := action == "request"
	progress, err := p.Flow.Advance(r.Context(), p.visitor(r))
	switch {
	case errors.Is(err, setup.ErrClosed) && requested:
		laterRequest.write(w, http.StatusOK)
	case errors.Is(err, setup.ErrClosed) && action != "":
		laterInstallation.write(w, http.StatusOK)
	case err != nil:
		p.refuse(w, r, err)
	case progress.Ticket != nil:
		p.site().Admit(w, r, *progress.Ticket, browser.StartPath)
	case len(progress.Candidates) == 0:
		p.choose(w, r)
	default:
		newest := progress.Candidates[0]
		if newest.Unanswered != nil {
			p.Log.Warn("cannot ask GitHub where the App is installed", "error", newest.Unanswered)
		}
		installPage.Write(w, http.StatusOK, "", installing{
			Candidate: newest, Others: progress.Candidates[1:], Site: p.Flow.Site,
			Claimed: r.Form.Has("installed") || action != "", Requested: requested,
		})
	}
}

// enter moves a secret into the cookie, and so out of the address bar.
func (p *Pages) enter(w http.ResponseWriter, r *http.Request, secret string) {
	err := p.Flow.Admit(r.Context(), secret)
	switch {
	case errors.Is(err, setup.ErrClosed):
	case err != nil:
		p.refuse(w, r, err)
		return
	case p.visitor(r).Secret != secret:
		// The browser that made the App must be known under the link of a restart too.
		kept := url.Values{"secret": {secret}, "browser": {cmp.Or(p.visitor(r).Browser, rand.Text())}}
		p.site().SetCookie(w, r, browser.SetupCookie, kept.Encode(), time.Time{})
	}
	http.Redirect(w, r, setup.Path, http.StatusSeeOther)
}

func choicesOf(r *http.Request) setup.Choices {
	return setup.Choices{Organization: r.FormValue("organization"), Others: r.FormValue("others"), Workflows: r.FormValue("workflows") != ""}
}

func (p *Pages) choose(w http.ResponseWriter, r *http.Request) {
	made, err := p.Flow.Made(r.Context(), p.visitor(r).Secret)
	if err != nil {
		p.refuse(w, r, err)
		return
	}
	choosePage.Write(w, http.StatusOK, "", choosing{Choices: choicesOf(r), PublicURL: p.Flow.PublicURL, Made: made})
}

func (p *Pages) review(w http.ResponseWriter, r *http.Request) {
	secret := p.visitor(r).Secret
	made, err := p.Flow.Made(r.Context(), secret)
	if err != nil {
		p.refuse(w, r, err)
		return
	}
	proposal, err := p.Flow.Propose(r.Context(), secret, p.site().Base(r), choicesOf(r))
	switch {
	case errors.Is(err, setup.ErrChoice):
		choosePage.Write(w, http.StatusBadRequest, "", choosing{Choices: choicesOf(r), PublicURL: p.Flow.PublicURL, Problem: err.Error(), Made: made})
	case err != nil:
		p.refuse(w, r, err)
	default:
		reviewPage.Write(w, http.StatusOK, p.Flow.Site.Web, reviewing{Proposal: proposal, Made: made, Change: choosePath + "?" + r.URL.Query().Encode()})
	}
}

// created takes GitHub's code for a new App.
func (p *Pages) created(w http.ResponseWriter, r *http.Request) {
	err := p.Flow.Created(r.Context(), p.visitor(r), r.FormValue("code"), r.FormValue("state"))
	switch {
	case errors.Is(err, session.ErrUnderWay):
		keyUnderWay.write(w, http.StatusOK)
	case errors.Is(err, setup.ErrClosed):
		lateApp.write(w, http.StatusConflict)
	case err != nil:
		p.refuse(w, r, err)
	default:
		p.Log.Info("the App is created, and its credentials are stored")
		http.Redirect(w, r, setup.Path, http.StatusSeeOther)
	}
}
