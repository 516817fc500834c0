// Package coder drives a coding agent over the Agent Client Protocol.
package coder

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/mattn/go-shellwords"

	"github.com/drover/drover/app/job"
)

// Coder is an agent that the runner can start.
type Coder struct {
	Name string
	args []string
}

// Pool is the coders of a runner.
type Pool struct {
	coders []Coder
	turns  atomic.Uint64
}

// NewPool finds the program of each command line.
func NewPool(lines []string) (*Pool, error) {
	if len(lines) == 0 {
		return nil, errors.New("a runner needs a coder: give the command of an ACP agent, such as --coder 'opencode acp'")
	}
	pool := &Pool{}
	seen := map[string]int{}
	for _, line := range lines {
		args, err := split(line)
		if err != nil {
			return nil, fmt.Errorf("coder %q: %w", line, err)
		}
		name := filepath.Base(args[0])
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name])
		}
		pool.coders = append(pool.coders, Coder{Name: name, args: args})
	}
	return pool, nil
}

func split(line string) ([]string, error) {
	parser := shellwords.NewParser()
	args, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, fmt.Errorf("check its quotes: %w", err)
	case parser.Position >= 0:
		return nil, errors.New("no shell runs it, so put pipes, redirections and further commands in a script")
	case len(args) == 0:
		return nil, errors.New("the command is empty")
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return nil, fmt.Errorf("install it or give its full path: %w", err)
	}
	args[0], err = filepath.Abs(program) // a coder starts in its worktree
	return args, err
}

// Next returns the coder whose turn it is.
func (p *Pool) Next() Coder { return p.coders[(p.turns.Add(1)-1)%uint64(len(p.coders))] }

// Describe returns what the service is told of the coders.
func (p *Pool) Describe() []job.Coder {
	described := make([]job.Coder, len(p.coders))
	for i, c := range p.coders {
		described[i] = job.Coder{Name: c.Name}
	}
	return described
}
