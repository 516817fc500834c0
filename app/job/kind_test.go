package job_test

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
)

func TestEveryKindHasARow(t *testing.T) {
	if declared := testenv.Constants[job.Kind](t); !slices.Equal(declared, job.Kinds()) {
		t.Errorf("the constants are %v, and the table in kind.go has %v", declared, job.Kinds())
	}
	for _, kind := range job.Kinds() {
		if kind.Purpose() == "" {
			t.Errorf("%s has no purpose", kind)
		}
		if kind.Pushes() && (kind.Judges() || kind.IsSideWork() && !kind.IsOneOff()) {
			t.Errorf("%s may push, although no card and no thread would take its commit", kind)
		}
	}
}
