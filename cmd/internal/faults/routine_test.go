package faults

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/routine"
)

// The oracle sees to it that no issue is filed twice. These stories add that each is filed at all.
func TestIssuesThatThePolicyFiles(t *testing.T) {
	for name, story := range map[string]func(*world){"routine": (*world).playRoutine, "red base": (*world).playRedBase} {
		t.Run(name, func(t *testing.T) { playSeeds(t, seedsAtCost(5), story, "issues filed") })
	}
}

// playRoutine has the routine's time, which is midnight, come in the middle of the storm.
func (w *world) playRoutine() {
	w.rules.Triggers = "routines: [{name: nightly, schedule: '@daily', title: a nightly run}]\n"
	wasKnown := false
	w.after(storm/2-time.Second, func() {
		state, err := w.store.Routines(context.Background(), w.github.Repo.ID)
		wasKnown = err == nil && len(state.Timers) == 1
	})
	w.endure()
	if wasKnown && w.restores == 0 && w.oracle.sent["the issue a nightly run"] == nil {
		w.violate("routine: its time has come, and no issue was filed")
	}
}

// playRedBase begins with a base whose check fails, and fails again.
func (w *world) playRedBase() {
	w.rules.Triggers = "red_base: {mend: true}\n"
	broken := w.github.Base
	w.github.change(false, func() { w.github.Report(broken, baseCheck, forge.CheckFailed) })
	w.endure()
	if w.github.Base == broken && w.oracle.tally["issues filed"] == 0 {
		w.violate("red base: it has stayed red, and no issue was filed")
	}
}

// baseCheck runs only on the base. It passes on every commit that a story has not broken.
const baseCheck = "integration"

// isNeedless reports whether an issue may close without a merge: someone has pushed to its red base, or its routine's coder has changed nothing.
func (w *world) isNeedless(number int) bool {
	g := w.github
	switch {
	case !g.Issues[number].Ours:
	case strings.HasPrefix(w.rules.Triggers, "red_base"):
		return !g.Checks[g.Base].Has(baseCheck)
	case strings.HasPrefix(w.rules.Triggers, "routines"):
		return slices.ContainsFunc(w.trace, func(line string) bool { return strings.Contains(line, "reports: failure "+string(job.NoDiff)) })
	}
	return false
}

// baseHost is GitHub as a pass over the bases reaches it.
type baseHost struct{ host }

func (h baseHost) Branch(ctx context.Context, _ board.Repo, _ string) (forge.Branch, error) {
	return read(ctx, h.host, func(g *boardtest.GitHub) forge.Branch {
		checks := g.Checks[g.Base]
		if !checks.Has(baseCheck) {
			checks = append(slices.Clone(checks), forge.Check{Name: baseCheck, State: forge.CheckPassed})
		}
		return forge.Branch{Name: "main", Head: forge.Commit{SHA: g.Base, Checks: checks}}
	})
}

func (h baseHost) Commit(ctx context.Context, _ board.Repo, sha job.SHA) (forge.Commit, error) {
	return always(ctx, h.host, forge.Commit{SHA: sha})
}

// Apply has the rerun fail at once.
func (h baseHost) Apply(ctx context.Context, _ board.Repo, _ board.Key, _ forge.Write) (forge.WriteResult, error) {
	if err := h.reach(ctx); err != nil {
		return forge.WriteResult{}, err
	}
	h.note("reruns the base's check")
	if g := h.github; g.Checks[g.Base].Has(baseCheck) {
		g.change(true, func() { g.Report(g.Base, baseCheck, forge.CheckFailed) })
	}
	return forge.WriteResult{}, errGateway // A lost answer brings the next look sooner than the sweep would.
}

func (h host) IssueState(ctx context.Context, _ board.Repo, number int) (reconcile.IssueState, error) {
	return read(ctx, h, func(g *boardtest.GitHub) reconcile.IssueState {
		switch issue := g.Read(number).Issue; {
		case issue == nil:
			return reconcile.IssueState{State: board.BlockerMissing}
		case issue.Open:
			return reconcile.IssueState{State: board.BlockerOpen}
		}
		return reconcile.IssueState{State: board.BlockerDone}
	})
}

func (s faultyStore) CommitRoutines(ctx context.Context, lease due.Lease, decision routine.Decision) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.CommitRoutines(ctx, lease, decision) })
}

func (s faultyStore) CommitBases(ctx context.Context, lease due.Lease, bases map[string]routine.Base, filings []routine.Filing) error {
	return s.transact(ctx, func(ctx context.Context) error { return s.Store.CommitBases(ctx, lease, bases, filings) })
}
