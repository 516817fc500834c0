// Package site gives the simulated GitHub a few pages, so that a person can open
// an issue, label it, comment and merge in a browser. Every page is made from the
// hub's REST API, and every click is a call to it.
package site

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/infra/sim/hub"
)

//go:embed pages.html
var pagesSource string

var pages = template.Must(template.New("pages").Funcs(template.FuncMap{"markdown": markdown}).Parse(pagesSource))

type site struct {
	visitor *hub.Person
	repos   []string
}

// New serves the pages of these repositories. Nobody signs in: whoever visits is the visitor.
func New(visitor *hub.Person, repos []string) http.Handler {
	s := site{visitor: visitor, repos: repos}
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", handler(s.home))
	mux.Handle("GET /{owner}/{repo}", handler(s.listIssues))
	mux.Handle("GET /{owner}/{repo}/issues", handler(s.listIssues))
	mux.Handle("GET /{owner}/{repo}/issues/new", handler(s.issueForm))
	mux.Handle("POST /{owner}/{repo}/issues", handler(s.openIssue))
	mux.Handle("GET /{owner}/{repo}/issues/{number}", handler(s.showIssue))
	mux.Handle("GET /{owner}/{repo}/pull/{number}", handler(s.showIssue))
	mux.Handle("GET /{owner}/{repo}/pull/{number}/files", handler(s.showIssue))
	mux.Handle("POST /{owner}/{repo}/issues/{number}", handler(s.act))
	mux.Handle("/", handler(func(http.ResponseWriter, *http.Request) error { return errNoPage }))
	return http.NewCrossOriginProtection().Handler(mux)
}

var errNoPage = errors.New("the simulator has pages only for issues and pull requests")

// handler shows its error as a page.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	err := h(w, r)
	if err == nil {
		return
	}
	status := http.StatusInternalServerError
	message := err.Error()
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		status = refusal.Response.StatusCode
		message = refusal.Message
	} else if errors.Is(err, errNoPage) {
		status = http.StatusNotFound
	}
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, "problem", message)
}

func (s site) home(w http.ResponseWriter, _ *http.Request) error {
	return pages.ExecuteTemplate(w, "home", s.repos)
}

func repoOf(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("repo") }
