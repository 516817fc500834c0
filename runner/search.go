package runner

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/completion"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/solve"
)

// searching is the workshop of a search. The first candidate is built in the job's
// own worktree, which from then on holds the best so far, and is checkpointed.
type searching struct {
	*bench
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
func (b *bench) search(ctx context.Context, task prompt.Task) error {
	fork, err := b.tree.Fork(ctx)
	if err != nil {
		return err
	}
	defer b.keepCheckpointing(ctx)()
	s := &searching{bench: b, task: task, fork: fork, fusion: b.runner.currentSettings().Fusion, earlier: b.tree.Generations()}
	plan := solve.Plan{Solve: b.Order.Solve, CanFuse: s.fusion.URL != ""}
	plan.Generations = s.generationsLeft()
	whySingle := b.whySingle()
	if whySingle != "" {
		plan.Mode = ""
	}
	report, err := solve.Run(ctx, plan, s)
	if err != nil {
		return err
	}
	if whySingle != "" {
		report.Outcome, report.Reason = job.Single, whySingle
	}
	b.result.Search = &report
	if plan.GoalCheck && b.result.Gate.Verdict != job.Failed {
		err = s.checkGoal(ctx)
	}
	b.mergeNotes(s.results[report.Chosen-1].Notes)
	b.step(report.String())
	return err
}

// whySingle is empty for a job that may build more than one candidate.
func (b *bench) whySingle() string {
	switch plan := b.Order.Solve; {
	case plan.Only != "":
	case plan.Mode == "":
		return "the policy has `solve: false`"
	case b.tree.Branch() != "":
		return "it builds on work that is already on the branch"
	case plan.Mode == job.Max:
	case b.plan.GateCommand() == "":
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
	case allowed.Seconds > 0 && s.meter.seconds() >= allowed.Seconds:
		return "The card has no time left for more."
	case allowed.CostUSD > 0 && s.result.Usage.CostUSD >= allowed.CostUSD:
		return "The card has no money left for more."
	}
	return ""
}

var errOvertaken = errors.New("another candidate passed first")

// Build makes a wave of candidates. Their worktrees stay until Keep.
func (s *searching) Build(ctx context.Context, wave []solve.Request, race bool) ([]solve.Candidate, error) {
	racing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if rung := wave[0].Rung; rung != job.AttemptRung {
		s.step("rung started", "rung", rung, "candidates", len(wave))
	}
	var (
		builders sync.WaitGroup
		built    = make([]solve.Candidate, len(wave))
		asides   = make([]*attempt, len(wave))
	)
	for i, request := range wave {
		c := s.newCandidate(request)
		asides[i] = c.attempt
		builders.Go(func() {
			if built[i] = c.generate(racing); race && built[i].Flawless {
				stop(errOvertaken)
			}
		})
	}
	builders.Wait()
	for _, aside := range asides {
		s.collect(aside)
	}
	if !slices.ContainsFunc(s.results, func(r job.Result) bool { return r.Head != "" }) {
		s.take(s.results[0]) // It tells of the job's failure.
		s.mergeNotes(s.results[0].Notes)
	}
	return built, context.Cause(ctx)
}

// collect takes over what a candidate has left.
func (s *searching) collect(aside *attempt) {
	s.results, s.result.Usage = append(s.results, aside.result), s.result.Usage.Plus(aside.result.Usage)
	if aside.tree != nil && aside.tree.IsSpare() {
		s.spares = append(s.spares, aside)
	}
}

// Keep makes a candidate the job's work.
func (s *searching) Keep(ctx context.Context, best solve.Candidate) error {
	result := s.results[best.Number-1]
	if err := s.tree.Adopt(ctx, result.Head); err != nil {
		return err
	}
	s.take(result)
	for _, spare := range s.spares {
		if spare.tree.Head() != result.Head {
			spare.tree.Remove(ctx)
			continue
		}
		spare.discard(ctx)()
		s.mergeNotes(spare.result.Notes)
	}
	s.spares = nil
	return s.tree.SetGenerations(s.earlier + len(s.results))
}

func (s *searching) take(from job.Result) {
	r := &s.result
	r.Reading = from.Reading
	r.Summary, r.Gate, r.Ledger, r.Coder, r.Tier = from.Summary, from.Gate, from.Ledger, from.Coder, from.Tier
}
