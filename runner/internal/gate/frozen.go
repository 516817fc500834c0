package gate

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Frozen is a setup in two parts. The first installs what lockfiles pin, and runs
// no script, so it depends only on Inputs and can be shared. The rest may read any file.
type Frozen struct {
	// whole is the setup that it stands for.
	whole string
	steps []frozenStep
}

// frozenStep is one project's setup.
type frozenStep struct {
	step
	// manager is nil if all of the step belongs to the rest.
	manager *packageManager
	members func(dir string) bool
}

// frozen splits the setup of the projects. It is nil if nothing can be shared.
func (ps projects) frozen(forFoundGate bool) *Frozen {
	f := &Frozen{whole: ps.setup(forFoundGate)}
	shares := false
	for _, p := range ps.toSetUp(forFoundGate) {
		s := frozenStep{step: step{p.path, p.setup}, members: p.members}
		if p.setup != "" {
			s.manager = p.frozen
		}
		shares = shares || s.manager != nil
		f.steps = append(f.steps, s)
	}
	if !shares {
		return nil
	}
	return f
}

// Frozen is nil unless the setup is, word for word, a guess that has a frozen install.
func (p Plan) Frozen() *Frozen {
	for _, f := range p.frozen {
		if f != nil && f.whole == p.setup {
			return f
		}
	}
	return nil
}

// line joins a command for each of the steps that are shared.
func (f *Frozen) line(command func(*packageManager) string) string {
	var steps []step
	for _, s := range f.steps {
		if s.manager != nil {
			steps = append(steps, step{s.dir, command(s.manager)})
		}
	}
	return commandLine(steps)
}

// Install runs the part that can be shared.
func (f *Frozen) Install(ctx context.Context, sh Shell) error {
	line := f.line(func(m *packageManager) string { return m.install + " --ignore-scripts" })
	if ran := sh.run(ctx, line); ran.verdict != job.Passed {
		return fmt.Errorf("%q %s", line, ran.ending)
	}
	return nil
}

// Tools returns the versions that the worktree's commands get.
func (f *Frozen) Tools(ctx context.Context, sh Shell) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, sh.Timeout)
	defer cancel()
	line := f.line(func(m *packageManager) string { return and("node --version", m.command+" --version") })
	versions := process.NewTail(job.MaxOutput)
	err := sh.Start.Run(ctx, process.Command{Args: []string{"/bin/sh", "-ec", line}, Dir: sh.Dir, Env: sh.Env, Stdout: versions, Stderr: io.Discard})
	if err != nil {
		return "", fmt.Errorf("%q: %w", line, err)
	}
	return strings.Join(strings.Fields(versions.String()), " "), nil
}

// Rest returns the command that completes setup after Install has run in dir. It is
// empty if nothing is left to do. unfit says why no command would do the same as the whole setup.
func (f *Frozen) Rest(dir string) (rest, unfit string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", "", err
	}
	defer func() { _ = root.Close() }()
	var steps []step
	for _, s := range f.steps {
		if s.manager != nil {
			project, err := fs.Sub(root.FS(), s.dir)
			if err != nil {
				return "", "", err
			}
			scripted, err := findScripted(project, s.members)
			if err != nil {
				return "", "", err
			}
			s.command, unfit = s.manager.scripts(s.manager.command, scripted)
		}
		if unfit != "" {
			return "", unfit, nil
		}
		steps = append(steps, s.step)
	}
	return commandLine(steps), "", nil
}

// WithSetup returns the plan with another setup, such as the Rest of its own.
func (p Plan) WithSetup(command string) Plan {
	p.setup = command
	return p
}
