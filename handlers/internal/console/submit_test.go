package console

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/session"
	"github.com/drover/drover/store"
)

// plainBrowser sends forms without a script. Its tabs share their cookies.
type plainBrowser struct {
	*testing.T
	console *Console
	cookies []*http.Cookie
	// losing has each answer get lost on its way.
	losing bool
	done   []string
}

var (
	operator   = viewer{session.Session{Kind: session.Operator, ExpiresAt: time.Now().Add(time.Hour)}}
	keyOfAPage = regexp.MustCompile(`name="` + keyField + `" value="(\w+)"`)
)

func newPlainBrowser(t *testing.T) *plainBrowser {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "drover.db"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	c := &Console{Sessions: &session.Sessions{Store: db, Now: time.Now}, Now: time.Now}
	pages := parseTemplates(c.functions())
	c.templates = func() templates { return pages }
	return &plainBrowser{T: t, console: c}
}

func (b *plainBrowser) request(method, path string, form url.Values) *http.Request {
	r := httptest.NewRequestWithContext(b.Context(), method, address(path, form), nil)
	for _, cookie := range b.cookies {
		r.AddCookie(cookie)
	}
	return r
}

// open gives the key of a fresh page.
func (b *plainBrowser) open() string {
	page := httptest.NewRecorder()
	render(b.console, page, b.request(http.MethodGet, "/runners/new", nil), http.StatusOK, "token", frame[tokenPage]{Viewer: operator})
	return keyOfAPage.FindStringSubmatch(page.Body.String())[1]
}

// press gives the answer, which is the secret that the action would make up.
func (b *plainBrowser) press(key, action string) string {
	r := b.request(http.MethodPost, "/"+action, url.Values{keyField: {key}})
	answer := httptest.NewRecorder()
	err := cmp.Or(r.ParseForm(), b.console.submit(answer, visit{Request: r, viewer: operator}, func(w http.ResponseWriter, v visit) error {
		b.done = append(b.done, action)
		tell(w, http.StatusOK, v.submission.Secret)
		return nil
	}))
	if err != nil {
		b.Fatal(err)
	}
	if !b.losing {
		b.cookies = answer.Result().Cookies()
	}
	return answer.Body.String()
}

func (b *plainBrowser) expectDone(want string) {
	b.Helper()
	if got := strings.Join(b.done, " "); got != want {
		b.Errorf("what was done is %q, want %q", got, want)
	}
}

func TestAnOlderTabMakesANewAction(t *testing.T) {
	b := newPlainBrowser(t)
	tabs := []string{b.open(), b.open(), b.open()}
	first := b.press(tabs[0], "create")
	b.press(b.open(), "revoke")
	second := b.press(tabs[1], "create")
	// Someone else may have undone it meanwhile, so no other action need come between.
	third := b.press(tabs[2], "create")
	b.expectDone("create revoke create create")
	if first == second || first == third || second == third {
		t.Errorf("the secrets are %s, %s and %s", first, second, third)
	}
}

func TestAFormThatIsSentAgainIsARepeat(t *testing.T) {
	b := newPlainBrowser(t)
	page := b.open()
	b.losing = true
	lost := b.press(page, "create")
	b.losing = false

	afterBack := b.open()
	answers := map[string]string{}
	answers["going back"] = b.press(afterBack, "create")
	answers["a reload"] = b.press(afterBack, "create")
	b.press(b.open(), "pause")
	answers["a reload after another action"] = b.press(page, "create")
	b.expectDone("create pause")
	for way, answer := range answers {
		if answer != lost {
			t.Errorf("%s gives %s, want %s", way, answer, lost)
		}
	}
}
