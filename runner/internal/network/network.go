// Package network gives the commands of a worktree a loopback of their own, and
// one way out of it: a proxy in the runner, which decides on every connection.
package network

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

// loopback is where a Network's sockets are made.
type loopback interface {
	listen(netip.AddrPort) (net.Listener, error)
	dial(context.Context, netip.AddrPort) (net.Conn, error)
}

// Network is the loopback that some children share.
type Network struct {
	loopback
	// namespace is nil for the machine's own loopback.
	namespace *namespace

	mu sync.Mutex
	// ports counts what the runner has put on each port.
	ports map[int]int

	forwardsMu sync.Mutex
	forwards   map[int]*forward
}

var localhost = netip.MustParseAddr("127.0.0.1")

// Machine returns the machine's own loopback, for children that cannot have another.
func Machine() *Network { return newNetwork(machine{}) }

func newNetwork(l loopback) *Network {
	return &Network{loopback: l, ports: map[int]int{}, forwards: map[int]*forward{}}
}

// IsPrivate reports whether the network's ports are its children's alone.
func (n *Network) IsPrivate() bool { return n != nil && n.namespace != nil }

// Enter goes before a command that is to run in the network.
func (n *Network) Enter() []string {
	if !n.IsPrivate() {
		return nil
	}
	return n.namespace.enter()
}

// Close ends the network, once its children have ended.
func (n *Network) Close() {
	if n.IsPrivate() {
		n.namespace.close()
	}
}

// Listen listens on a port of 127.0.0.1 as the children see it. Zero is any free port.
func (n *Network) Listen(port int) (net.Listener, error) {
	return n.listenOn(netip.AddrPortFrom(localhost, uint16(port)))
}

func (n *Network) listenOn(address netip.AddrPort) (net.Listener, error) {
	inner, err := n.listen(address)
	if err != nil {
		return nil, err
	}
	return heldListener{Listener: inner, release: n.Hold(portOf(inner))}, nil
}

// Serve has handler answer the children at url, until stop is called. A nil
// Network stands for the machine's.
func (n *Network) Serve(handler http.Handler) (url string, stop func(), err error) {
	if n == nil {
		n = Machine()
	}
	listener, err := n.Listen(0)
	if err != nil {
		return "", nil, err
	}
	return "http://" + listener.Addr().String(), serve(listener, handler), nil
}

// serve answers until stop is called, which also ends the context of every request.
func serve(listener net.Listener, handler http.Handler) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = server.Serve(listener) }() // It fails only when it is stopped.
	return func() {
		cancel()
		_ = errors.Join(server.Close(), listener.Close()) // The server may not have taken the listener yet.
	}
}

// Hold marks a port as the job's own, until release is called.
func (n *Network) Hold(port int) (release func()) {
	count := func(change int) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.ports[port] += change
	}
	count(1)
	return sync.OnceFunc(func() { count(-1) })
}

func (n *Network) holds(port int) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.ports[port] > 0
}

// FreePort returns a port on which nothing listens.
func (n *Network) FreePort() (int, error) {
	listener, err := n.Listen(0)
	if err != nil {
		return 0, err
	}
	return portOf(listener), listener.Close()
}

// Dial connects to a port on which a child listens.
func (n *Network) Dial(ctx context.Context, port int) (net.Conn, error) {
	conn, err := n.dial(ctx, netip.AddrPortFrom(localhost, uint16(port)))
	if err != nil {
		return n.dial(ctx, netip.AddrPortFrom(netip.IPv6Loopback(), uint16(port)))
	}
	return conn, nil
}

type heldListener struct {
	net.Listener
	release func()
}

func (l heldListener) Close() error {
	defer l.release()
	return l.Listener.Close()
}

func portOf(listener net.Listener) int { return listener.Addr().(*net.TCPAddr).Port }

type machine struct{}

func (machine) listen(address netip.AddrPort) (net.Listener, error) {
	return net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
}

func (machine) dial(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address.String())
}
