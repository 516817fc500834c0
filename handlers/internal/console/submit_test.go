package console

import (
	"cmp"
	"errors"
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
	// address is that of the latest answer.
	address string
	// losing has each answer get lost on its way.
	losing bool
	// crashing has the service fail once the action is done, and before its answer is stored.
	crashing bool
	done     []string
	// keys are the idempotency keys of what was done.
	keys []string
}

var (
	operator   = viewer{session.Session{Kind: session.Operator, ExpiresAt: time.Now().Add(time.Hour)}}
	errCrash   = errors.New("the service has crashed")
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
		b.keys = append(b.keys, v.submission.Key)
		if b.crashing {
			return errCrash
		}
		tell(w, http.StatusOK, v.submission.Secret)
		return nil
	}))
	if errors.Is(err, errCrash) {
		return ""
	}
	if err != nil {
		b.Fatal(err)
	}
	if !b.losing {
		b.cookies = answer.Result().Cookies()
	}
	b.address = answer.Header().Get("Location")
	return b.load(b.address)
}

// load gives the answer that an address shows, or nothing if it shows the form.
func (b *plainBrowser) load(address string) string {
	page, err := b.console.answeredPage(visit{Request: b.request(http.MethodGet, address, nil), viewer: operator})
	if err != nil {
		b.Fatal(err)
	}
	if page == nil {
		return ""
	}
	return string(page.Body)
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

func TestAReloadAfterACrashIsARepeatWhateverCameBetween(t *testing.T) {
	b := newPlainBrowser(t)
	page := b.open()
	b.crashing = true
	b.press(page, "create")
	b.crashing = false
	b.press(b.open(), "pause")
	b.press(page, "create")
	if first, again := b.keys[0], b.keys[2]; first != again {
		t.Errorf("the use case has got the key %s, and then %s", first, again)
	}
}

func TestASecretsAddressShowsItOnlyToItsBrowserAndNotForLong(t *testing.T) {
	b := newPlainBrowser(t)
	secret := b.press(b.open(), "create")
	if again := b.load(b.address); secret == "" || again != secret {
		t.Errorf("the page shows %q, and then %q", secret, again)
	}
	own := b.cookies
	signIn := httptest.NewRecorder()
	b.console.site().Admit(signIn, b.request(http.MethodGet, "/", nil), session.Ticket{Secret: "another"}, "/")
	b.cookies = signIn.Result().Cookies()
	if shown := b.load(b.address); shown != "" {
		t.Errorf("another session is shown %q", shown)
	}
	b.cookies = own
	b.console.Now = func() time.Time { return time.Now().Add(answerPageLife) }
	if shown := b.load(b.address); shown != "" {
		t.Errorf("later the page shows %q", shown)
	}
}
