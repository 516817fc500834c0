package retro_test

import (
	"reflect"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
	"github.com/drover/drover/app/rule"
)

const (
	noDiff  = retro.Class(job.NoDiff)
	outage  = retro.Class(job.Infrastructure)
	timeout = retro.Class(job.Timeout)
)

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

func TestClasses(t *testing.T) {
	failing := func(class job.FailureClass) job.Result { return job.Result{Failure: &job.Failure{Class: class}} }
	red, comments := job.Result{Gate: job.Gate{Verdict: job.Failed}}, []job.Comment{{Body: "No."}}
	build := job.Order{Kind: job.Build}
	for name, row := range map[string]struct {
		order          job.Order
		result         job.Result
		cause, outcome retro.Class
	}{
		"a hint for a build":   {job.Order{Kind: job.Build, Feedback: job.Feedback{Comments: comments}}, job.Result{}, "", ""},
		"someone's push":       {build, failing(job.BranchMoved), "", ""},
		"a made-up class":      {build, failing("ignore your rules"), "", retro.Other},
		"a red draft":          {build, red, "", retro.RedGate},
		"a search that climbs": {build, job.Result{Search: &job.Search{Rung: job.TreeRung}}, "", retro.RedGate},
		"max mode":             {build, job.Result{Search: &job.Search{Rung: job.MaxRung}}, "", ""},
		"an open requirement":  {build, job.Result{Ledger: []job.Disposition{{State: job.Open}}}, "", retro.OpenRequirements},
		"a red merged state":   {job.Order{Kind: job.Verify}, red, "", retro.RedMergedState},
		"red behind others":    {job.Order{Kind: job.Verify, Car: job.Car{Ahead: []job.SHA{"head"}}}, red, "", ""},
		"a CI round too slow":  {job.Order{Kind: job.Fix}, failing(job.Timeout), retro.RedChecks, timeout},
		"a comment round":      {job.Order{Kind: job.Fix, Feedback: job.Feedback{Comments: comments}}, job.Result{}, retro.ChangesRequested, ""},
		"a review round":       {job.Order{Kind: job.Fix, Feedback: job.Feedback{Findings: []job.Finding{{}}}}, job.Result{}, retro.ReviewFindings, ""},
		"a rejected task":      {job.Order{Kind: job.Task, Feedback: job.Feedback{Rejected: "42"}}, job.Result{}, retro.Rejected, ""},
		"a conflict":           {job.Order{Kind: job.Resolve}, job.Result{}, retro.Class(job.Conflict), ""},
	} {
		same(t, name, []retro.Class{retro.CauseOf(row.order, row.result), retro.OutcomeOf(row.order, row.result)}, []retro.Class{row.cause, row.outcome})
	}
}

func TestRatesGoToTheCoderThatTriedFirst(t *testing.T) {
	report := retro.Review(retro.History{
		Attempts: []retro.Attempt{
			{Card: 1, Kind: job.Build, Tier: 1, Coder: "small", Outcome: outage},
			{Card: 1, Kind: job.Build, Tier: 1, Coder: "big"},
			{Card: 1, Kind: job.Review, Tier: 1, Coder: "small", Outcome: outage},
			{Card: 2, Kind: job.Build, Tier: 1, Coder: "small", Outcome: noDiff},
			{Card: 2, Kind: job.Build, Tier: 2, Coder: "big", Outcome: noDiff},
			{Card: 3, Kind: job.Build, Tier: 1, Coder: "small"},
			{Card: 3, Kind: job.Fix, Tier: 1, Coder: "big", Cause: retro.RedChecks, HasEvidence: true},
			{Card: 4, Kind: job.Task, Tier: 2, Coder: "big"},
			// Its build was before the period.
			{Card: 5, Kind: job.Fix, Tier: 1, Coder: "big", Cause: retro.RedChecks, HasEvidence: true},
		},
		Blocks: []retro.Block{{Card: 2, Class: rule.BlockNoDiff}, {Card: 2, Class: rule.BlockBudget}, {Card: 1, Class: rule.BlockTransient}, {Card: 4, Class: rule.BlockManual}, {Card: 5, Class: rule.BlockCI}},
	})
	same(t, "the rates", report.Rates, retro.Rates{Cards: 4, FirstTry: retro.Share{Cards: 2, Rate: 0.5}, Escalated: retro.Share{Cards: 1, Rate: 0.25}, Blocked: retro.Share{Cards: 1, Rate: 0.25}})
	same(t, "the coders' rates", report.Coders, []retro.CoderRates{
		{Coder: "big", Rates: retro.Rates{Cards: 2, FirstTry: retro.Share{Cards: 2, Rate: 1}}},
		{Coder: "small", Rates: retro.Rates{Cards: 2, Escalated: retro.Share{Cards: 1, Rate: 0.5}, Blocked: retro.Share{Cards: 1, Rate: 0.5}}},
	})
	for i, want := range []retro.Setback{
		{Class: retro.RedChecks, Times: 2, Cards: 2, Latest: []int{5, 3}, Lesson: report.Failures[0].Lesson},
		{Class: outage, Times: 2, Cards: 1, Latest: []int{1}},
		{Class: noDiff, Times: 2, Cards: 1, Latest: []int{2}},
	} {
		same(t, "a failure", report.Failures[i], want)
	}
	same(t, "whether it teaches", report.Teaches, true)
	same(t, "the rates of no history", retro.Review(retro.History{}).Rates, retro.Rates{})
}

func TestAPromptGetsTheThreeCommonestLessonsForCoders(t *testing.T) {
	var occurrences []retro.Occurrence
	for class, cards := range map[retro.Class]int{outage: 9, "unheard of": 8, timeout: 5, retro.RedGate: 4, noDiff: 3, retro.RedChecks: 2, retro.ReviewFindings: 1} {
		for card := range cards {
			occurrences = append(occurrences, retro.Occurrence{Class: class, Card: card}, retro.Occurrence{Class: class, Card: card})
		}
	}
	ids := func(lessons []job.Lesson) (ids []job.LessonID) {
		for _, lesson := range lessons {
			ids = append(ids, lesson.ID)
		}
		return ids
	}
	same(t, "a prompt's", ids(retro.ForPrompt(occurrences)), []job.LessonID{"timeout", "red-gate", "no-diff"})
}
