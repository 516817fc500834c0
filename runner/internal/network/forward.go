package network

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strconv"
	"sync"
)

// forward shows a port of the machine's loopback at the same port of a private one.
// No tool takes a proxy to localhost.
type forward struct {
	// users counts the children that may use it.
	users int
	stop  func()
}

// forward keeps a port forwarded until release is called. name is the machine's
// loopback, as the runner's settings write it.
func (n *Network) forward(name string, port int) (release func(), err error) {
	n.forwardsMu.Lock()
	defer n.forwardsMu.Unlock()
	f := n.forwards[port]
	if f == nil && n.holds(port) { // A service keeps its port, so that its tests do not get the machine's database.
		return func() {}, nil
	}
	if f == nil {
		stop, err := n.startForward(name, port)
		if err != nil {
			return nil, err
		}
		f = &forward{stop: stop}
		n.forwards[port] = f
	}
	f.users++
	return func() {
		n.forwardsMu.Lock()
		defer n.forwardsMu.Unlock()
		f.users--
		if f.users == 0 {
			f.stop()
			delete(n.forwards, port)
		}
	}, nil
}

func (n *Network) startForward(name string, port int) (stop func(), err error) {
	address, err := netip.ParseAddr(name)
	if err != nil || !address.Is4() {
		address = localhost
	}
	first, err := n.listenOn(netip.AddrPortFrom(address, uint16(port)))
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{first}
	// Some tools take localhost for ::1, which a kernel may lack.
	if second, err := n.listenOn(netip.AddrPortFrom(netip.IPv6Loopback(), uint16(port))); err == nil {
		listeners = append(listeners, second)
	}
	ctx, cancel := context.WithCancel(context.Background())
	for _, listener := range listeners {
		go relay(ctx, listener, net.JoinHostPort(name, strconv.Itoa(port)))
	}
	return func() {
		cancel()
		for _, listener := range listeners {
			_ = listener.Close() // Nothing is written to a listener.
		}
	}, nil
}

// relay joins each connection that listener accepts to one with target.
func relay(ctx context.Context, listener net.Listener, target string) {
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			outside, err := new(net.Dialer).DialContext(ctx, "tcp", target)
			if err != nil {
				_ = inside.Close() // That is how the child hears of it.
				return
			}
			join(ctx, inside, outside)
		}()
	}
}

// join copies each connection to the other until both have ended, or ctx has.
func join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		_ = a.Close()
		_ = b.Close()
	}
	defer closeBoth()
	stop := context.AfterFunc(ctx, closeBoth)
	defer stop()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		half, canHalfClose := to.(interface{ CloseWrite() error })
		if err != nil || !canHalfClose || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	var copying sync.WaitGroup
	copying.Go(func() { pass(a, b) })
	pass(b, a)
	copying.Wait()
}
