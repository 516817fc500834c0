package demo

import (
	"strings"

	"github.com/drover/drover/app/job"
)

var (
	oldTestsCells = map[job.OldOutcome]string{
		job.OldUntouched: "untouched", job.OldHold: "hold", job.OldBroken: "do not hold", job.OldExcused: "listed", job.OldUnchecked: "unchecked",
	}
	newTestsCells = map[job.NewOutcome]string{
		job.NewNone: "none", job.NewFail: "fail on base", job.NewDoNotBuild: "do not build on base", job.NewPass: "pass on base",
		job.NewOnly: "only tests", job.NewUnchecked: "unchecked",
	}
)

func (r result) proofCells() (oldTests, newTests string) {
	if r.proof == nil {
		return "-", "-"
	}
	return oldTestsCells[r.proof.Old.Outcome], newTestsCells[r.proof.New.Outcome]
}

// maxNamesCell keeps a list of tests or files on a line or two.
const maxNamesCell = 150

// explainProof says why Drover would not have merged a commit by itself.
func (w *world) explainProof(r result) {
	if r.proof == nil || !r.proof.NeedsPerson() || r.isHeld() {
		return
	}
	old := r.proof.Old
	why := "the gate fails with the base's versions"
	switch {
	case old.Outcome == job.OldUnchecked:
		why = old.Reason
	case old.Unbuilt:
		why = "the base's versions do not build"
	case old.Failed != nil:
		why = "the base's versions fail in " + cell(strings.Join(old.Failed, ", "), maxNamesCell)
	}
	w.print("%s would wait for a person: it changes %s, and %s.\n", r.commit.Short(), cell(strings.Join(old.Files, ", "), maxNamesCell), why)
}
