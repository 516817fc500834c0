package board_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
)

func TestAMistypedCommandGetsTheNearest(t *testing.T) {
	for typed, want := range map[board.Verb]string{
		"retyr": "retry", "rerty": "retry", "redy": "ready", "aprove": "approve", "approved": "approve", "cancle": "cancel", "fxi": "fix TEXT",
		"aks": "ask TEXT", "why": "ask TEXT", "stop": "block WHY", "back": "backlog", "unblock": "retry", "hlep": "help", "please": "fix TEXT",
		"revew": "review [TEXT]", "merge": "", "dance": "", "é": "", board.Verb(strings.Repeat("ready", 10_000)): "",
	} {
		advice := "Did you mean `/drover " + want + "`?"
		if want == "" {
			advice = "`/drover help` lists them."
		}
		if got := typed.Unknown(); !strings.HasSuffix(got, advice) || len(got) > 120 {
			t.Errorf("%.40s: %s", typed, got)
		}
	}
}
