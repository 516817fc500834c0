package build

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/completion"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
	"github.com/drover/drover/runner/internal/work"
)

// searching is a search under way. The first candidate is built in the job's
// own worktree, which from then on holds the best so far, and is checkpointed.
type searching struct {
	*work.Checkout
	task prompt.Task
	// fork is the commit that the work has to differ from.
	fork   job.SHA
	fusion completion.Endpoint
	// earlier is how many generations went into the work that the job has resumed.
	earlier int
	// results are the candidates', in the order of their numbers.
	results []job.Result
}

// search leaves the best work that it finds as the worktree's Head, and its account in the result.
func search(ctx context.Context, co *work.Checkout, task prompt.Task) error {
	fork, err := co.Tree.Fork(ctx)
	if err != nil {
		return err
	}
	defer co.KeepCheckpointing(ctx)()
	s := &searching{Checkout: co, task: task, fork: fork, fusion: co.Host.Settings().Fusion, earlier: co.Tree.Generations()}
	plan := solve.Plan{Solve: co.Order.Solve, CanFuse: s.fusion.URL != ""}
	plan.Generations = s.generationsLeft()
	singleBecause := whySingle(co)
	if singleBecause != "" {
		plan.Mode = ""
	}
	report, err := solve.Run(ctx, plan, s)
	if err != nil {
		return err
	}
	if singleBecause != "" {
		report.Outcome = job.Single
		report.Reason = singleBecause
	}
	co.Result.Search = &report
	if plan.GoalCheck && co.Result.Gate.Verdict != job.Failed {
		err = s.checkGoal(ctx)
	}
	co.MergeNotes(s.results[report.Chosen-1].Notes)
	co.Step(report.String())
	return err
}

// whySingle is empty for a job that may build more than one candidate.
func whySingle(co *work.Checkout) string {
	switch plan := co.Order.Solve; {
	case plan.Only != "":
	case plan.Mode == "":
		return "the policy has `solve: false`"
	case co.Tree.Branch() != "":
		return "it builds on work that is already on the branch"
	case plan.Mode == job.Max:
	case co.Plan.GateCommand() == "":
		return "the repository has no test command"
	}
	return ""
}

func (s *searching) generationsLeft() int {
	return s.Order.Solve.Generations - s.earlier - len(s.results)
}

// Overspent holds the whole job against the allowance, as the card's budget will.
func (s *searching) Overspent() string {
	switch allowed := s.Order.Solve.Allowance; {
	case allowed.Seconds > 0 && s.Meter.Seconds() >= allowed.Seconds:
		return "The card has no time left for more."
	case allowed.CostUSD > 0 && s.Result.Usage.CostUSD >= allowed.CostUSD:
		return "The card has no money left for more."
	}
	return ""
}

var (
	errOvertaken = errors.New("another candidate passed first")
	errAsked     = errors.New("another candidate has a question")
)

// Build makes a wave of candidates. Their worktrees stay until Keep.
func (s *searching) Build(ctx context.Context, wave []solve.Request, race bool) ([]solve.Candidate, error) {
	racing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if rung := wave[0].Rung; rung != job.AttemptRung {
		s.Step("rung started", "rung", rung, "candidates", len(wave))
	}
	var (
		builders sync.WaitGroup
		built    = make([]solve.Candidate, len(wave))
		children = make([]*work.Job, len(wave))
	)
	for i, request := range wave {
		c := s.newCandidate(request)
		children[i] = c.Job
		builders.Go(func() {
			built[i] = c.generate(racing)
			if race && built[i].Flawless {
				stop(errOvertaken)
			}
			if asked(built[i]) {
				stop(errAsked)
			}
		})
	}
	builders.Wait()
	for _, child := range children {
		s.collect(child)
	}
	if !slices.ContainsFunc(s.results, func(r job.Result) bool { return r.Head != "" }) {
		s.take(s.results[0]) // It tells of the job's failure.
		s.MergeNotes(s.results[0].Notes)
	}
	if asked(built[0]) && ctx.Err() == nil {
		s.take(s.results[0])
		return nil, built[0].Failure
	}
	return built, context.Cause(ctx)
}

// asked reports whether a candidate's coder has stopped for a person, whose answer all would need.
func asked(c solve.Candidate) bool { return c.Failure != nil && c.Failure.Class == job.Question }

// collect takes over what a candidate has left.
func (s *searching) collect(child *work.Job) {
	s.results = append(s.results, child.Result)
	s.Result.Usage = s.Result.Usage.Plus(child.Result.Usage)
	s.Result.FirstRed = cmp.Or(s.Result.FirstRed, child.Result.FirstRed)
	if child.Tree != nil && child.Tree.IsSpare() {
		s.Spares = append(s.Spares, child)
	}
}

// Keep makes a candidate the job's work.
func (s *searching) Keep(ctx context.Context, best solve.Candidate) error {
	result := s.results[best.Number-1]
	if err := s.Tree.Adopt(ctx, result.Head); err != nil {
		return err
	}
	s.take(result)
	for _, spare := range s.Spares {
		if spare.Tree.Head() != result.Head {
			spare.Tree.Remove(ctx)
			continue
		}
		spare.Discard(ctx)()
		s.MergeNotes(spare.Result.Notes)
	}
	s.Spares = nil
	return s.Tree.SetGenerations(s.earlier + len(s.results))
}

func (s *searching) take(from job.Result) {
	s.Result.Reading = from.Reading
	s.Result.Assumptions = from.Assumptions
	s.Result.Steered = from.Steered
	s.Result.Summary = from.Summary
	s.Result.Gate = from.Gate
	s.Result.Proof = from.Proof
	s.Result.Exhibits = from.Exhibits
	s.Result.Ledger = from.Ledger
	s.Result.Coder = from.Coder
	s.Result.Tier = from.Tier
}
