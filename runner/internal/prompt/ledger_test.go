package prompt

import (
	"testing"

	"github.com/drover/drover/app/job"
)

func TestLedgerRows(t *testing.T) {
	for want, replies := range map[job.RequirementState][]string{
		job.Done: {
			"- r1: done", "* **R1**: Done.\r\n", "1. r1 — done (404 if missing)", "- [x] `r1`: DONE ✅", "| r1 | done |", "- r1: not yet\n- r1: done",
		},
		job.Declined: {"- r1: declined — too risky", "- r1: Declined because\n  it is too risky"},
		job.Open: {
			"- r1: mostly done", "- r1: not done", "- r1: done, but untested", "- r1: done?", "- r1: done-ish", "- r1: done, if CI agrees", "- r1: declined",
			"- r1: done\n  except on Windows",
		},
		"": {"```\n- r1: done\n```", "~~~\n- r1: done", "> - r1: done", "    - r1: done", "- r11: done", "All of r1: done"},
	} {
		for _, reply := range replies {
			var got job.RequirementState
			if ledger := ReadLedger(nil, []job.Requirement{{ID: "r1"}}, []string{reply}); ledger != nil {
				got = ledger[0].State
			}
			if got != want {
				t.Errorf("%q leaves r1 %q, want %q", reply, got, want)
			}
		}
	}
}
