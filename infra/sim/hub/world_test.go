package hub_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/drover/drover/infra/sim/conformance"
	"github.com/drover/drover/infra/sim/hub"
)

const app = "acme/app"

// world is a hub with the App installed on a private repository, under conformance.
type world struct {
	*hub.Hub
	t                           *testing.T
	installation                int64
	bot                         client
	maintainer, triager, reader *hub.Person
	elapsed                     atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := startHub(t, hub.Config{})
	for login, role := range map[string]hub.Role{"maintainer": hub.Maintain, "triager": hub.Triage, "reader": hub.Read} {
		check(w.Grant(app, login, role))
	}
	w.maintainer, w.triager, w.reader = w.As("maintainer"), w.As("triager"), w.As("reader")
	w.installation = must(w.Install("acme"))
	w.bot = w.mint("")
	return w
}

func startHub(t *testing.T, cfg hub.Config) *world {
	t.Helper()
	t.Parallel()
	conformance.WatchIfInstalled(t, &cfg)
	w := &world{t: t}
	cfg.Dir = t.TempDir()
	walked.follow(&cfg)
	cfg.Now = w.clock
	w.Hub = must(hub.Start(cfg))
	t.Cleanup(func() {
		check(w.AwaitDeliveries(context.WithoutCancel(t.Context())))
		check(w.Close())
	})
	must(w.AddRepo(hub.Repo{Name: app, Files: hub.Files{"README.md": "one\ntwo\n", "src/main.go": "package main\n"}}))
	return w
}

func (w *world) clock() time.Time {
	return time.Date(2026, 1, 1, 0, 0, 0, 5e8, time.UTC).Add(time.Duration(w.elapsed.Load()))
}

func (w *world) pass(d time.Duration) { w.elapsed.Add(int64(d)) }

// check and must are for steps that are not what a test is about.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func (w *world) signed(claims jwt.MapClaims) client {
	key := must(jwt.ParseRSAPrivateKeyFromPEM(w.App().PrivateKey))
	return client{w: w, token: must(jwt.NewWithClaims(jwt.SigningMethodRS256, claims).SignedString(key))}
}

func (w *world) asApp() client {
	return w.signed(jwt.MapClaims{"iss": w.App().ClientID, "iat": w.clock().Unix() - 60, "exp": w.clock().Unix() + 540})
}

func (w *world) tokenRoute() string {
	return fmt.Sprintf("POST /app/installations/%d/access_tokens", w.installation)
}

func (w *world) mint(request string) client {
	w.t.Helper()
	return client{w: w, token: w.asApp().do(201, w.tokenRoute(), "%s", request).at("token")}
}

func (w *world) as(p *hub.Person) client { return client{w: w, token: p.Token} }

// pull pushes a branch as the maintainer and has the App open a pull request for it.
func (w *world) pull(branch string, files hub.Files) (number int, head string) {
	w.t.Helper()
	head = must(w.maintainer.Push(app, branch, "Work on "+branch, files))
	return must(strconv.Atoi(w.bot.do(201, "POST R/pulls", `{"title":"Work","base":"main","head":%q}`, branch).at("number"))), head
}

// client speaks HTTP as curl would, so that tests see what is on the wire.
type client struct {
	w      *world
	token  string
	header map[string]string
}

func (c client) with(name, value string) client {
	c.header = map[string]string{name: value}
	return c
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

func (c client) send(ctx context.Context, operation, body string) (answer, error) {
	method, address, _ := strings.Cut(strings.Replace(operation, " R", " /repos/"+app, 1), " ")
	if strings.HasPrefix(address, "/") {
		address = c.w.APIURL() + address
	}
	req := must(http.NewRequestWithContext(ctx, method, address, strings.NewReader(body)))
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	for name, value := range c.header {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return answer{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	return answer{c.w.t, resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}, nil
}

// do makes a call such as "GET R/issues", where R is the repository, and expects a status.
func (c client) do(status int, operation, body string, args ...any) answer {
	c.w.t.Helper()
	a := must(c.send(c.w.t.Context(), operation, fmt.Sprintf(body, args...)))
	if a.status != status {
		c.w.t.Fatalf("%s: want %d, got %d %.300s", operation, status, a.status, a.body)
	}
	return a
}

func (c client) get(path string) answer {
	c.w.t.Helper()
	return c.do(200, "GET "+path, "")
}

// attempt runs a GraphQL operation that may fail.
func (c client) attempt(query string, args ...any) answer {
	c.w.t.Helper()
	return c.do(200, "POST "+c.w.GraphQLURL(), "%s", must(json.Marshal(map[string]string{"query": fmt.Sprintf(query, args...)})))
}

// query returns the value of an operation's one field.
func (c client) query(query string, args ...any) answer {
	c.w.t.Helper()
	return c.attempt(query, args...).has("errors", "null").only("data")
}

// ask returns the value of one field of the repository.
func (c client) ask(field string, args ...any) answer {
	c.w.t.Helper()
	return c.query(`{repository(owner:"acme",name:"app"){`+field+`}}`, args...).only("")
}

func (a answer) only(path string) answer {
	var fields map[string]json.RawMessage
	check(json.Unmarshal([]byte(a.at(path)), &fields))
	for _, value := range fields {
		a.body = string(value)
	}
	return a
}

// at prints the value at a dotted path. A * joins a list's values with commas, and # counts them.
func (a answer) at(path string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(a.body, "null")))
	decoder.UseNumber()
	check(decoder.Decode(&value))
	return dig(value, path)
}

func dig(value any, path string) string {
	step, rest, _ := strings.Cut(path, ".")
	switch v := value.(type) {
	case string:
		return v
	case map[string]any:
		if step != "" {
			return dig(v[step], rest)
		}
	case []any:
		var all []string
		for i, item := range v {
			if step == "*" || step == strconv.Itoa(i) {
				all = append(all, dig(item, rest))
			}
		}
		if step == "#" {
			return strconv.Itoa(len(v))
		} else if step != "" {
			return strings.Join(all, ",")
		}
	}
	return string(must(json.Marshal(value)))
}

// has takes pairs of a path and its value.
func (a answer) has(pairs ...string) answer {
	a.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := a.at(pair[0]); got != pair[1] {
			a.t.Errorf("%s: want %q, got %q", pair[0], pair[1], got)
		}
	}
	return a
}

func (a answer) says(text string) answer {
	a.t.Helper()
	if !strings.Contains(a.body, text) {
		a.t.Errorf("want %q in %.300s", text, a.body)
	}
	return a
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("%s: want %v, got %v", what, want, got)
	}
}

func (w *world) fails(err error, text string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		w.t.Errorf("want an error with %q, got %v", text, err)
	}
}
