package reconcile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/routine"
	"github.com/drover/drover/app/rule"
)

// BaseStore is the store as a pass over a repository's bases needs it.
type BaseStore interface {
	LoadRepository(ctx context.Context, id forge.RepoID) (Tracked, error)
	// Bases gives the watched ones by their branches.
	Bases(ctx context.Context, repo forge.RepoID) (map[string]routine.Base, error)
	// FiledCard is zero when there is no filing of that name.
	FiledCard(ctx context.Context, repo forge.RepoID, name string) (board.FiledChore, error)
	// CommitBases replaces the repository's bases, adds the filings, and marks the cards to which that is news.
	CommitBases(ctx context.Context, lease due.Lease, bases map[string]routine.Base, filings []routine.Filing) error
}

// BaseHost is GitHub as a pass over a repository's bases needs it.
type BaseHost interface {
	// Branch takes the empty name for the default branch.
	Branch(ctx context.Context, repo board.Repo, name string) (forge.Branch, error)
	Commit(ctx context.Context, repo board.Repo, sha job.SHA) (forge.Commit, error)
	CheckDetails(ctx context.Context, repo board.Repo, check forge.Check) (job.FailedCheck, error)
	Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error)
}

// Bases makes the passes that watch the checks on a repository's bases, if its policy asks for that.
type Bases struct {
	Store  BaseStore
	GitHub BaseHost
	// Interval is the time between passes while there is something to wait for.
	Interval time.Duration
	Now      func() time.Time
	Log      *slog.Logger
}

// quietWatch is the least time between looks at a green base. Only a push can change it, and CI takes about as long.
const quietWatch = 2 * time.Minute

// basesPass gathers what follows from the looks at each base.
type basesPass struct {
	*Bases
	repo  board.Repo
	rules policy.Policy

	before, after map[string]routine.Base
	filings       []routine.Filing
	reruns        []forge.Rerun
	again         time.Time
}

// Pass reads each watched branch, commits, and then sends the reruns.
func (b *Bases) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	tracked, err := b.Store.LoadRepository(ctx, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	rules, problems := tracked.Rules()
	if tracked.Standing != board.Active || len(problems) > 0 {
		return time.Time{}, nil // Whatever ends that brings another look.
	}
	p := basesPass{Bases: b, repo: tracked.Repo, rules: rules, after: map[string]routine.Base{}}
	p.before, err = b.Store.Bases(ctx, p.repo.ID)
	if err != nil {
		return time.Time{}, err
	}
	for _, name := range rules.Watched() {
		if err := p.watch(ctx, name); err != nil {
			return time.Time{}, fmt.Errorf("%s: %w", p.repo.Name, err)
		}
	}
	if !reflect.DeepEqual(p.before, p.after) {
		if err := b.Store.CommitBases(ctx, lease, p.after, p.filings); err != nil {
			return time.Time{}, err
		}
	}
	return p.again, p.sendReruns(ctx)
}

func (p *basesPass) watch(ctx context.Context, name string) error {
	p.again = rule.Sooner(p.again, p.Now().Add(max(p.Interval, quietWatch)))
	branch, err := p.GitHub.Branch(ctx, p.repo, name)
	_, isDouble := p.after[branch.Name]
	if err != nil || branch.Head.SHA == "" || isDouble {
		return err
	}
	base := p.before[branch.Name]
	look := routine.Look{Branch: branch, Policy: p.rules, Paused: p.repo.Paused, Now: p.Now()}
	if base.Spell != nil {
		look.Card, err = p.Store.FiledCard(ctx, p.repo.ID, base.Spell.Filing)
		if err != nil {
			return err
		}
	}
	step := routine.Watch(base, look)
	p.after[branch.Name] = step.Base
	p.reruns = slices.Concat(p.reruns, step.Reruns)
	p.again = rule.Sooner(p.again, step.Again)
	if step.Busy {
		p.again = rule.Sooner(p.again, p.Now().Add(p.Interval))
	}
	if len(step.Failed) == 0 {
		return nil
	}
	evidence, err := p.gather(ctx, branch.Head, step.Failed)
	p.filings = append(p.filings, step.Base.Filing(p.repo, p.rules, name == p.rules.Base, evidence))
	return err
}

func (p *basesPass) gather(ctx context.Context, head forge.Commit, failed forge.Checks) (routine.Evidence, error) {
	evidence := routine.Evidence{Failed: failed, Commits: []forge.Commit{head}}
	for _, check := range failed[:min(len(failed), routine.MaxLogs)] {
		details, err := p.GitHub.CheckDetails(ctx, p.repo, check)
		if err != nil {
			return evidence, err
		}
		evidence.Details = append(evidence.Details, details)
	}
	for sha := evidence.NextCommit(); sha != ""; sha = evidence.NextCommit() {
		commit, err := p.GitHub.Commit(ctx, p.repo, sha)
		if err != nil {
			return evidence, err
		}
		evidence.Commits = append(evidence.Commits, commit)
	}
	return evidence, nil
}

// sendReruns lets a refusal pass. The failure then stays as it is, and that leads to a card.
func (p *basesPass) sendReruns(ctx context.Context) error {
	for _, rerun := range p.reruns {
		_, err := p.GitHub.Apply(ctx, p.repo, board.Key{Repo: p.repo.ID}, rerun)
		if _, refused := errors.AsType[*Refusal](err); refused {
			p.Log.Warn("write refused", "repo", p.repo.Name, "to", rerun.Purpose(), "error", err)
		} else if err != nil {
			return fmt.Errorf("%s: %s: %w", p.repo.Name, rerun.Purpose(), err)
		}
	}
	return nil
}
