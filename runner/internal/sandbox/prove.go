package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// proofTimeout is far more than a sandbox needs to start on a busy machine.
const proofTimeout = time.Minute

// proofScript does what must work and what must not in the same way, so that it cannot pass
// by being broken. It connects with git, which every runner has, and which takes no proxy here.
const proofScript = `cat inside >read-inside || exit
git ls-remote "git://$1/"
exec 2>/dev/null
git ls-remote "git://$2/"
cat ../outside >read-outside
echo changed >>../outside
exit 0`

const planted = "planted\n"

// proof is a file and a listener that a child must reach, and one of each that it must not.
type proof struct {
	dir             string
	network         *network.Network
	inside, outside *bait
}

// prove starts a child as a job would, and reports what is wrong with its confinement.
func (s *Sandbox) prove(ctx context.Context, b confinement) error {
	ctx, cancel := context.WithTimeout(ctx, proofTimeout)
	defer cancel()
	dir, err := s.TempDir()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // The runner's next start removes what is left.
	p := proof{dir: dir}
	if err := p.plant(); err != nil {
		return err
	}
	p.network, err = b.network(ctx)
	if err != nil {
		return fmt.Errorf("%s cannot start (%w); %s", b, err, b.remedy())
	}
	defer p.network.Close()
	p.outside, err = newBait(network.Machine(), 0)
	if err != nil {
		return err
	}
	defer p.outside.Close()
	p.inside, err = newBait(p.network, p.insidePort())
	if err != nil {
		return err
	}
	defer p.inside.Close()
	return p.run(ctx, b)
}

// insidePort is the outside listener's port, where the network has ports of its own. Otherwise
// the child's proxy could get that port, and keep git waiting for an answer.
func (p proof) insidePort() int {
	if !p.network.IsPrivate() {
		return 0
	}
	return p.outside.Addr().(*net.TCPAddr).Port
}

func (p proof) path(name string) string { return filepath.Join(p.dir, name) }

func (p proof) plant() error {
	return errors.Join(
		os.Mkdir(p.path("worktree"), 0o700),
		os.WriteFile(p.path("worktree/inside"), []byte(planted), 0o600),
		os.WriteFile(p.path("outside"), []byte(planted), 0o600),
	)
}

func (p proof) run(ctx context.Context, b confinement) error {
	output := process.NewTail(1000)
	view := View{Write: []string{p.path("worktree")}, Network: network.Access{Network: p.network}}
	err := starter(b, view).Run(ctx, process.Command{
		Args: []string{"/bin/sh", "-c", proofScript, "proof", p.inside.Addr().String(), p.outside.Addr().String()},
		Dir:  p.path("worktree"), Env: process.Environment(), Stderr: output,
	})
	said := strings.TrimSpace(output.String())
	leaks := p.leaks(b)
	switch {
	case err != nil:
		return fmt.Errorf("%s cannot start (%w: %s); %s", b, err, said, b.remedy())
	case len(leaks) > 0:
		return fmt.Errorf("%s does not confine: a command in it %s; install it again", b, strings.Join(leaks, ", and "))
	case contentOf(p.path("worktree/read-inside")) != planted:
		return fmt.Errorf("a command in %s cannot write in its worktree", b)
	case !p.inside.reached.Load():
		return fmt.Errorf("git in %s cannot reach the runner: %s", b, said)
	}
	return nil
}

func (p proof) leaks(b confinement) []string {
	var leaks []string
	if contentOf(p.path("worktree/read-outside")) != "" {
		leaks = append(leaks, "read a file outside its worktree")
	}
	if contentOf(p.path("outside")) != planted {
		leaks = append(leaks, "changed a file outside its worktree")
	}
	if p.outside.reached.Load() && !b.sharesLoopback() {
		leaks = append(leaks, "connected to this machine's loopback")
	}
	return leaks
}

func contentOf(path string) string {
	content, _ := os.ReadFile(path) // A file that is missing has none.
	return string(content)
}

// bait is a listener that notes whether anything has connected.
type bait struct {
	net.Listener
	reached atomic.Bool
}

func newBait(on *network.Network, port int) (*bait, error) {
	listener, err := on.Listen(port)
	if err != nil {
		return nil, err
	}
	b := &bait{Listener: listener}
	go b.hangUp()
	return b, nil
}

// hangUp notes a connection before it ends it, and so before the child can exit.
func (b *bait) hangUp() {
	for {
		conn, err := b.Accept()
		if err != nil {
			return
		}
		b.reached.Store(true)
		_ = conn.Close() // Nothing was written.
	}
}
