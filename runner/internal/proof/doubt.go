package proof

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// doubts returns the files of tests and settings that any round has weakened in answer to red checks, and
// those of them that are still so and that the brief does not list. CI may run tests that the gate does
// not, so the gate's pass on their old versions says nothing.
func (c Change) doubts(l layout) (ever, still []string) {
	if len(c.ForCI)+len(c.Doubted) == 0 {
		return nil, nil
	}
	round := c
	round.Edits = c.ForCI
	inRound := round.oldTests(l).mayWeaken().files()
	ever = slices.Clone(c.Doubted)
	for _, s := range c.oldTests(l).mayWeaken() {
		file := s.to.Path
		if slices.Contains(inRound, file) && !slices.Contains(ever, file) {
			ever = append(ever, file)
		}
		if slices.Contains(ever, file) && !s.listed {
			still = append(still, file)
		}
	}
	return ever[:min(len(ever), job.MaxProofList)], still
}

// mayHideFlake reports whether what failed in a flaky run may be a test that the change weakens.
// The change may be what makes it fail now and then, and no later run would show that.
func (p *prover) mayHideFlake(m mixture, flaky job.Gate) bool {
	failed := strings.Join(gate.FailedTests(flaky.Output), "\n")
	return slices.ContainsFunc(m.mayWeaken(), func(s swap) bool {
		declared := p.testsDeclaredIn(s.to)
		return failed == "" || declared == nil || slices.ContainsFunc(declared, func(name string) bool { return strings.Contains(failed, name) })
	})
}
