package solve

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// paperShop gives each candidate the next of its fates: "pass", "bite", "weak", "off",
// "outage", "no-diff", or else the output of failing tests. Its judge takes the last finalist.
type paperShop struct {
	fates []string
	waves []string
	kept  int
}

func (p *paperShop) Build(_ context.Context, wave []Request, _ bool) (built []Candidate, _ error) {
	words := string(wave[0].Rung)
	for _, request := range wave {
		c := Candidate{Candidate: job.Candidate{Number: request.Number, Rung: request.Rung, Coder: "coder"}}
		if request.Parent != nil {
			c.Parent = request.Parent.Number
		}
		switch fate := p.fates[request.Number-1]; fate {
		case "pass", "bite", "weak":
			c.Tests = job.Passed
			c.Bites = fate == "bite"
			c.Weakened = fate == "weak"
		case "off":
			c.Tests = job.GateOff
		case "outage":
			c.Failure = &job.Failure{Class: job.Unavailable}
		case "no-diff":
			c.Failure = &job.Failure{Class: job.NoDiff}
		default:
			c.Tests, c.Output = job.Failed, fate
		}
		built, words = append(built, c), fmt.Sprint(words, " ", c.Parent)
	}
	p.waves = append(p.waves, words)
	return built, nil
}

func (p *paperShop) Keep(_ context.Context, best Candidate) error { p.kept = best.Number; return nil }

func (*paperShop) Overspent() string { return "" }

func (p *paperShop) Judge(_ context.Context, finalists []Candidate) (Candidate, string) {
	p.waves = append(p.waves, fmt.Sprint("judge of ", len(finalists)))
	return finalists[len(finalists)-1], ""
}

func TestRun(t *testing.T) {
	plan := func(mode job.SolveMode, generations int, only job.Rung, canFuse bool) Plan {
		return Plan{Solve: job.Solve{Mode: mode, Candidates: 3, Generations: generations, Only: only}, CanFuse: canFuse}
	}
	ladder, fusing, maxed := plan(job.Ladder, 8, "", false), plan(job.Ladder, 8, "", true), plan(job.Max, 3, "", false)
	const hard = "9 failed|8 failed|3 failed|5 failed|4 failed|2 failed|6 failed|7 failed"
	for name, c := range map[string]struct {
		plan        Plan
		fates, want string
	}{
		"the most promising are refined":    {ladder, hard, "attempt 0, best-of-k 0 0 0, tree-search 3 4, tree-search 6 5: exhausted, keeps 6"},
		"fusion has its share":              {fusing, hard, "attempt 0, best-of-k 0 0 0, tree-search 3, tree-search 5, fusion 6, fusion 6: exhausted, keeps 6"},
		"the budget cuts a rung short":      {plan(job.Ladder, 3, "", true), hard, "attempt 0, best-of-k 0 0: exhausted, keeps 3"},
		"no plan is one attempt":            {Plan{}, hard, "attempt 0: exhausted, keeps 1"},
		"tree search on its own":            {plan("", 3, job.TreeRung, true), hard, "tree-search 0, tree-search 1, tree-search 2: exhausted, keeps 3"},
		"identical but for noise":           {ladder, "FAIL a (0.10s)|FAIL a (1.5s)|FAIL b|FAIL  a (2ms)", "attempt 0, best-of-k 0 0 0: stuck, keeps 1"},
		"one has got past the repeated":     {ladder, "2 failed|2 failed|2 failed|1 failed|pass|x", "attempt 0, best-of-k 0 0 0, tree-search 4 1: solved, keeps 5"},
		"silent failures are not identical": {ladder, "|||||pass", "attempt 0, best-of-k 0 0 0, tree-search 1 2: solved, keeps 6"},
		"code that does not build is last":  {plan(job.Ladder, 2, "", false), "FAIL app [build failed]|--- FAIL: a\n--- FAIL: b", "attempt 0, best-of-k 0: exhausted, keeps 2"},
		"weakened tests do not end it":      {ladder, "weak|a|pass|weak", "attempt 0, best-of-k 0 0 0: solved, keeps 3"},
		"a weakened one is refined":         {ladder, "weak|3 failed|4 failed|5 failed|pass|a", "attempt 0, best-of-k 0 0 0, tree-search 1 2: solved, keeps 5"},
		"unless try after try needs them":   {ladder, "a|weak|weak|weak", "attempt 0, best-of-k 0 0 0: solved, keeps 2"},
		"tests that bite need no judge":     {maxed, "pass|bite|weak", "max 0 0 0: solved, keeps 2"},
		"a first attempt that fails":        {ladder, "no-diff", "attempt 0: no-diff, keeps 0"},
		"an outage ends the job":            {ladder, "a|outage|outage|outage", "attempt 0, best-of-k 0 0 0: unavailable, keeps 1"},
		"a broken endpoint does not":        {fusing, "a|b|c|d|e|f|outage", "attempt 0, best-of-k 0 0 0, tree-search 1, tree-search 5, fusion 1: exhausted, keeps 1"},
		"one that passes needs no judge":    {maxed, "a|pass|no-diff", "max 0 0 0: solved, keeps 2"},
		"the judge decides when none pass":  {maxed, "a|b|no-diff", "max 0 0 0, judge of 2: exhausted, keeps 2"},
		"and when there are no tests":       {plan(job.Max, 8, "", true), "off|off|off", "max 0 0 0, judge of 3: unproven, keeps 3"},
	} {
		shop := &paperShop{fates: strings.Split(c.fates, "|")}
		report, err := Run(t.Context(), c.plan, shop)
		ending := string(report.Outcome)
		if err != nil {
			ending, _, _ = strings.Cut(err.Error(), ":")
		}
		if got := fmt.Sprintf("%s: %s, keeps %d", strings.Join(shop.waves, ", "), ending, shop.kept); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
