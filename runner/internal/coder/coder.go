// Package coder drives a coding agent over the Agent Client Protocol.
package coder

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/login"
)

// Spec is a coder as the runner's settings list it. It has a Preset, a Command,
// or both.
type Spec struct {
	// Name is how cards show the coder. The default is the preset's or the program's name.
	Name string `yaml:"name"`
	// Preset is the name of a well-known agent, whose command and login it then has.
	Preset string `yaml:"preset"`
	// Command is the command of any ACP agent. With a preset too, it runs with that preset's login. It is split into words
	// as by a shell, but no shell runs it.
	Command string `yaml:"command"`
	// Model is the model, as the agent names it. It is ignored for a plain command whose agent offers no choice over ACP.
	Model string `yaml:"model"`
	// Tier is how capable it is, from 1, which is the default. Higher is more capable.
	Tier job.Tier `yaml:"tier"`
	// Env lists variables: `NAME` for the runner's own, or `NAME=value`.
	Env []string `yaml:"env"`
	// State lists paths that it may read and write.
	State []string `yaml:"state"`
	// Files lists paths that it may only read.
	Files []string `yaml:"files"`
	// Hosts lists further hosts that it may reach, also private ones. A preset has its model's already.
	Hosts []job.Host `yaml:"hosts"`
}

// FromFlag reads the value of --coder: a preset's name, or a command line.
func FromFlag(value string) Spec {
	if _, ok := presetNamed(value); ok {
		return Spec{Preset: value}
	}
	return Spec{Command: value}
}

// Coder is an agent that the runner can start. Its Spec includes what its preset adds.
type Coder struct {
	Spec
	preset preset
	args   []string
	login  login.File
}

// New finds a coder's program. A command that runs a preset's program gets that
// preset's login too.
func New(spec Spec) (Coder, error) {
	p, known := presetNamed(spec.Preset)
	switch {
	case spec.Preset != "" && !known:
		return Coder{}, fmt.Errorf("there is no preset %q: choose %s, or give a command", spec.Preset, strings.Join(presetNames(presets), ", "))
	case spec.Tier < 0:
		return Coder{}, fmt.Errorf("tier must be 1 or more, not %d", spec.Tier)
	}
	line := cmp.Or(spec.Command, p.command)
	args, err := split(line)
	if err != nil {
		return Coder{}, fmt.Errorf("coder %q: %w", line, err)
	}
	if !known {
		p = presetRunning(args)
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return Coder{}, fmt.Errorf("coder %q: %s: %w", line, p.installHint(), err)
	}
	if args[0], err = filepath.Abs(program); err != nil { // a coder starts in its worktree
		return Coder{}, err
	}
	spec.Name, spec.Tier = cmp.Or(spec.Name, p.name, filepath.Base(program)), max(spec.Tier, 1)
	spec.Hosts = slices.Clone(spec.Hosts)
	for i, text := range spec.Hosts {
		spec.Hosts[i], err = job.ParseHost(string(text))
		if err != nil {
			return Coder{}, fmt.Errorf("%q is %w", text, err)
		}
	}
	cloudEnv, cloudFiles := spec.cloudAccess(p)
	spec.Env = slices.Concat(p.env, cloudEnv, spec.Env)
	if spec.Model != "" && p.modelVariable != "" {
		spec.Env = append(spec.Env, p.modelVariable+"="+spec.Model)
	}
	spec.Files = slices.Concat(spec.locateAll(p.settings), cloudFiles, spec.Files)
	c := Coder{Spec: spec, preset: p, args: args}
	if p.login != "" {
		c.login = login.File{Path: spec.locate(p.login), Margin: p.refreshMargin}
	}
	return c, nil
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
		return nil, errors.New("give a preset or a command")
	}
	return args, nil
}

// LoginHint says how to mend a coder that is logged out.
func (c Coder) LoginHint() string {
	if c.preset.loginHint == "" {
		return "pass its key with --coder-env, or list the folder of its login under `state` in the settings file"
	}
	return "as the runner's user, " + c.preset.loginHint
}
