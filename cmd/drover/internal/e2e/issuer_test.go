package e2e

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/drover/drover/infra/sim/model"
)

// issuedHosts are those whose addresses the agents do not let a test change. As
// their proxy, the issuer answers for them itself.
var issuedHosts = []string{"platform.claude.com", "auth.openai.com", "chatgpt.com", "api.openai.com", "api.anthropic.com"}

// issuer is a subscription's provider on loopback. Its refresh tokens work once,
// and its model takes only the newest access token.
type issuer struct {
	url string
	// authority is the file of the certificate that it shows for issuedHosts.
	authority string
	script    model.Script

	mu      sync.Mutex
	current tokens
	revoked bool
	// refreshes counts those that succeeded, and reuses the spent tokens that were offered.
	refreshes, reuses int
	// heard is all that the model was sent, and refused the other hosts that were asked for.
	heard   strings.Builder
	refused []string
	// onRefresh runs before a new token is sent, and onPrompt before a prompt is answered. Each runs once.
	onRefresh, onPrompt func()
}

type tokens struct {
	access, refresh string
	expiry          time.Time
}

func newTokens(life time.Duration) tokens {
	expiry := time.Now().Add(life)
	claims := jwt.MapClaims{
		"exp": expiry.Unix(), "jti": rand.Text(), "email": "dev@example.com",
		"https://api.openai.com/auth": map[string]string{"chatgpt_account_id": "account", "chatgpt_user_id": "user", "chatgpt_plan_type": "plus"},
	}
	access := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte("dummy")))
	return tokens{access: access, refresh: "refresh-" + rand.Text(), expiry: expiry}
}

// newIssuer starts one whose first access token lasts for life.
func newIssuer(t *testing.T, life time.Duration, script model.Script) *issuer {
	i := &issuer{current: newTokens(life), script: script, authority: filepath.Join(t.TempDir(), "authority.pem")}
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "issuer"}, DNSNames: issuedHosts, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	plant(i.authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))

	secure := httptest.NewUnstartedServer(i)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // Codex does not trust it, and has no need to.
	secure.StartTLS()
	t.Cleanup(secure.Close)
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodConnect:
			i.ServeHTTP(w, r)
		case slices.Contains(issuedHosts, r.URL.Hostname()):
			tunnel(w, r, secure.Listener.Addr())
		default:
			i.change(func() { i.refused = append(i.refused, r.URL.Hostname()) })
			http.Error(w, "this is no proxy", http.StatusForbidden)
		}
	}))
	t.Cleanup(plain.Close)
	i.url = plain.URL
	return i
}

func tunnel(w http.ResponseWriter, r *http.Request, to net.Addr) {
	server := must(new(net.Dialer).DialContext(r.Context(), "tcp", to.String()))
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	check(err)
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(server, client)
}

func (i *issuer) change(do func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	do()
}

func (i *issuer) runOnce(hook *func()) {
	var run func()
	i.change(func() {
		run = *hook
		*hook = nil
	})
	if run != nil {
		run()
	}
}

func (i *issuer) tokens() tokens {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.current
}

// revoke ends the access token before its time.
func (i *issuer) revoke() { i.change(func() { i.revoked = true }) }

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A client that has gone needs no answer.
	r.Body = io.NopCloser(bytes.NewReader(body))
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/accounts/check"):
		fmt.Fprint(w, `{"accounts": [{"id": "account", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}]}`)
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
	case strings.HasSuffix(path, "/oauth/token"):
		i.refresh(w, string(body))
	case strings.HasSuffix(path, "/responses"):
		r.URL.Path = "/v1/responses"
		i.answer(w, r, string(body))
	case path == "/v1/messages":
		i.answer(w, r, string(body))
	default:
		http.NotFound(w, r)
	}
}

func (i *issuer) refresh(w http.ResponseWriter, request string) {
	granted := false
	i.change(func() {
		granted = strings.Contains(request, i.current.refresh)
		if granted {
			i.current = newTokens(time.Hour)
			i.revoked = false
			i.refreshes++
		} else if strings.Contains(request, "refresh-") {
			i.reuses++
		}
	})
	w.Header().Set("Content-Type", "application/json")
	if !granted {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_grant", "error_description": "Refresh token not found or invalid"}`)
		return
	}
	i.runOnce(&i.onRefresh)
	fresh := i.tokens()
	_ = json.NewEncoder(w).Encode(map[string]any{
		"access_token": fresh.access, "id_token": fresh.access, "refresh_token": fresh.refresh, "expires_in": 3600, "scope": "user:inference user:profile",
	})
}

// answer plays the script only in a worktree. A real model would not run commands at a probe either.
func (i *issuer) answer(w http.ResponseWriter, r *http.Request, request string) {
	script := model.Script{}
	if strings.Contains(request, "/worktree") {
		script = i.script
		i.runOnce(&i.onPrompt)
	}
	i.change(func() {
		i.heard.WriteString(request)
		offered := r.Header.Get("Authorization") + r.Header.Get("X-Api-Key")
		if !strings.HasSuffix(offered, i.current.access) || i.revoked || time.Now().After(i.current.expiry) {
			script = model.Script{Failure: model.Unauthorized}
		}
	})
	model.New(script).ServeHTTP(w, r)
}
