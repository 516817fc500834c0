package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// process is a program under measurement.
type process struct {
	*exec.Cmd
	log string
}

// command has a scratch home, and none of the caller's environment.
func (w *world) command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.path("home"), "AWS_EC2_METADATA_DISABLED=true"}, env...)
	return cmd
}

// start runs a program until the world ends.
func (w *world) start(ctx context.Context, env []string, program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(w.dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{w.command(context.WithoutCancel(ctx), env, program, args...), log.Name()}
	p.Stdout, p.Stderr = log, log
	if err := p.Start(); err != nil {
		return nil, err
	}
	w.processes = append(w.processes, p)
	return p, nil
}

func (p *process) end(signal syscall.Signal) {
	// These fail only for a process that has ended, as is wanted.
	_, _ = p.Process.Signal(signal), p.Process.Signal(syscall.SIGCONT)
	_ = p.Wait()
}

var servingAt = regexp.MustCompile(`msg=serving url=(\S+)`)

// address waits for a server to log its URL.
func (p *process) address(ctx context.Context) (url string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var said []byte
	err = until(ctx, p.Path+" listens", func() (_ bool, err error) {
		said, err = os.ReadFile(p.log)
		return servingAt.Match(said), err
	})
	if err != nil {
		return "", fmt.Errorf("%w; it said:\n%s", err, said)
	}
	return string(servingAt.FindSubmatch(said)[1]), nil
}

// usage is what a process has used so far. Memory is resident, and includes the
// pages of the program's own file.
type usage struct {
	cpu          time.Duration
	memory, peak megabytes
	// own leaves out the program's file, whose pages the kernel shares among processes and may drop.
	own megabytes
}

func (p *process) usage() (usage, error) {
	proc, err := procfs.NewProc(p.Process.Pid)
	if err != nil {
		return usage{}, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return usage{}, err
	}
	status, err := proc.NewStatus()
	return usage{
		cpu:    time.Duration(stat.CPUTime() * float64(time.Second)),
		memory: megabytes(status.VmRSS) / 1e6, peak: megabytes(status.VmHWM) / 1e6, own: megabytes(status.RssAnon) / 1e6,
	}, err
}

// during gives the CPU time that the process used while do ran, and its memory after.
func (p *process) during(do func() error) (usage, error) {
	before, err := p.usage()
	if err == nil {
		err = do()
	}
	if err != nil {
		return usage{}, err
	}
	after, err := p.usage()
	after.cpu -= before.cpu
	return after, err
}

func until(ctx context.Context, what string, reached func() (bool, error)) error {
	for {
		done, err := reached()
		if err == nil && !done {
			err = pause(ctx, 5*time.Millisecond)
		}
		if err != nil {
			return fmt.Errorf("wait until %s: %w", what, err)
		} else if done {
			return nil
		}
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
