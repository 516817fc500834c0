// Package process starts the runner's children, and sees to it that they and
// their own children end.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// grace is how long a child has to obey SIGTERM, and how long its pipes may
// stay open after it has gone.
const grace = 2 * time.Second

// Command is a program to run. It inherits nothing: without Env it has no
// variables, and without Stdin no input.
type Command struct {
	Args           []string
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Files become descriptors 3 and up.
	Files []*os.File
	// Afterwards is called once the process and its group have ended.
	Afterwards func()
	// Linger lets the command go on for this long after the runner has died.
	Linger time.Duration
	// KeepOpen stay open until the command's group ends, even if the runner dies.
	KeepOpen []*os.File
}

// Then returns a command that also calls cleanup afterwards, before what was added earlier.
func (c Command) Then(cleanup func()) Command {
	earlier := c.Afterwards
	c.Afterwards = func() {
		cleanup()
		if earlier != nil {
			earlier()
		}
	}
	return c
}

// Process is a running Command with a process group of its own.
type Process struct {
	id, group int
	done      chan struct{}
	err       error
}

// Starter is Start, or a function that confines a command and then starts it.
type Starter func(context.Context, Command) (*Process, error)

// Run starts c and waits for it.
func (start Starter) Run(ctx context.Context, c Command) error {
	p, err := start(ctx, c)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Start runs c. Its whole group ends when c exits, ctx ends or the runner dies.
func Start(ctx context.Context, c Command) (*Process, error) {
	g, err := newGroup(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("make a process group: %w", err)
	}
	membership := memberOf(g.id())
	if c.Linger > 0 {
		// A shell becomes the parent, since bubblewrap ends with its own.
		c.Args = append([]string{"/bin/sh", "-c", `"$@"; exit`, "sh"}, c.Args...)
		membership = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id()}
	}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, c.Stderr
	cmd.Env = append([]string{}, c.Env...) // a nil Env would inherit the runner's
	cmd.ExtraFiles = c.Files
	cmd.SysProcAttr = membership
	cmd.Cancel = func() error { return g.signal(syscall.SIGTERM) }
	cmd.WaitDelay = grace

	p := &Process{group: g.id(), done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		if c.Afterwards != nil {
			defer c.Afterwards()
		}
		defer g.end()
		err := cmd.Start()
		if err == nil {
			p.id = cmd.Process.Pid
		}
		started <- err
		if err == nil {
			p.err = cmd.Wait()
		}
	}()
	if err := <-started; err != nil {
		<-p.done
		return nil, err
	}
	return p, nil
}

// ID is the system's number for the process.
func (p *Process) ID() int { return p.id }

// Group is the number of its process group.
func (p *Process) Group() int { return p.group }

// Ended reports whether Done is closed.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Done is closed once the process and its group have ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns what exec.Cmd.Wait did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// group is a process group led by a shell that kills it when its input closes.
// Only the runner holds the other end, so even a runner ended by SIGKILL takes
// the group with it. The leader also keeps the group's id from being reused.
type group struct{ leader *exec.Cmd }

func newGroup(ctx context.Context, c Command) (group, error) {
	script := `trap '' HUP INT TERM; read -r line; `
	if c.Linger > 0 {
		script += fmt.Sprintf("sleep %.0f; ", c.Linger.Seconds())
	}
	leader := exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", script+"kill -s KILL 0")
	leader.ExtraFiles = c.KeepOpen
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil { // Wait closes it
		return group{}, err
	}
	return group{leader}, leader.Start()
}

func (g group) id() int { return g.leader.Process.Pid }

func (g group) signal(s syscall.Signal) error { return syscall.Kill(-g.id(), s) }

func (g group) end() {
	_ = g.signal(syscall.SIGKILL) // fails only if the group has ended already
	_ = g.leader.Wait()
}
