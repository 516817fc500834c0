package board_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestAHeldPullRequestSaysWhatAnApprovalDoes(t *testing.T) {
	for outcome, isHeld := range map[job.OldOutcome]bool{job.OldBroken: true, job.OldUnchecked: true, job.OldExcused: false, job.OldHold: false} {
		b := proved(t, "", weakened(outcome))
		b.settle()
		opening, _, _ := strings.Cut(b.Issues[1].Pull().Body, "Closes #1.")
		if strings.Contains(opening, "Approving this pull request accepts its changes to the old tests.") != isHeld {
			t.Errorf("with %s, it opens with\n%s", outcome, opening)
		}
	}
}
