package due

import (
	"context"
	"strings"
	"testing"
	"time"
)

func buggyPass(context.Context, Lease) (time.Time, error) { panic("a bug") }

func TestAPassThatPanicsFailsWithItsStack(t *testing.T) {
	worker := Worker{Passes: map[Kind]Pass{KindApp: buggyPass}, Lease: time.Minute}
	_, err := worker.underLease(t.Context(), Lease{Subject: App()})
	if err == nil || !strings.Contains(err.Error(), "a bug") || !strings.Contains(err.Error(), "buggyPass") {
		t.Errorf("got %v", err)
	}
}
