package network_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
)

func TestMain(m *testing.M) {
	testenv.WithoutDNS()
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
		_ = os.Unsetenv(name)
		_ = os.Unsetenv(strings.ToLower(name))
	}
	m.Run()
}

var hello = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func private(t *testing.T) *network.Network {
	testenv.NeedSandbox(t)
	n := must(network.Private(t.Context(), must(exec.LookPath("bwrap"))))
	t.Cleanup(n.Close)
	return n
}

// child is an HTTP client that stands in the network, and takes its proxy for all but localhost.
type child struct {
	t       *testing.T
	client  *http.Client
	gateway *network.Gateway
}

func connect(t *testing.T, access network.Access, env ...string) child {
	gateway := must(access.Connect(env))
	t.Cleanup(gateway.Close)
	return child{t: t, gateway: gateway, client: &http.Client{Transport: &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) {
			if r.URL.Hostname() == "localhost" {
				return nil, nil
			}
			return url.Parse(fmt.Sprint("http://127.0.0.1:", gateway.Port))
		},
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			_, port, _ := net.SplitHostPort(address)
			return access.Network.Dial(ctx, int(netip.MustParseAddrPort("127.0.0.1:"+port).Port()))
		},
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, //nolint:gosec // The stand-in has no authority.
		DisableKeepAlives: true,
	}}}
}

func (c child) want(address, answer string) {
	c.t.Helper()
	var got string
	response, err := c.client.Do(must(http.NewRequestWithContext(c.t.Context(), http.MethodGet, address, nil)))
	if err != nil {
		got = err.Error()
	} else {
		got = string(must(io.ReadAll(response.Body)))
		_ = response.Body.Close()
	}
	if !strings.Contains(got, answer) {
		c.t.Errorf("%s: got %q, want %q", address, got, answer)
	}
}

// site is a server on the machine's loopback, by its port.
func site(t *testing.T) (port string) {
	server := httptest.NewServer(hello)
	t.Cleanup(server.Close)
	return must(url.Parse(server.URL)).Port()
}

func TestEachNetworkHasItsOwnPorts(t *testing.T) {
	for range 2 {
		listener := must(private(t).Listen(8080))
		t.Cleanup(func() { _ = listener.Close() })
	}
}

func TestTheMachinesLoopbackIsReachedOnlyWhileItIsNamed(t *testing.T) {
	port := site(t)
	access := network.Access{Network: private(t), AnyPublic: true}
	plain := connect(t, access)
	plain.want("http://localhost:"+port, "connection refused")
	plain.want("http://127.0.0.1:"+port, "connection refused")

	named := access.Plus(job.Host("localhost:" + port))
	first := must(named.Connect(nil))
	second := must(named.Connect(nil))
	first.Close()
	plain.want("http://localhost:"+port, "hello")
	second.Close()
	plain.want("http://localhost:"+port, "connection refused")
}

// From its fork to its exec, any child of the runner has a copy of every descriptor.
func TestAPortIsFreeAtOnceThoughAChildIsStarting(t *testing.T) {
	const port = 8081
	n := private(t)
	listener := must(n.Listen(port))
	copied := false
	for descriptor := range 1024 {
		name, _ := syscall.Getsockname(descriptor)
		if address, isIP := name.(*syscall.SockaddrInet4); isIP && address.Port == port {
			inherited := must(syscall.Dup(descriptor))
			t.Cleanup(func() { _ = syscall.Close(inherited) })
			copied = true
			break
		}
	}
	if err := listener.Close(); err != nil || !copied {
		t.Fatalf("copied: %v, closed: %v", copied, err)
	}
	again, err := n.Listen(port)
	if err != nil {
		t.Fatal(err)
	}
	_ = again.Close()
}

func TestAServiceKeepsItsPortFromAGrant(t *testing.T) {
	host := job.Host("localhost:" + site(t))
	access := network.Access{Network: private(t)}.Plus(host)
	access.Network.Hold(host.Ports()[0])
	connect(t, access).want("http://"+string(host), "connection refused")
}

func TestOnASharedLoopbackOnlyTheJobsPortsAreReached(t *testing.T) {
	access := network.Access{Network: network.Machine(), AnyPublic: true}
	own, stop, err := access.Network.Serve(hello)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	c := connect(t, access)
	c.want(own, "hello")
	c.want("http://127.0.0.1:"+site(t), "it is not a public host")
}

func TestHostsAreRefusedByName(t *testing.T) {
	internet := testenv.NewInternet(t, hello)
	access := network.Access{Network: network.Machine(), Allowed: []job.Host{"*.example.com"}, Named: []job.Host{"registry:4873"}, Proxy: internet.Proxy}
	c := connect(t, access)
	c.want("http://a.example.com", "hello")
	c.want("https://A.Example.com.", "hello")
	c.want("http://registry:4873", "hello")
	c.want("http://registry:4874", "it is not a public host")
	c.want("http://a.example.com:22", "it is not in network.allow")
	c.want("http://example.org", "it is not in network.allow")
	c.want("https://example.org", "Forbidden")
	if internet.WasAskedFor("example.org") {
		t.Error("a refused request left the runner")
	}
}

