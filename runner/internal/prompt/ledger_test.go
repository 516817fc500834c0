package prompt

import (
	"slices"
	"strings"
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

func FuzzReadLedger(f *testing.F) {
	for _, reply := range []string{
		"- r1: done\n- r2: declined — too risky", "| R1 | Done |\n| r2 | declined | because\n  it is |", "1. **r2**: done, but untested\n\n```\n- r1: done\n```",
	} {
		f.Add(reply)
	}
	requirements := []job.Requirement{{ID: "r1"}, {ID: "r2"}}
	read := func(messages ...string) []job.Disposition { return ReadLedger(nil, requirements, messages) }
	f.Fuzz(func(t *testing.T, reply string) {
		ledger := read(reply)
		if ledger != nil && !slices.EqualFunc(ledger, requirements, func(d job.Disposition, r job.Requirement) bool { return d.ID == r.ID }) {
			t.Fatalf("%q gives %+v, which is not one entry for each requirement", reply, ledger)
		}
		for _, d := range ledger {
			said := strings.Contains(strings.ToLower(reply), d.ID) && strings.Contains(strings.ToLower(reply), string(d.State))
			if d.State != job.Open && !said || (d.State == job.Declined) == (d.Reason == "") || len(d.Reason) > maxRemark || strings.ContainsAny(d.Reason, "\r\n") {
				t.Errorf("%q gives %+v", reply, d)
			}
		}
		if later := read(reply, "- r1: not yet"); later[0].State != job.Open || ledger != nil && later[1] != ledger[1] {
			t.Errorf("taking r1 back after %q gives %+v", reply, later)
		}
		if strings.Contains(reply, "\r") {
			return
		}
		if saved := read(strings.ReplaceAll(reply, "\n", "\r\n")); !slices.Equal(saved, ledger) {
			t.Errorf("%q gives %+v, and with CRLF %+v", reply, ledger, saved)
		}
		if echoed := read("> " + strings.ReplaceAll(reply, "\n", "\n> ")); echoed != nil {
			t.Errorf("%q gives %+v when it is only quoted", reply, echoed)
		}
	})
}
