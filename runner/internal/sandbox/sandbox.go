// Package sandbox confines the runner's children. Under bubblewrap a child sees
// the system's programs and what its View lets in, and nothing else.
package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/drover/drover/runner/internal/process"
)

// View is what a child can reach beyond the system. A path that does not exist
// is left out.
type View struct {
	Read, Write []string
	// Withheld are others' files. They are hidden wherever they lie, unless Read
	// or Write names them too.
	Withheld []string
	// Caches is the folder that backs the caches of Tools.
	Caches string
	Tools  Tools
	// StandIns are shown in place of the user's files, whatever else the view says of those.
	StandIns []StandIn
}

// StandIn shows the file Source at Path. The runner can change it there, and the child cannot.
type StandIn struct{ Path, Source string }

// Plus returns a view of both.
func (v View) Plus(read, write []string) View {
	v.Read, v.Write = slices.Concat(v.Read, read), slices.Concat(v.Write, write)
	return v
}

// ReadOnly returns a view of the same files in which none can be changed.
func (v View) ReadOnly() View {
	v.Read = slices.Concat(v.Read, v.Write)
	v.Write = nil
	v.Caches = ""
	return v
}

// Writes reports whether the child can change the host's own files at path.
func (v View) Writes(path string) bool { return View{Write: v.Write}.grants(path) }

// Running adds a command's program, and the files that its arguments name. It is
// for the operator's commands alone: a repository's could name any file.
func (v View) Running(args []string) View { return v.Plus(programFiles(args), nil) }

// Sandbox starts children. Until Enable has succeeded it confines nothing, and
// only sees to it that what a child started ends with it.
type Sandbox struct {
	bwrap  string
	hidden []string
	// scratch starts the name of every TempDir.
	scratch string
}

// New returns the sandbox of the runner that owns dir. That folder and the
// hidden paths stay out of sight even inside a folder that is let in.
func New(dir string, hidden []string) *Sandbox {
	owner := sha256.Sum256([]byte(dir))
	return &Sandbox{hidden: append(slices.Clone(hidden), dir), scratch: fmt.Sprintf("drover-%x-", owner[:6])}
}

// Enable tries bubblewrap out, and uses it from then on if it works.
func (s *Sandbox) Enable(ctx context.Context) error {
	if err := supported(); err != nil {
		return err
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return fmt.Errorf("bubblewrap is missing; install it, for example with `apt install bubblewrap`: %w", err)
	}
	s.bwrap = bwrap
	output := process.NewTail(500)
	probe := process.Command{Args: []string{"/bin/sh", "-c", ":"}, Dir: "/", Stderr: output}
	if err := s.Starter(View{}).Run(ctx, probe); err != nil {
		s.bwrap = ""
		return fmt.Errorf("bubblewrap cannot start (%w: %s); %s", err, output, namespaceRemedy(bwrap, appArmorRestriction))
	}
	return nil
}

// Enabled reports whether children are confined.
func (s *Sandbox) Enabled() bool { return s.bwrap != "" }

// IsTemporary reports whether path lies in a temporary folder that a child with
// this view has to itself.
func (s *Sandbox) IsTemporary(view View, path string) bool {
	holdsPath := func(dir string) bool { return within(path, dir) || within(path, realPath(dir)) }
	return s.Enabled() && slices.ContainsFunc(temporaryFolders, holdsPath) && !slices.ContainsFunc(s.hidden, holdsPath) && !view.grants(path)
}

// TempDir makes a folder that SweepLeftovers removes if the runner is killed.
func (s *Sandbox) TempDir() (string, error) { return os.MkdirTemp("", s.scratch) }

// Starter starts children that see view.
func (s *Sandbox) Starter(view View) process.Starter {
	if !s.Enabled() {
		return func(ctx context.Context, c process.Command) (*process.Process, error) {
			c.Args = slices.Concat(view.Tools.Launcher, c.Args)
			return s.startUnconfined(ctx, c)
		}
	}
	return func(ctx context.Context, c process.Command) (*process.Process, error) {
		mounts, err := s.layout(view)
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
		arguments, err := mounts.arguments(&files)
		if err != nil {
			return nil, fmt.Errorf("lay out the sandbox: %w", err)
		}
		c.Args = slices.Concat([]string{
			s.bwrap, "--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--seccomp", seccomp,
			"--setenv", "TMPDIR", "/tmp", "--chdir", c.Dir,
		}, arguments, []string{"--"}, view.Tools.Launcher, c.Args)
		c.Files = files
		return process.Start(ctx, c)
	}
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

// startUnconfined gives the child a TMPDIR of its own. Its descendants inherit
// the variable, and are known by it even after they have left its process group.
func (s *Sandbox) startUnconfined(ctx context.Context, c process.Command) (*process.Process, error) {
	scratch, err := s.TempDir()
	if err != nil {
		return nil, err
	}
	c.Env = append(slices.Clone(c.Env), "TMPDIR="+scratch)
	c.Afterwards = func() { sweep(scratch) }
	return process.Start(ctx, c)
}

// SweepLeftovers ends what the unconfined children of a killed runner left running,
// and removes its temporary folders.
func (s *Sandbox) SweepLeftovers() {
	leftovers, _ := filepath.Glob(filepath.Join(os.TempDir(), s.scratch+"*")) // a TMPDIR that is no pattern has none
	for _, scratch := range leftovers {
		sweep(scratch)
	}
}

func sweep(scratch string) {
	const rounds = 10 // a process may fork while the list is read
	for range rounds {
		strays := processesWith("TMPDIR=" + scratch)
		for _, pid := range strays {
			if stray, err := os.FindProcess(pid); err == nil {
				_ = stray.Kill() // it may have ended by itself
				_ = stray.Release()
			}
		}
		if len(strays) == 0 {
			break
		}
	}
	_ = os.RemoveAll(scratch) // the system clears what is left of its temporary files
}
