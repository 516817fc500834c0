package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/cmd/drover/internal/history"
	"github.com/drover/drover/infra/sim/hub"
)

// rebuild is the replay of one commit.
type rebuild struct {
	*world
	history *history.History
	commit  history.Commit
	rules   policy.Policy
	// base is the branch that the pull request goes into.
	base   string
	thread *thread
}

func (w *world) replayCommit(ctx context.Context, past *history.History, commit history.Commit) (result, error) {
	b := &rebuild{world: w, history: past, commit: commit, base: past.Branch, thread: &thread{repo: w.repos[0]}}
	if err := b.rewind(ctx); err != nil {
		return result{}, err
	}
	began := time.Now()
	if err := b.file(ctx); err != nil {
		return result{}, err
	}
	if err := b.awaitMaintainersTurn(ctx); err != nil {
		return result{}, err
	}
	outcome, err := b.judge(ctx)
	if err != nil {
		return result{}, err
	}
	if outcome.isHeld() {
		err = b.abandon(ctx)
	} else {
		err = b.merge(ctx)
	}
	outcome.took = time.Since(began)
	return outcome, err
}

// rewind sets the base to the commit's real parent, whatever became of the card
// before, and waits until Drover has taken that in.
func (b *rebuild) rewind(ctx context.Context) error {
	if err := b.history.Push(ctx, b.remote(), b.base, b.commit.Parent); err != nil {
		return err
	}
	repo, err := b.readRepo(ctx)
	if err != nil {
		return err
	}
	b.rules, _ = repo.Rules() // An invalid policy holds the card, which then says why.
	if b.rules.Base != "" && b.rules.Base != b.base {
		b.base = b.rules.Base
		if err := b.history.Push(ctx, b.remote(), b.base, b.commit.Parent); err != nil {
			return err
		}
	}
	for _, reviewer := range b.rules.Review.Request {
		if isTeam := strings.Contains(reviewer, "/"); isTeam {
			continue
		}
		if err := b.hub.Grant(b.thread.repo, reviewer, hub.Write); err != nil {
			return err
		}
	}
	// A preflight that failed on the last base would hold this card too.
	return until(ctx, func() (bool, error) {
		failures, err := b.store.PreflightFailures(ctx, repo.ID)
		return len(failures) == 0, err
	})
}

// readRepo tells Drover of the push, whose webhook may be late or lost, and waits until it has read the policy.
func (b *rebuild) readRepo(ctx context.Context) (board.Repo, error) {
	name := forge.RepoName(b.thread.repo)
	repo, err := b.store.FindRepo(ctx, name)
	if err != nil {
		return repo, err
	}
	if err := b.store.Accept(ctx, due.Hint{About: due.AboutRepository, Installation: repo.Installation, Repo: repo.ID}); err != nil {
		return repo, err
	}
	if err := until(ctx, func() (bool, error) { return b.store.Idle(ctx) }); err != nil {
		return repo, err
	}
	return b.store.FindRepo(ctx, name)
}

func (b *rebuild) remote() string { return b.hub.As(maintainer).CloneURL(b.thread.repo) }

func (b *rebuild) file(ctx context.Context) (err error) {
	t := b.thread
	t.title, t.body = b.commit.Issue()
	labels := []string{b.rules.Labels.Ready}
	if len(b.rules.Ready.Require) > 0 {
		t.body = withRequiredParts(t.issue, b.rules.Ready.Require, b.commit.Changes)
		labels = append(labels, b.rules.Labels.SizePrefix+"architectural") // No other size may list any number of files.
	}
	// The maintainer judges the work first, so Drover must not merge it by itself.
	if b.rules.Merge.Auto {
		labels = append(labels, b.rules.Labels.MergeHold)
	}
	if b.scripted {
		if err := b.scriptCommit(ctx); err != nil {
			return err
		}
	}
	t.number, err = b.hub.As(maintainer).OpenIssue(t.repo, t.title, t.body, labels...)
	if err != nil {
		return fmt.Errorf("file %q: %w", t.title, err)
	}
	b.tell(t, maintainer, "files %q, from commit %s, and labels it %s", t.title, b.commit.Name.Short(), labels[0])
	return nil
}

// patience is how long a card of `drover demo --replay` may wait while nothing at all happens. Then its commit is held.
//
//drover:limit demo
const patience = 15 * time.Second

// awaitMaintainersTurn follows the card until Drover can do no more for it. That
// includes the waits that nobody here can end, such as for another runner or for midnight.
func (b *rebuild) awaitMaintainersTurn(ctx context.Context) error {
	lastActive := time.Now()
	return until(ctx, func() (bool, error) {
		if found, err := b.look(ctx, b.thread); !found {
			return false, err
		}
		card := b.thread.card
		if card.Row.Summary().HasQuestion() {
			lastActive = time.Now()
			return false, b.answerQuestion(b.thread)
		}
		retrying := card.Blocked != nil && !card.Blocked.Class.NeedsPerson()
		if !retrying && (card.Blocked != nil || card.NeedsPerson) {
			return true, nil
		}
		running, err := b.store.RunningJobs(ctx)
		if retrying || len(running) > 0 || card.UpdatedAt.After(lastActive) {
			lastActive = time.Now()
		}
		return time.Since(lastActive) > patience, err
	})
}

func (b *rebuild) merge(ctx context.Context) error {
	t := b.thread
	b.tell(t, maintainer, "merges pull request #%d", *t.card.PR)
	if err := b.hub.As(maintainer).Merge(t.repo, *t.card.PR, string(b.rules.Merge.Method)); err != nil {
		return err
	}
	return b.awaitLane(ctx, board.Done)
}

// abandon clears the held card away, so that it takes up none of the repository's limits.
func (b *rebuild) abandon(ctx context.Context) error {
	t, person := b.thread, b.hub.As(maintainer)
	b.tell(t, maintainer, "gives it up")
	if err := person.CloseNotPlanned(t.repo, t.number); err != nil {
		return err
	}
	if err := b.awaitLane(ctx, board.Cancelled); err != nil {
		return err
	}
	if t.card.PR == nil {
		return nil
	}
	return person.ClosePull(t.repo, *t.card.PR)
}

// awaitLane also waits for the card's last writes, and for its runner to stop.
func (b *rebuild) awaitLane(ctx context.Context, lane board.Lane) error {
	return until(ctx, func() (bool, error) {
		if _, err := b.look(ctx, b.thread); err != nil || b.thread.card.Lane != lane {
			return false, err
		}
		if running, err := b.store.RunningJobs(ctx); err != nil || len(running) > 0 {
			return false, err
		}
		return b.store.Idle(ctx)
	})
}
