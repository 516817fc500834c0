package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// baselineCommit is the release that some rows are compared with.
const baselineCommit = "88c6f9e"

// build builds the drover in a source folder, as a release is built.
func build(ctx context.Context, source, program string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", program, "./cmd/drover")
	cmd.Dir = source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build drover: %w\n%s", err, said)
	}
	return nil
}

// buildBaseline takes the source from this clone's history.
func buildBaseline(ctx context.Context, program string) error {
	source := program + "-source"
	for _, args := range [][]string{
		{"clone", "--shared", "--no-checkout", ".", source},
		{"-C", source, "checkout", "--detach", baselineCommit},
	} {
		if said, err := exec.CommandContext(ctx, "git", args...).CombinedOutput(); err != nil {
			return fmt.Errorf("check out %s: %w\n%s", baselineCommit, err, said)
		}
	}
	return build(ctx, source, program)
}

// programIn gives the path that a flag names, or else builds the program there.
func programIn(dir, name, flag string, build func(program string) error) (string, error) {
	if flag != "" {
		return filepath.Abs(flag)
	}
	program := filepath.Join(dir, name)
	return program, build(program)
}

// beside adds the baseline's figure to a line. It has no say in the verdict, unless it is missing.
func (l line) beside(baseline line) line {
	l.figure += fmt.Sprintf(". On %s: %s", baselineCommit, strings.ReplaceAll(baseline.figure, "**", ""))
	if baseline.verdict == unmeasured {
		l.verdict = unmeasured
	}
	return l
}
