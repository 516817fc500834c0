package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"github.com/drover/drover/runner/internal/layer"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// bubblewrap confines a child to Linux namespaces, in which only its view is mounted.
type bubblewrap struct {
	program string
	hidden  []string
}

func newBubblewrap(hidden []string) (bubblewrap, error) {
	if err := supported(); err != nil {
		return bubblewrap{}, err
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return bubblewrap{}, errors.New("bubblewrap is missing; install it, for example with `apt install bubblewrap`")
	}
	return bubblewrap{program: program, hidden: hidden}, nil
}

func (bubblewrap) String() string { return string(Bubblewrap) }

func (b bubblewrap) remedy() string { return namespaceRemedy(b.program, appArmorRestriction) }

func (bubblewrap) sharesLoopback() bool { return false }

func (b bubblewrap) start(ctx context.Context, view View, c process.Command) (*process.Process, error) {
	mounts, err := newLayout(view, b.hidden)
	if err != nil {
		return nil, fmt.Errorf("lay out the sandbox: %w", err)
	}
	filter, err := syscallFilter()
	if err != nil {
		return nil, err
	}
	var files descriptors
	defer files.close()
	seccomp := files.add(filter)
	arguments, err := mounts.arguments(&files, view.CachesIn)
	if err != nil {
		return nil, fmt.Errorf("lay out the sandbox: %w", err)
	}
	if view.Network.Network == nil {
		arguments = append(arguments, "--unshare-net")
	}
	c.Args = slices.Concat(view.Network.Network.Enter(), view.CachesIn.Enter(), []string{
		b.program, "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--seccomp", seccomp,
		"--setenv", "TMPDIR", "/tmp", "--chdir", c.Dir,
	}, arguments, []string{"--"}, view.Limits.Ceiling(), c.Args)
	c.Files = files
	return process.Start(ctx, c)
}

func (b bubblewrap) network(ctx context.Context) (*network.Network, error) {
	return network.Private(ctx, b.program)
}

// Mounter returns the command that starts bubblewrap where a child with this view
// can follow it into a mount namespace. It is nil if children cannot have mounts.
func (s *Sandbox) Mounter(view View) []string {
	b, canMount := s.backend.(bubblewrap)
	if !canMount {
		return nil
	}
	return append(view.Network.Network.Enter(), b.program)
}

// arguments returns bubblewrap's, and adds the files that they refer to.
func (l layout) arguments(files *descriptors, caches layer.Namespace) ([]string, error) {
	args := []string{"--proc", "/proc", "--dev", "/dev"}
	for _, m := range l {
		switch m.access {
		case link:
			args = append(args, "--symlink", m.source, m.at)
		case readable, standIn:
			args = append(args, "--ro-bind-try", m.source, m.at)
		case writable:
			args = append(args, "--bind", m.source, m.at)
		case cache:
			args = append(args, "--bind", caches.Inside(m.source), m.at)
		case blank:
			if info, err := os.Stat(m.at); err != nil || info.IsDir() {
				args = append(args, "--tmpfs", m.at)
			} else if l.around(m.at).showsHost() {
				args = append(args, "--dev-bind", os.DevNull, m.at)
			}
		case copied:
			file, err := openCopy(m.content)
			if err != nil {
				return nil, err
			}
			option := "--file" // Tools can replace it, as `npm config set` does.
			if l.around(m.at).access != blank {
				option = "--ro-bind-data"
			}
			args = append(args, option, files.add(file), m.at)
		}
	}
	return args, nil
}

// descriptors are the open files that bubblewrap inherits.
type descriptors []*os.File

// add returns the number that file has in bubblewrap.
func (d *descriptors) add(file *os.File) string {
	const standard = 3
	*d = append(*d, file)
	return strconv.Itoa(standard + len(*d) - 1)
}

func (d *descriptors) close() {
	for _, file := range *d {
		_ = file.Close() // Nothing is left to write.
	}
}

// openCopy returns a file without a name, from which bubblewrap reads a Copy.
func openCopy(content []byte) (*os.File, error) {
	file, err := os.CreateTemp("", "drover-copy-")
	if err != nil {
		return nil, err
	}
	_, writeErr := file.WriteAt(content, 0)
	if err := errors.Join(writeErr, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
