package hub

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed pages.html
var pagesSource string

var pages = template.Must(template.New("").Parse(pagesSource))

type manifest struct {
	Name        string      `json:"name"`
	URL         string      `json:"url"`
	RedirectURL string      `json:"redirect_url"`
	Callbacks   []string    `json:"callback_urls"`
	SetupURL    string      `json:"setup_url"`
	Public      bool        `json:"public"`
	Events      []string    `json:"default_events"`
	Permissions Permissions `json:"default_permissions"`
	Hook        *struct {
		URL    string `json:"url"`
		Active *bool  `json:"active"`
	} `json:"hook_attributes"`
}

func invalidManifest(format string, args ...any) error {
	return unprocessable("Invalid GitHub App configuration: %s", fmt.Sprintf(format, args...))
}

func parseManifest(text string) (m manifest, err error) {
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return m, invalidManifest("%v", err)
	}
	if m.URL == "" {
		return m, invalidManifest(`"url" wasn't supplied.`)
	}
	if m.Hook != nil {
		if u, err := url.Parse(m.Hook.URL); err != nil || slices.Contains([]string{"", "localhost", "127.0.0.1"}, u.Hostname()) {
			return m, invalidManifest("Hook url is blank, or isn't reachable over the public Internet.")
		}
	}
	for name, level := range m.Permissions {
		if level != "read" && level != "write" {
			return m, invalidManifest("%q is not a level of the permission %s.", level, name)
		}
	}
	for _, event := range m.Events {
		if needed := eventPermission[event]; needed != "metadata" && !m.Permissions.allow(needed, "read") {
			return m, invalidManifest("The event %s is unknown to the simulator, cannot be subscribed to, or lacks its permission.", event)
		}
	}
	return m, nil
}

// SignIn says who is at the browser, and so who owns a personal App. At first it is "operator".
func (h *Hub) SignIn(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.visitor = h.ensureAccount(login, kindUser)
}

// webPage serves one of the pages that people click through, under the hub's lock.
func (h *Hub) webPage(serve func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		err := r.ParseForm()
		h.mu.Lock()
		defer h.mu.Unlock()
		if err == nil {
			err = serve(w, r)
		}
		if err != nil {
			w.WriteHeader(asRefusal(err).status)
			_ = pages.ExecuteTemplate(w, "problem", err.Error())
		}
	}
}

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// newAppPage asks for confirmation, and creates the App when the form comes back with it.
func (h *Hub) newAppPage(w http.ResponseWriter, r *http.Request) error {
	owner := cmp.Or(h.visitor, h.operator())
	if org := r.PathValue("org"); org != "" {
		if owner = h.account(org); owner == nil || owner.kind != kindOrg {
			return errNotFound
		}
	}
	m, err := parseManifest(r.PostFormValue("manifest"))
	if err != nil {
		return err
	}
	if !r.PostForm.Has("name") {
		return pages.ExecuteTemplate(w, "confirm", object{"Owner": owner.login, "Manifest": m, "Source": r.PostFormValue("manifest")})
	}
	name := r.PostFormValue("name")
	slug := strings.Trim(notInSlug.ReplaceAllString(strings.ToLower(name), "-"), "-")
	switch {
	case slug == "" || len(name) > 34:
		return invalidManifest("Name cannot be blank or longer than 34 characters.")
	case h.appNamed(slug) != nil:
		return invalidManifest("Name is already taken.")
	case len(h.installations) > 0:
		return unprocessable("The simulated GitHub serves one App, and that is already installed.")
	}
	a := h.newApp(name, slug, owner)
	a.private, a.setupURL, a.callbacks, a.code = !m.Public, m.SetupURL, m.Callbacks, rand.Text()
	if err := h.register(a, m.Permissions, m.Events); err != nil {
		return err
	}
	if m.Hook == nil {
		a.secret = ""
	} else if m.Hook.Active == nil || *m.Hook.Active {
		a.webhookURL = m.Hook.URL
	}
	query := url.Values{"code": {a.code}}
	if r.URL.Query().Has("state") {
		query["state"] = r.URL.Query()["state"]
	}
	return sendBack(w, r, m.RedirectURL, query, name+" was created.")
}

// sendBack redirects to the App's own site, if it has one.
func sendBack(w http.ResponseWriter, r *http.Request, address string, query url.Values, otherwise string) error {
	if address == "" {
		return pages.ExecuteTemplate(w, "done", otherwise)
	}
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	http.Redirect(w, r, address+separator+query.Encode(), http.StatusFound)
	return nil
}

// convertManifest hands the credentials over once, within the hour.
func (c *call) convertManifest() (any, error) {
	a := first(c.apps, func(a *app) bool { return a.code == c.params["code"] })
	if a == nil || c.now().Sub(a.created) > time.Hour {
		return nil, errNotFound
	}
	a.code = ""
	return with(c.appJSON(a), object{"pem": string(a.pem()), "webhook_secret": orNull(a.secret), "client_secret": a.clientSecret}), nil
}

// installPage offers each account that has repositories; a private App, only its owner.
func (h *Hub) installPage(w http.ResponseWriter, r *http.Request) error {
	a := h.appNamed(r.PathValue("slug"))
	if a == nil {
		return errNotFound
	}
	if a != h.app && len(h.installations) > 0 {
		return unprocessable("The simulated GitHub serves one App, and another is already installed.")
	}
	offered := map[string][]string{a.owner.login: nil}
	for _, repo := range h.allRepos() {
		if !a.private || repo.owner == a.owner {
			offered[repo.owner.login] = append(offered[repo.owner.login], repo.fullName())
		}
	}
	if r.Method != http.MethodPost {
		return pages.ExecuteTemplate(w, "install", object{"Name": a.name, "Accounts": offered})
	}
	login := r.PostFormValue("account")
	if _, isOffered := offered[login]; !isOffered {
		return unprocessable("%s cannot be installed on %s.", a.name, login)
	}
	h.app = a
	in, err := h.install(login, r.PostForm["repository"])
	if err != nil {
		return unprocessable("%v", err)
	}
	query := url.Values{"installation_id": {in.fullID()}, "setup_action": {"install"}}
	if r.URL.Query().Has("state") {
		query["state"] = r.URL.Query()["state"]
	}
	return sendBack(w, r, a.setupURL, query, a.name+" was installed on "+login+".")
}
