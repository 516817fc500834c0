package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"github.com/prometheus/procfs"

	"github.com/drover/drover/runner/internal/network/holder"
	"github.com/drover/drover/runner/internal/process"
)

// namespace is a network namespace of Linux, which has only a loopback.
type namespace struct {
	nsenter string
	holder  *process.Process
	pid     string

	// mu gives the channel to one request at a time.
	mu      sync.Mutex
	channel *net.UnixConn
}

// Private makes a network that nothing else on the machine can reach. bwrap is
// the path of bubblewrap, which may make namespaces where other programs may not.
func Private(ctx context.Context, bwrap string) (*Network, error) {
	nsenter, err := exec.LookPath("nsenter")
	if err != nil {
		return nil, fmt.Errorf("nsenter is missing; install util-linux: %w", err)
	}
	ns := &namespace{nsenter: nsenter}
	if err := ns.start(ctx, bwrap); err != nil {
		return nil, fmt.Errorf("make a private network: %w", err)
	}
	n := newNetwork(ns)
	n.namespace = ns
	return n, nil
}

func (ns *namespace) start(ctx context.Context, bwrap string) error {
	// An upgrade may have replaced the file at the program's path.
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		return err
	}
	defer func() { _ = program.Close() }()
	theirs, err := ns.openChannel()
	if err != nil {
		return err
	}
	output := process.NewTail(500)
	// With --dev, bubblewrap would nest a second user namespace, from which the network cannot be entered.
	ns.holder, err = process.Start(context.WithoutCancel(ctx), process.Command{
		Args: []string{bwrap, "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/", "--", "/proc/self/fd/4"},
		Env:  []string{holder.Variable + "=1"}, Dir: "/", Files: []*os.File{theirs, program}, Stderr: output,
	})
	_ = theirs.Close() // The holder has its own copy.
	if err != nil {
		return errors.Join(err, ns.channel.Close())
	}
	greeting := make([]byte, 20)
	n, err := ns.channel.Read(greeting)
	if err != nil {
		ns.close()
		return fmt.Errorf("%w: %s", cmp.Or(ns.holder.Wait(), err), output)
	}
	ns.pid = string(greeting[:n])
	return nil
}

// openChannel returns the holder's end.
func (ns *namespace) openChannel() (*os.File, error) {
	pair, err := socketPair()
	if err != nil {
		return nil, err
	}
	ours := os.NewFile(uintptr(pair[0]), "channel")
	defer func() { _ = ours.Close() }() // FileConn makes a copy.
	theirs := os.NewFile(uintptr(pair[1]), "channel")
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, errors.Join(err, theirs.Close())
	}
	ns.channel = conn.(*net.UnixConn)
	return theirs, nil
}

// socketPair makes sockets that no child inherits by chance.
func socketPair() ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	return pair, err
}

func (ns *namespace) close() {
	_ = ns.channel.Close() // That tells the holder to exit.
	<-ns.holder.Done()
}

func (ns *namespace) enter() []string {
	if os.Geteuid() == 0 { // For root, bubblewrap makes no user namespace.
		return []string{ns.nsenter, "--target", ns.pid, "--net", "--"}
	}
	return []string{ns.nsenter, "--target", ns.pid, "--user", "--preserve-credentials", "--net", "--"}
}

// socket returns a new one for an address, and that address as the kernel takes it.
func (ns *namespace) socket(address netip.AddrPort) (*os.File, syscall.Sockaddr, error) {
	family := byte(syscall.AF_INET6)
	var target syscall.Sockaddr = &syscall.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
	if address.Addr().Is4() {
		family = syscall.AF_INET
		target = &syscall.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if _, err := ns.channel.Write([]byte{family}); err != nil {
		return nil, nil, fmt.Errorf("the job's network is gone: %w", err)
	}
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := ns.channel.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, nil, fmt.Errorf("the job's network is gone: %w", err)
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return nil, nil, fmt.Errorf("the job's network has no socket for %s", address)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(descriptors[0]), address.String()), target, nil
}

func (ns *namespace) listen(address netip.AddrPort) (net.Listener, error) {
	file, target, err := ns.socket(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // FileListener makes a copy.
	socket := int(file.Fd())
	if err := syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		return nil, err
	}
	if err := syscall.Bind(socket, target); err != nil {
		return nil, fmt.Errorf("listen on %s in the job's network: %w", address, err)
	}
	if err := syscall.Listen(socket, syscall.SOMAXCONN); err != nil {
		return nil, err
	}
	listener, err := net.FileListener(file)
	if err != nil {
		return nil, err
	}
	return freeingListener{listener.(*net.TCPListener)}, nil
}

// freeingListener frees its port as it closes. Between fork and exec, each child of the runner has
// a copy of the socket. That would keep the port taken, so the socket is shut down first.
type freeingListener struct{ *net.TCPListener }

func (l freeingListener) Close() error {
	raw, err := l.SyscallConn()
	if err != nil {
		return err
	}
	err = raw.Control(func(socket uintptr) {
		_ = syscall.Shutdown(int(socket), syscall.SHUT_RDWR) // If this fails, the port is freed a little later.
	})
	return errors.Join(err, l.TCPListener.Close())
}

// patience bounds a connection to a child whose backlog is full. Any other answers at once.
var patience = syscall.Timeval{Sec: 2}

func (ns *namespace) dial(_ context.Context, address netip.AddrPort) (net.Conn, error) {
	file, target, err := ns.socket(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // FileConn makes a copy.
	socket := int(file.Fd())
	if err := syscall.SetsockoptTimeval(socket, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &patience); err != nil {
		return nil, err
	}
	if err := syscall.Connect(socket, target); err != nil {
		return nil, fmt.Errorf("connect to %s in the job's network: %w", address, err)
	}
	return net.FileConn(file)
}

// Listening returns the TCP ports on which children listen, apart from those that
// are held. Only a private network can tell.
func (n *Network) Listening() []int {
	if !n.IsPrivate() {
		return nil
	}
	proc, err := procfs.NewFS("/proc/" + n.namespace.pid)
	if err != nil {
		return nil
	}
	// A network that is gone has no sockets, and a kernel may lack IPv6.
	v4, _ := proc.NetTCP()  //nolint:staticcheck // Netlink would ask of the runner's own network.
	v6, _ := proc.NetTCP6() //nolint:staticcheck // The same.
	const listening = 0x0a
	var ports []int
	for _, socket := range slices.Concat(v4, v6) {
		if port := int(socket.LocalPort); socket.St == listening && !n.holds(port) {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
