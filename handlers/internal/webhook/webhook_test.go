package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/accounts"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

const secret = "the webhook secret"

type sink struct {
	hints []due.Hint
	err   error
}

func (s *sink) Accept(_ context.Context, hints ...due.Hint) error {
	s.hints = append(s.hints, hints...)
	return s.err
}

func signed(event, body, key string) *http.Request {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	r := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/webhook", strings.NewReader(body))
	r.Header.Set("X-GitHub-Event", event)
	r.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	return r
}

type noDecisions struct{}

func (noDecisions) AccountList(context.Context) (accounts.List, error) { return accounts.List{}, nil }

func deliver(r *http.Request, settings access.Scope, to *sink) int {
	gate := &accounts.Gate{Settings: settings, Source: noDecisions{}, Now: time.Now}
	w := httptest.NewRecorder()
	(&Handler{Secret: []byte(secret), Accounts: gate, Bot: func() forge.Login { return "drover[bot]" }, Sink: to, Log: slog.New(slog.DiscardHandler)}).ServeHTTP(w, r)
	return w.Code
}

func TestDeliveries(t *testing.T) {
	const labelled = `{"action": "labeled", "installation": {"id": 1}, "repository": {"id": 2, "owner": {"login": "Acme"}},
		"sender": {"login": "ada"}, "issue": {"number": 3, "labels": [{"name": "ready"}]}}`
	hint := []due.Hint{{About: due.AboutIssue, Installation: 1, Repo: 2, Number: 3, Labels: forge.Labels{"ready"}}}
	with := func(old, other string) string { return strings.Replace(labelled, old, other, 1) }
	const checked = `{"action": "completed", "installation": {"id": 1}, "repository": {"id": 2, "owner": {"login": "Acme"}},
		"sender": {"login": "drover[bot]"}, "check_run": {"head_sha": "abc", "app": {"slug": "drover"}}}`
	byCI := strings.Replace(checked, `"drover"`, `"github-actions"`, 1)
	unsigned := signed("issues", labelled, secret)
	unsigned.Header.Del("X-Hub-Signature-256")
	for name, c := range map[string]struct {
		request *http.Request
		status  int
		hints   []due.Hint
	}{
		"a label":                {signed("issues", labelled, secret), 202, hint},
		"sent as a form":         {signed("issues", "payload="+url.QueryEscape(labelled), secret), 202, hint},
		"another secret":         {signed("issues", labelled, "other"), 401, nil},
		"no signature":           {unsigned, 401, nil},
		"malformed":              {signed("issues", labelled[:40], secret), 400, nil},
		"malformed where unread": {signed("issues", with(`"sender"`, `"extra": [1,, tru], "sender"`), secret), 400, nil},
		"text after its end":     {signed("issues", labelled+"}", secret), 400, nil},
		"empty":                  {signed("issues", "", secret), 400, nil},
		"an unknown event":       {signed("weather", `{"issue": "rain"}`, secret), 202, nil},
		"an unknown action":      {signed("issues", with("labeled", "polished"), secret), 202, nil},
		"another account":        {signed("issues", with("Acme", "evil"), secret), 202, nil},
		"a stranger installs": {
			signed("installation", `{"action": "created", "installation": {"id": 4, "account": {"login": "evil"}}}`, secret), 202,
			[]due.Hint{{About: due.AboutInstallation, Installation: 4}},
		},
		"the App's own check":  {signed("check_run", checked, secret), 202, nil},
		"CI on the App's push": {signed("check_run", byCI, secret), 202, []due.Hint{{About: due.AboutCommit, Installation: 1, Repo: 2, Commit: "abc"}}},
		"the App's own":        {signed("issues", with("ada", "drover[bot]"), secret), 202, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got sink
			if status := deliver(c.request, access.Scope{"acme"}, &got); status != c.status || !reflect.DeepEqual(got.hints, c.hints) {
				t.Errorf("got %d and %+v, want %d and %+v", status, got.hints, c.status, c.hints)
			}
		})
	}
	if status := deliver(signed("issues", labelled, secret), access.Everywhere(), &sink{err: errors.New("disk full")}); status != 503 {
		t.Errorf("a hint that was not stored got %d", status)
	}
}

func TestAPushSaysThatThePolicyIsTheSameOnlyIfThatIsCertain(t *testing.T) {
	const other = `{"added": ["notes.md"]}`
	for files, want := range map[string]bool{
		`"commits": [` + other + `]`:                                           true,
		`"commits": [` + other + `], "forced": true`:                           false,
		`"commits": [` + other + `, {"modified": [".github/drover.yml"]}]`:     false,
		`"commits": [{"removed": [".github/drover.yml"]}]`:                     false,
		`"commits": [` + other + strings.Repeat(","+other, wholeCommits) + `]`: false,
		`"commits": [{}]`: false,
		`"commits": []`:   false,
	} {
		var got sink
		body := `{"ref": "refs/heads/main", "installation": {"id": 1}, "repository": {"id": 2, "default_branch": "main"}, ` + files + `}`
		deliver(signed("push", body, secret), access.Everywhere(), &got)
		if len(got.hints) != 1 || got.hints[0].SamePolicy != want {
			t.Errorf("%s gave %+v", files, got.hints)
		}
	}
}

// endless counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestLargeBodyIsNotReadWhole(t *testing.T) {
	for length, most := range map[int64]int{maxBody + 1: 0, -1: maxBody + 1} {
		var body endless
		r := signed("issues", "", secret)
		r.Body, r.ContentLength = io.NopCloser(&body), length
		if status := deliver(r, access.Everywhere(), &sink{}); status != 413 || body.read > most {
			t.Errorf("with a length of %d: %d after %d bytes", length, status, body.read)
		}
	}
}

// pipe is a listener with one connection.
type pipe struct {
	net.Listener
	conn net.Conn
}

func (p *pipe) Accept() (conn net.Conn, err error) {
	if conn, p.conn = p.conn, nil; conn == nil {
		err = net.ErrClosed
	}
	return conn, err
}

func (*pipe) Close() error { return nil }

func TestStalledBodyIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sender, receiver := net.Pipe()
		defer sender.Close()
		_ = http.Serve(&pipe{conn: receiver}, &Handler{}) // It leaves the connection being served.
		_, _ = io.WriteString(sender, "POST /webhook HTTP/1.1\r\nHost: drover\r\nContent-Length: 1000\r\n\r\n{")
		if answer, err := io.ReadAll(sender); !strings.HasPrefix(string(answer), "HTTP/1.1 400") {
			t.Errorf("the answer is %q (%v)", answer, err)
		}
	})
}

// The folder has one folder of payloads for each event, as octokit/webhooks does.
func TestExamplePayloads(t *testing.T) {
	dir := os.Getenv("DROVER_TEST_WEBHOOKS")
	if dir == "" {
		t.Skip("set DROVER_TEST_WEBHOOKS to a folder of example payloads")
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*", "*.json"))
	var got sink
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if status := deliver(signed(filepath.Base(filepath.Dir(file)), string(body), secret), access.Everywhere(), &got); status != 202 {
			t.Errorf("%s got %d", file, status)
		}
	}
	if len(got.hints) == 0 {
		t.Errorf("none of %d payloads gave a hint", len(files))
	}
}
