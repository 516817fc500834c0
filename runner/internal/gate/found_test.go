package gate

import (
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/infra/testenv"
)

func TestCanFail(t *testing.T) {
	testenv.Program(t, "make", "apt-get install make")
	base := commit{"Makefile": "idle:\n\t@true\nreal:\n\tgrep -q . code", "code": "1", "idle.sh": "#!/bin/sh\necho ok\nexit 0\n", "real.sh": "grep -q . code"}
	for line, want := range map[job.Command]bool{
		"true": false, "echo 'a; b' && ls code": false, "git --version": false, "make idle": false, "sh ./idle.sh": false, "make real || true": false,
		"make real": true, "sh real.sh": true,
	} {
		plan := Resolve(auto, base.load(t)).With(&job.Found{Gate: line})
		if got, err := plan.CanFail(t.Context(), base.shell(t)); got != want || err != nil {
			t.Errorf("%q gave %v, %v", line, got, err)
		}
	}
}

func TestTheOfferIsAPolicyWithOnlyWhatWasAuto(t *testing.T) {
	found := job.Found{Setup: "a: 'b' # c", Gate: "cd x\n\"$y\" ```"}
	rules, err := policy.Parse(policy.File{Text: Resolve(auto, nil).With(&found).Offer()})
	if err != nil || rules.Setup != found.Setup || rules.Gate != found.Gate {
		t.Errorf("got %q and %q, %v", rules.Setup, rules.Gate, err)
	}
	plan := Resolve(job.Commands{Setup: "mine", Gate: job.Auto}, nil).With(&job.Found{Setup: "theirs", Gate: "t"})
	if plan.setup != "mine" || plan.Offer() != "gate: t\n" {
		t.Errorf("got setup %q and offer %q", plan.setup, plan.Offer())
	}
}

func TestCause(t *testing.T) {
	for output, want := range map[string]string{
		"/bin/sh: 1: uv: not found":                                 "`uv` is not installed on the runner",
		"ok\nbash: line 3: bundle: command not found":               "`bundle` is not installed on the runner",
		"/usr/bin/env: ‘php’: No such file or directory":            "`php` is not installed on the runner",
		"npm error code EAI_AGAIN":                                  "a package registry or another host is out of the runner's reach",
		"Could not reach host gems.example.com.":                    "a package registry or another host is out of the runner's reach",
		"go: go.mod requires go >= 1.40 (running go 1.26)":          "the repository needs another version of a tool than the runner has",
		"--- FAIL: TestLookup\n    lookup_test.go:9: key not found": "",
	} {
		if got := Cause(output); got != want {
			t.Errorf("%q gave %q", output, got)
		}
	}
}
