package hub

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
)

const (
	restPrefix  = "/api/v3"
	graphQLPath = "/api/graphql"
	maxRequest  = 40 << 20
)

// Exchange is one API call and its answer.
type Exchange struct {
	Call
	// Params are the values of the Route's placeholders.
	Params         map[string]string
	ResponseHeader http.Header
	Response       []byte
	// Injected marks an answer that a Fault made up.
	Injected bool
}

func (h *Hub) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /_sim/calls", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(h.Counts())
	})
	mux.HandleFunc(restPrefix+"/", h.serveAPI)
	mux.HandleFunc("POST "+graphQLPath, h.serveAPI)
	mux.HandleFunc("GET "+logsPath+"{key}", h.serveLog)
	mux.HandleFunc("GET "+uploadsPath, h.serveUpload)
	mux.HandleFunc("GET "+storagePath, h.serveStorage)
	mux.HandleFunc("POST /settings/apps/new", h.webPage(h.newAppPage))
	mux.HandleFunc("POST /organizations/{org}/settings/apps/new", h.webPage(h.newAppPage))
	mux.HandleFunc("/settings/apps/{slug}/advanced", h.webPage(h.advancedPage))
	mux.HandleFunc("/organizations/{org}/settings/apps/{slug}/advanced", h.webPage(h.advancedPage))
	mux.HandleFunc("/login/oauth/authorize", h.webPage(h.authorizePage))
	mux.HandleFunc("POST /login/oauth/access_token", h.webPage(h.accessToken))
	for _, apps := range []string{"/apps", "/github-apps"} { // the second is Enterprise Server's
		mux.HandleFunc(apps+"/{slug}", h.webPage(h.installPage))
		mux.HandleFunc(apps+"/{slug}/installations/new", h.webPage(h.installPage))
	}
	mux.HandleFunc("/", h.serveGit)
	return h.traffic.track(mux)
}

func (h *Hub) serveAPI(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	w.Header().Set("Date", h.now().UTC().Format(http.TimeFormat))
	c := h.newCall(r, body)
	x := h.traffic.exchange(r.Context(), Exchange{Call: c.describe(), Params: c.params}, c.answer)
	if h.cfg.OnExchange != nil {
		h.cfg.OnExchange(x)
	}
	maps.Copy(w.Header(), x.ResponseHeader)
	w.WriteHeader(x.Status)
	_, _ = w.Write(x.Response)
}

var byRepoID = regexp.MustCompile(`^/repositories/(\d+)`)

func (h *Hub) newCall(r *http.Request, body []byte) *call {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := &call{Hub: h, req: r, body: body, header: http.Header{}, status: http.StatusOK}
	c.who, _ = h.authenticate(r) // judged when the call is carried out
	if r.URL.Path == graphQLPath {
		c.operation = parseOperation(body)
		return c
	}
	c.path = strings.TrimPrefix(r.URL.EscapedPath(), restPrefix)
	if m := byRepoID.FindStringSubmatch(c.path); m != nil {
		if found := first(h.allRepos(), func(r *repo) bool { return r.fullID() == m[1] }); found != nil {
			c.path = "/repos/" + found.fullName() + c.path[len(m[0]):]
		}
	}
	c.route, c.params = findRoute(r.Method, c.path)
	return c
}

func (c *call) describe() Call {
	d := Call{
		Method: c.req.Method, Path: c.path, Query: c.req.URL.Query(), Body: string(c.body),
		App: c.who.isApp(), Write: c.writes(),
	}
	if c.who.installation != nil {
		d.Installation = c.who.installation.id
	}
	if c.operation != nil {
		d.Path, d.Route = GraphQL, GraphQL
		d.Points = c.cost()
	} else if c.route != nil {
		d.Route = c.route.path
	}
	return d
}

func (c *call) writes() bool {
	if c.operation != nil {
		return c.operation.Mutates()
	}
	return c.req.Method != http.MethodGet
}

// answer carries the call out.
func (c *call) answer(x *Exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	result, err := c.perform()
	if err == nil && c.writes() {
		err = c.advanceQueues()
	}
	if err == nil {
		x.Response, err = c.encode(result)
	}
	if err != nil {
		x.fail(err)
		c.status = x.Status
		c.header.Set("Content-Type", jsonType)
	}
	if c.status == http.StatusOK && c.req.Method == http.MethodGet {
		// The token is part of the tag: on GitHub a new token finds the cache cold.
		sum := sha256.Sum256(append([]byte(c.req.Header.Get("Authorization")), x.Response...))
		tag := fmt.Sprintf(`"%x"`, sum)
		c.header.Set("ETag", "W/"+tag)
		c.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
		c.header.Set("Vary", "Accept, Authorization")
		if strings.Contains(c.req.Header.Get("If-None-Match"), tag) {
			c.status, x.Response = http.StatusNotModified, nil
		}
	}
	c.charge()
	x.Status, x.ResponseHeader = c.status, c.header
}

const jsonType = "application/json; charset=utf-8"

// raw is an answer that is not JSON.
type raw []byte

func (c *call) encode(result any) ([]byte, error) {
	if result == nil {
		return nil, nil
	}
	if text, ok := result.(raw); ok {
		c.header.Set("Content-Type", "application/vnd.github.raw")
		return text, nil
	}
	c.header.Set("Content-Type", jsonType)
	return json.Marshal(result)
}

func (x *Exchange) fail(err error) {
	r := asRefusal(err)
	x.Status, x.ResponseHeader = r.status, http.Header{"Content-Type": {jsonType}}
	x.Response, _ = json.Marshal(r.json()) // strings only
}

func (c *call) perform() (any, error) {
	var err error
	if c.who, err = c.authenticate(c.req); err != nil {
		return nil, err
	}
	if version := c.req.Header.Get("X-GitHub-Api-Version"); version != "" && version != "2022-11-28" {
		return nil, refuse(http.StatusBadRequest, "The simulated GitHub speaks only API version 2022-11-28.")
	}
	if c.operation != nil {
		return c.graphQL()
	}
	if c.route == nil {
		return nil, errNotFound
	}
	if err := c.checkLimits(); err != nil {
		return nil, err
	}
	if err := c.route.guard(c); err != nil {
		return nil, err
	}
	c.status = c.route.status
	return c.route.serve(c)
}
