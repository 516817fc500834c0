package testenv

import (
	"context"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Internet stands in for every public host. It is an HTTP proxy on loopback that
// forwards nothing, and answers each request itself.
type Internet struct {
	// Proxy is its URL.
	Proxy string
	// Certificate is the path of one that is good for example.com and the names below it.
	Certificate string

	mu     sync.Mutex
	asked  []string
	secure *httptest.Server
}

// NewInternet has site answer for all hosts.
func NewInternet(t testing.TB, site http.Handler) *Internet {
	t.Helper()
	in := &Internet{Certificate: filepath.Join(t.TempDir(), "certificate.pem"), secure: httptest.NewTLSServer(site)}
	t.Cleanup(in.secure.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: in.secure.Certificate().Raw})
	if err := os.WriteFile(in.Certificate, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		in.mu.Lock()
		in.asked = append(in.asked, r.URL.Hostname())
		in.mu.Unlock()
		if r.Method == http.MethodConnect {
			in.tunnel(w, r)
		} else {
			site.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	in.Proxy = proxy.URL
	return in
}

// Asked returns the host name of each request so far.
func (in *Internet) Asked() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.asked)
}

// WasAskedFor reports whether any request was for this host name.
func (in *Internet) WasAskedFor(name string) bool { return slices.Contains(in.Asked(), name) }

// tunnel ignores errors, which the client sees as a broken connection.
func (in *Internet) tunnel(w http.ResponseWriter, r *http.Request) {
	site, err := new(net.Dialer).DialContext(r.Context(), "tcp", in.secure.Listener.Addr().String())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer func() { _ = site.Close() }()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(client, site)
		_ = client.Close()
	}()
	_, _ = io.Copy(site, client)
}

// WithoutDNS keeps this process from asking a name server, so that only the names
// in /etc/hosts resolve. Call it from TestMain.
func WithoutDNS() {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("tests ask no name server")
	}}
}
