// Package setup serves the pages that create and install the App.
package setup

import (
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/drover/drover/app/setup"
	"github.com/drover/drover/handlers/internal/page"
)

const (
	// cookie carries the link's secret past GitHub, whose settings must not hold it.
	cookie  = "drover_setup"
	maxForm = 4 << 10
)

type choosing struct {
	setup.Choices
	PublicURL, Problem string
}

type finished struct {
	setup.Progress
	// RunnerLine lacks only its last word, one of Coders.
	RunnerLine string
	Coders     []string
}

type refusal struct{ Title, Advice string }

var (
	//go:embed *.html
	files embed.FS

	choosePage  = page.Parse[choosing](files, "steps.html", "choose.html")
	reviewPage  = page.Parse[setup.Proposal](files, "steps.html", "review.html")
	installPage = page.Parse[setup.Progress](files, "steps.html", "install.html")
	donePage    = page.Parse[finished](files, "steps.html", "done.html")
	refusalPage = page.Parse[refusal](files, "refusal.html")

	presets = []string{"claude", "codex", "gemini", "opencode", "qwen", "proto"}
)

// Pages serves /setup.
type Pages struct {
	Flow *setup.Flow
	Log  *slog.Logger
}

// Register adds the routes.
func (p *Pages) Register(mux *http.ServeMux) {
	mux.HandleFunc("GET "+setup.Path, p.show)
	mux.HandleFunc("POST "+setup.Path, p.review)
	mux.HandleFunc("GET "+setup.CreatedPath, p.created)
}

func (p *Pages) show(w http.ResponseWriter, r *http.Request) {
	if secret := r.URL.Query().Get(setup.LinkParameter); secret != "" {
		p.enter(w, r, secret, p.Flow.Admit(r.Context(), secret))
		return
	}
	switch progress, err := p.Flow.Advance(r.Context(), secretOf(r)); {
	case err != nil:
		p.refuse(w, err)
	case progress.Stage == setup.Create:
		choosePage.Write(w, http.StatusOK, "", choosing{PublicURL: p.Flow.PublicURL})
	case progress.Stage == setup.Install:
		installPage.Write(w, http.StatusOK, "", progress)
	default:
		p.Log.Info("setup is done", "accounts", progress.Installed)
		line := fmt.Sprintf("DROVER_TOKEN=%s drover runner --server '%s' --coder", progress.RunnerToken, p.base(r))
		donePage.Write(w, http.StatusOK, "", finished{Progress: progress, RunnerLine: line, Coders: presets})
	}
}

// enter moves a secret into the cookie, and so out of the address bar.
func (p *Pages) enter(w http.ResponseWriter, r *http.Request, secret string, err error) {
	if err != nil {
		p.refuse(w, err)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: cookie, Value: url.QueryEscape(secret), Path: setup.Path,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(p.base(r), "https:"),
	})
	http.Redirect(w, r, setup.Path, http.StatusSeeOther)
}

func secretOf(r *http.Request) string {
	sent, err := r.Cookie(cookie)
	if err != nil {
		return ""
	}
	secret, _ := url.QueryUnescape(sent.Value)
	return secret
}

// base is the service's address, which through a forwarded port only the browser knows.
func (p *Pages) base(r *http.Request) string {
	switch {
	case p.Flow.PublicURL != "":
		return p.Flow.PublicURL
	case r.TLS != nil, r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (p *Pages) review(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		refusalPage.Write(w, http.StatusBadRequest, "", refusal{"That form cannot be read", "Go back and send at most 4 KB."})
		return
	}
	choices := setup.Choices{Organization: r.PostForm.Get("organization"), Others: r.PostForm.Get("others"), Workflows: r.PostForm.Has("workflows")}
	switch proposal, err := p.Flow.Propose(r.Context(), secretOf(r), p.base(r), choices); {
	case errors.Is(err, setup.ErrChoice):
		choosePage.Write(w, http.StatusBadRequest, "", choosing{Choices: choices, PublicURL: p.Flow.PublicURL, Problem: err.Error()})
	case err != nil:
		p.refuse(w, err)
	default:
		reviewPage.Write(w, http.StatusOK, p.Flow.Site.Web, proposal)
	}
}

func (p *Pages) created(w http.ResponseWriter, r *http.Request) {
	err := p.Flow.Created(r.Context(), r.URL.Query().Get("code"), r.URL.Query().Get("state"))
	if err == nil {
		p.Log.Info("the App is created, and its credentials are stored")
	} else if !errors.Is(err, setup.ErrAppExists) {
		p.refuse(w, err)
		return
	}
	http.Redirect(w, r, setup.Path, http.StatusSeeOther)
}

func (p *Pages) refuse(w http.ResponseWriter, err error) {
	const startAgain = "Open the setup link again. If GitHub has created an App already, delete it in GitHub's settings first."
	var why refusal
	status := http.StatusForbidden
	switch {
	case errors.Is(err, setup.ErrClosed):
		status, why = http.StatusGone, refusal{"Setup is closed", "Drover has its GitHub App. If you have just installed it on an allowed account, there is nothing more to do. The operator makes runner tokens with “drover token create NAME”."}
	case errors.Is(err, setup.ErrWrongLink):
		why = refusal{"Setup needs its link", "Open the link that “drover serve” printed, in this browser. It lasts a day, and a restart prints a new one."}
	case errors.Is(err, setup.ErrWrongState):
		why = refusal{"This answer belongs to another setup", startAgain}
	case errors.Is(err, setup.ErrSpentCode):
		status, why = http.StatusBadRequest, refusal{"GitHub's code is used or has expired", startAgain}
	default:
		p.Log.Error("setup cannot go on", "error", err)
		status, why = http.StatusServiceUnavailable, refusal{"Setup cannot go on", "The service's log says why. Reload this page once that is put right."}
	}
	refusalPage.Write(w, status, "", why)
}
