package layer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/drover/drover/runner/internal/process"
)

// Namespace is the mount namespace that has a layer's overlay. The zero value is the runner's own.
type Namespace struct{ holder int }

// Enter is put before a command that is to run in the namespace.
func (n Namespace) Enter() []string {
	if n.holder == 0 {
		return nil
	}
	args := []string{"nsenter", "--mount", "--target", strconv.Itoa(n.holder)}
	if needsUserNamespace() {
		args = append(args, "--user", "--preserve-credentials")
	}
	return append(args, "--")
}

// needsUserNamespace is false for root, who could not mount /proc in one where a
// container has covered a part of it.
func needsUserNamespace() bool { return os.Geteuid() != 0 }

// Inside turns a path by which the runner looks into the namespace into the one that it has there.
func (n Namespace) Inside(path string) string { return strings.TrimPrefix(path, n.root()) }

func (n Namespace) root() string {
	if n.holder == 0 {
		return ""
	}
	return fmt.Sprintf("/proc/%d/root", n.holder)
}

// overlay is a mount that a waiting shell keeps alive. Bubblewrap's own --overlay
// would not do: common versions lack it, and children that run at the same time
// must share one mount.
type overlay struct {
	namespace Namespace
	// unmount can be called again.
	unmount func()
}

// holderScript names folders relative to the layer's, since options cannot quote a comma.
// A volatile overlay never waits for the disk.
const holderScript = `command -v nsenter >/dev/null || { echo nsenter is missing >&2; exit 1; }
mount -t overlay -o userxattr,volatile,lowerdir=` + lowerLink + `,upperdir=` + upperDir + `,workdir=` + workDir + ` overlay ` + filesDir + ` &&
test -w ` + filesDir + ` && echo $$ && read -r line`

func mount(ctx context.Context, dir, lower string, bwrap []string) (*overlay, error) {
	if err := makeMountFolders(dir, lower); err != nil {
		return nil, err
	}
	input, hold, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	answer, output, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, hold.Close())
	}
	defer answer.Close()

	problem := process.NewTail(500)
	if needsUserNamespace() {
		bwrap = append(slices.Clone(bwrap), "--unshare-user")
	}
	args := slices.Concat(bwrap, []string{"--cap-add", "ALL", "--dev-bind", "/", "/", "--chdir", dir, "/bin/sh", "-c", holderScript})
	holder, err := process.Start(context.WithoutCancel(ctx), process.Command{Args: args, Env: process.Environment(), Stdin: input, Stdout: output, Stderr: problem})
	_ = output.Close() // The holder has its own.
	if err != nil {
		return nil, errors.Join(err, hold.Close())
	}
	o := &overlay{unmount: func() {
		_ = hold.Close() // It is closed already on a second call.
		<-holder.Done()
	}}
	if _, err := fmt.Fscan(answer, &o.namespace.holder); err != nil {
		o.unmount()
		return nil, fmt.Errorf("mount an overlay: %s", problem)
	}
	return o, nil
}

func makeMountFolders(dir, lower string) error {
	for _, name := range []string{upperDir, workDir, filesDir} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			return err
		}
	}
	// Without these attributes an overlay is mounted all the same, and fails later.
	if err := unix.Setxattr(dir, "user.drover", []byte("y"), 0); err != nil {
		return fmt.Errorf("the disk keeps no extended attributes: %w", err)
	}
	return os.Symlink(lower, filepath.Join(dir, lowerLink))
}