// resolveToLoopback answers every question for an IPv4 address with 127.0.0.1, and counts them.
func resolveToLoopback(t *testing.T) *atomic.Int32 {
	var questions atomic.Int32
	answer := func(conn net.Conn) {
		defer func() { _ = conn.Close() }()
		packet := make([]byte, 512)
		n, _ := conn.Read(packet)
		var message dnsmessage.Message
		if n < 2 || message.Unpack(packet[2:n]) != nil {
			return
		}
		questions.Add(1)
		message.Response = true
		message.RecursionAvailable = true
		if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
			message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		reply := must(message.Pack())
		_, _ = conn.Write(append([]byte{0, byte(len(reply))}, reply...))
	}
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answer(server)
		return client, nil
	}}
	t.Cleanup(testenv.WithoutDNS)
	return &questions
}

func TestAnAllowedNameCannotLeadToALocalAddress(t *testing.T) {
	questions := resolveToLoopback(t)
	host := job.Host("a.example.com:" + site(t))
	access := network.Access{Network: network.Machine()}
	connect(t, access).want("http://"+string(host), "it is not in network.allow")
	if questions.Load() > 0 {
		t.Error("a name that is not allowed was looked up")
	}
	connect(t, access.Plus(host)).want("http://"+string(host), "hello")

	access.Allowed = []job.Host{host}
	for _, upstream := range []string{"", testenv.NewInternet(t, hello).Proxy} {
		access.Proxy = upstream
		connect(t, access).want("http://"+string(host), "it is not a public host")
		connect(t, access).want("https://"+string(host), "Forbidden")
	}
}

func TestTheRunnerLogsInAtItsUpstreamProxy(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic cGF0OnB3" {
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if r.Method != http.MethodConnect {
			hello(w, r)
		}
	}))
	defer upstream.Close()
	t.Setenv("ALL_PROXY", strings.Replace(upstream.URL, "//", "//pat:pw@", 1))
	t.Setenv("no_proxy", "direct.example.com")
	access := network.Access{Network: network.Machine(), AnyPublic: true}
	c := connect(t, access)
	c.want("http://a.example.com", "hello")
	c.want("https://a.example.com", "HTTP response to HTTPS client") // The tunnel was granted, and leads to no site.
	c.want("http://direct.example.com", "tests ask no name server")
	c.want(upstream.URL, "it is not a public host")

	granted := connect(t, access, "HTTPS_PROXY="+upstream.URL)
	granted.want("https://a.example.com", "Bad Gateway")
	if env := strings.Join(granted.gateway.Env, " "); strings.Contains(env, upstream.URL) {
		t.Errorf("the child is told of the upstream proxy: %s", env)
	}
}

// registry keeps its files itself.
type registry job.Host

func (r registry) Has(host job.Host) bool  { return host == job.Host(r) }
func (registry) KeepFilesAt(job.Host) bool { return false }

func TestWardenAllowsWhatTheBaseReaches(t *testing.T) {
	internet := testenv.NewInternet(t, hello)
	file := filepath.Join(t.TempDir(), "hosts", "1")
	var memories network.Memories
	var trials atomic.Int32
	start := func(commit job.SHA) (child, *network.Warden) {
		warden := &network.Warden{
			Memory: memories.At(file), Base: network.Base{Commit: commit, Commands: "make"}, Log: slog.New(slog.DiscardHandler),
			Registries: registry("registry:4873"),
		}
		t.Cleanup(warden.Close)
		access := network.Access{Network: network.Machine(), Guard: warden, Proxy: internet.Proxy, Quiet: []job.Host{"stats.example.com"}}
		trusted := access
		trusted.AnyPublic = true
		base := connect(t, trusted)
		warden.TryBase = func(context.Context) {
			trials.Add(1)
			base.want("https://used.example.com", "hello")
			warden.Memory.Tried(warden.Base)
		}
		return connect(t, access), warden
	}

	c, warden := start("first")
	c.want("http://registry:4873", "hello")
	c.want("http://stats.example.com", "refused")
	if trials.Load() != 0 {
		t.Error("the base was tried for nothing")
	}
	c.want("http://unused.example.com", "refused")
	c.want("http://used.example.com", "hello")
	c.want("http://db:5432", "refused")
	public, notes := warden.TakeReport("acme/app")
	got := strings.Join(append(job.RefusalNotes(public, nil), notes...), "\n")
	want := "The sandbox refused `unused.example.com`. If the work needs that, put `network: {allow: [\"unused.example.com\"]}` in `.github/drover.yml`.\n" +
		"The sandbox refused `db:5432`, which is not on the public internet. If the work needs that, put `grants: [{for: acme/app, hosts: [\"db:5432\"]}]` in the runner's settings."
	if got != want {
		t.Errorf("the notes are\n%s\nwant\n%s", got, want)
	}

	c, _ = start("second")
	c.want("http://unused.example.com", "refused")
	memories = network.Memories{} // The runner restarts.
	c, _ = start("second")
	c.want("http://used.example.com", "hello")
	if trials.Load() != 1 {
		t.Errorf("the base was tried %d times", trials.Load())
	}
}

func TestHostsIn(t *testing.T) {
	got := network.HostsIn(
		"GOPROXY=https://a.example/go,https://pat:pw@b.example:8443|direct", `CONFIG={"url":"http://127.0.0.1:9/v1"}`,
		"DATABASE_URL=postgres://localhost:5432/app", "OTHER_URL=postgres://db/app", "HTTPS_PROXY=http://proxy:3128", "INDEX=file:///srv",
	)
	if fmt.Sprint(got) != "[a.example b.example:8443 127.0.0.1:9 localhost:5432]" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkPrivateNetwork(b *testing.B) {
	bwrap := testenv.Program(b, "bwrap", "install bubblewrap")
	for b.Loop() {
		n := must(network.Private(b.Context(), bwrap))
		must(network.Access{Network: n}.Connect(nil)).Close()
		n.Close()
	}
}
