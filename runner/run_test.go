package runner

import (
	"testing"

	"github.com/drover/drover/app/job"
)

// A job whose kind has no flow would wait for ever for a runner that can do it.
func TestEveryKindOfJobHasAFlow(t *testing.T) {
	t.Parallel()
	flows := newFlows()
	for _, kind := range job.Kinds() {
		if flows[kind] == nil {
			t.Errorf("newFlows has no flow for %s", kind)
		}
	}
}
