package gateway

import (
	"bufio"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/runner/internal/secret"
)

const realKey = "sk-planted-0123456789"

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// open returns the base URL of a route, on which "stand-in" is the placeholder.
func open(t *testing.T, upstream string, key Key, env map[string]string) string {
	t.Helper()
	address, err := url.Parse(upstream)
	if err != nil {
		t.Fatal(err)
	}
	g := New(&secret.Set{})
	t.Cleanup(g.Close)
	transport := Transport(func(name string) string { return env[name] })
	return listen(t, g.ServeHTTP) + g.Add(Route{Upstream: address, Keys: map[string]Key{"stand-in": key}, Transport: transport})
}

func send(t *testing.T, method, url string, headers ...string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader("{}"))
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range append([]string{"Authorization: Bearer stand-in"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = answer.Body.Close() })
	return answer
}

// ask returns the status and the body of an answer.
func ask(t *testing.T, method, url string, headers ...string) string {
	t.Helper()
	answer := send(t, method, url, headers...) //nolint:bodyclose // send does.
	body, _ := io.ReadAll(answer.Body)
	return fmt.Sprint(answer.StatusCode, " ", answer.Header.Get("X-Quoted"), string(body))
}

func wantStart(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func needsKey(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+realKey {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func TestTheKeyReplacesItsPlaceholderAndNoOtherKeyPasses(t *testing.T) {
	seen := make(chan string, 1)
	upstream := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		seen <- strings.Join([]string{r.URL.RequestURI(), r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), r.Header.Get("X-Version")}, "|")
	})
	base := open(t, upstream+"/team/v1?version=2", Fixed(realKey), nil)
	ask(t, "POST", base+"/messages?beta=true&key=another", "X-Api-Key: another", "X-Version: stand-in")
	wantStart(t, <-seen, "/team/v1/messages?beta=true&version=2|Bearer "+realKey+"||stand-in")
}

func TestOnlyCallsOfAModelPass(t *testing.T) {
	base := open(t, listen(t, needsKey)+"/v1", Fixed(realKey), nil)
	for call, want := range map[string]string{
		"POST /messages": "200", "POST /messages/count_tokens": "200", "POST /responses": "200", "POST /chat/completions": "200",
		"POST /models/gemini-2.5-pro:streamGenerateContent": "200", "GET /models": "200",
		"POST /files": "403", "POST /messages/batches": "403", "GET /responses/resp_1": "403", "GET /chat/completions": "403", "POST /keys": "403",
		"GET /models/..": "403", "GET /models/%252e%252e": "403", "POST /../messages": "403", "POST x/messages": "403",
		"DELETE /models/tuned": "403", "TRACE /models": "403",
	} {
		method, path, _ := strings.Cut(call, " ")
		wantStart(t, call+": "+ask(t, method, base+path), call+": "+want)
	}
	wantStart(t, ask(t, "GET", base+"/responses", "Connection: Upgrade", "Upgrade: websocket"), "426")
	wantStart(t, ask(t, "POST", strings.TrimSuffix(base, "/v1")+"X/v1/messages"), "404")
}

func TestAConnectionOutlivesARequestThatNoUpstreamRead(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	base := open(t, gone.URL, Fixed(realKey), nil)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/messages", nil)
	if err != nil {
		t.Fatal(err)
	}
	// A client would hide a broken connection by opening another.
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.Host)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	answers := bufio.NewReader(conn)
	for try := range 20 {
		request.Body = io.NopCloser(strings.NewReader("{}"))
		if err := request.Write(conn); err != nil {
			t.Fatalf("request %d: %v", try, err)
		}
		answer, err := http.ReadResponse(answers, request)
		if err != nil {
			t.Fatalf("answer %d: %v", try, err)
		}
		_ = answer.Body.Close()
		wantStart(t, answer.Status, "502")
	}
}

func TestAnAnswerThatQuotesTheKeyIsMasked(t *testing.T) {
	base := open(t, listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Quoted", realKey)
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(http.StatusUnauthorized)
		packed := gzip.NewWriter(w)
		fmt.Fprint(packed, " wrong key ", realKey, " sk-")
		_ = packed.Close()
	}), Fixed(realKey), nil)
	wantStart(t, ask(t, "POST", base+"/messages", "Accept-Encoding: gzip, br"), "401 [redacted] wrong key [redacted] sk-")
}

func TestEventsArriveAsTheyAreSent(t *testing.T) {
	ended := make(chan struct{})
	base := open(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, "data: first\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		close(ended)
	}), Fixed(realKey), nil)
	answer := send(t, "POST", base+"/messages")
	line, _ := bufio.NewReader(answer.Body).ReadString('\n')
	wantStart(t, line, "data: first")
	_ = answer.Body.Close()
	<-ended // An agent that hangs up must not leave the model running.
}

func TestTheKeyFollowsNoRedirectToAnotherPlace(t *testing.T) {
	elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	base := open(t, listen(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/responses": elsewhere, "/messages": "/v2/messages", "/chat": "/files"}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		needsKey(w, r)
	}), Fixed(realKey), nil)
	if got := ask(t, "POST", base+"/responses"); !strings.Contains(got, "it redirects to "+elsewhere) {
		t.Errorf("got %s", got)
	}
	wantStart(t, ask(t, "POST", base+"/messages"), "200")
	wantStart(t, ask(t, "POST", base+"/chat"), "403")
}

func TestTheUsersProxyAndAuthorityAreHonoured(t *testing.T) {
	proxy := listen(t, func(w http.ResponseWriter, r *http.Request) {
		needsKey(w, r)
		fmt.Fprint(w, r.URL)
	})
	base := open(t, "http://model.invalid/v1", Fixed(realKey), map[string]string{"http_proxy": proxy})
	wantStart(t, ask(t, "POST", base+"/messages"), "200 http://model.invalid/v1/messages")

	secure := httptest.NewTLSServer(http.HandlerFunc(needsKey))
	defer secure.Close()
	authority := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	wantStart(t, ask(t, "POST", open(t, secure.URL, Fixed(realKey), nil)+"/messages"), "502")
	wantStart(t, ask(t, "POST", open(t, secure.URL, Fixed(realKey), map[string]string{"NODE_EXTRA_CA_CERTS": authority})+"/messages"), "200")
}

func TestAHelperRunsAgainOnlyOnceItsKeyIsRefused(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	helper := &Helper{Args: []string{"/bin/sh", "-c", `if [ -e "$0" ]; then echo ` + realKey + `; else echo expired; fi; echo run >>"$0"`, runs}}
	base := open(t, listen(t, needsKey), helper, nil)
	for _, want := range []string{"401", "200", "200"} {
		wantStart(t, ask(t, "POST", base+"/messages"), want)
	}
	if log, _ := os.ReadFile(runs); string(log) != "run\nrun\n" {
		t.Errorf("the runs are %q", log)
	}
}
