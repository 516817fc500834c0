package network

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	socks "golang.org/x/net/proxy"

	"github.com/drover/drover/app/job"
)

const dialTimeout = 30 * time.Second

// dial connects to address, which is the route's host or its upstream proxy.
func (p *proxy) dial(ctx context.Context, way route, address string) (net.Conn, error) {
	if way.inside {
		return p.Network.Dial(ctx, way.port)
	}
	dialer := net.Dialer{Timeout: dialTimeout}
	if !way.named && way.via == nil {
		// This sees the very address that is dialled, so a name cannot change its answer after the check.
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			if target, err := netip.ParseAddrPort(resolved); err != nil || isLocal(target.Addr()) {
				return Refusal{Host: way.host, Local: true}
			}
			return nil
		}
	}
	return dialer.DialContext(ctx, "tcp", address)
}

// isLocal also knows the machine's own addresses, which may be public ones.
func isLocal(ip netip.Addr) bool {
	own, _ := net.InterfaceAddrs() // Without them, the ranges are all there is to go by.
	return !job.IsPublic(ip) || slices.ContainsFunc(own, func(address net.Addr) bool {
		prefix, err := netip.ParsePrefix(address.String())
		return err == nil && prefix.Addr() == ip.Unmap()
	})
}

// resolvesLocally is for a name that an upstream proxy will look up again. Behind
// one, the machine often cannot resolve public names at all.
func resolvesLocally(ctx context.Context, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", name)
	return slices.ContainsFunc(addresses, isLocal)
}

// findUpstream reads the runner's proxy variables, and then those that the child was granted.
func findUpstream(fallback string, granted []string) func(*url.URL) (*url.URL, error) {
	env := slices.Concat(os.Environ(), granted)
	fallback = cmp.Or(lookup(env, "ALL_PROXY"), fallback)
	config := httpproxy.Config{
		HTTPProxy:  cmp.Or(lookup(env, "HTTP_PROXY"), fallback),
		HTTPSProxy: cmp.Or(lookup(env, "HTTPS_PROXY"), fallback),
		NoProxy:    lookup(env, "NO_PROXY"),
	}
	return config.ProxyFunc()
}

// connect opens a stream to the route's host.
func (p *proxy) connect(ctx context.Context, way route) (net.Conn, error) {
	address := net.JoinHostPort(way.host.Name(), strconv.Itoa(way.port))
	if way.via == nil {
		return p.dial(ctx, way, address)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if !strings.HasPrefix(way.via.Scheme, "socks") {
		return connectThrough(ctx, way.via, address)
	}
	dialer, err := socks.FromURL(way.via, socks.Direct)
	if err != nil {
		return nil, err
	}
	return dialer.(socks.ContextDialer).DialContext(ctx, "tcp", address)
}

func connectThrough(ctx context.Context, via *url.URL, address string) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if via.Scheme == "https" {
		dial = new(tls.Dialer).DialContext
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), strconv.Itoa(portIn(via))))
	if err != nil {
		return nil, fmt.Errorf("reach the runner's upstream proxy: %w", err)
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	reader := bufio.NewReader(conn)
	if err := askForTunnel(conn, reader, via.User, address); err != nil {
		return nil, errors.Join(fmt.Errorf("the runner's upstream proxy gave no tunnel to %s: %w", address, err), conn.Close())
	}
	if reader.Buffered() > 0 { // The host has spoken first, as SSH does.
		return bufferedConn{Conn: conn, reader: reader}, nil
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, reader *bufio.Reader, login *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if login != nil {
		password, _ := login.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}

type bufferedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
