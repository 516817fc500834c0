// Package gate works out and runs a repository's own commands: setup, format
// and the gate.
package gate

import (
	"os/exec"

	"github.com/drover/drover/app/job"
)

// Plan is a repository's commands with Auto resolved.
type Plan struct {
	setup, format, gate string
	// test is empty where the gate is the tests.
	test string
	// auto says that the gate was looked for, and definedIn which files define
	// the one that was found.
	auto      bool
	definedIn []string
	base      Files
	autoSetup bool
	// offer is set when a coder has worked the commands out.
	offer string
	// codersSetup says that a coder has replaced the guessed setup with its own.
	codersSetup bool
	// frozen has the setups that can be guessed, for a gate that was found and for any other.
	frozen [2]*Frozen
}

// Resolve works commands out from the files of the base, which no coder has touched.
func Resolve(commands job.Commands, base Files) Plan {
	return resolve(commands, base, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

func resolve(commands job.Commands, base Files, installed func(program string) bool) Plan {
	plan := Plan{setup: string(commands.Setup), gate: string(commands.Gate), auto: commands.Gate == job.Auto, base: base}
	plan.autoSetup = commands.Setup == job.Auto
	found := detect(base, installed)
	plan.frozen = [2]*Frozen{found.frozen(true), found.frozen(false)}
	if plan.autoSetup {
		plan.setup = found.setup(plan.auto)
	}
	if commands.Format != job.Auto { // no formatter is ever guessed
		plan.format = string(commands.Format)
	}
	if plan.auto {
		plan.gate = found.gate()
		plan.definedIn = found.definedIn()
	}
	if string(commands.Test) != plan.gate {
		plan.test = string(commands.Test)
	}
	return plan
}

// SetupCommand is the setup's command line, or empty if there is none.
func (p Plan) SetupCommand() string { return p.setup }

// GateCommand is all that Judge runs, as a command line, or empty if that is nothing.
func (p Plan) GateCommand() string { return and(p.test, p.gate) }
