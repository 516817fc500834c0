package reconcile

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/oneoff"
)

// ThreadStore is the store as a pass over a thread needs it.
type ThreadStore interface {
	LoadThread(ctx context.Context, key board.Key) (oneoff.Stored, error)
	// CommitThread stores all of a decision or none of it, and returns the thread with the ids of its new jobs.
	CommitThread(ctx context.Context, lease due.Lease, decision oneoff.Decision) (oneoff.Thread, error)
}

// ThreadHost is GitHub as a pass over a thread needs it.
type ThreadHost interface {
	// ReadTopic gives nil when nothing has the number. It goes on from how far a long
	// conversation was known, and says how far that is now.
	ReadTopic(ctx context.Context, repo board.Repo, number int, known board.Sifted) (*forge.Topic, board.Sifted, error)
	CanWrite(ctx context.Context, repo board.Repo, who forge.Login) (bool, error)
	Pushes(ctx context.Context, repo board.Repo, in forge.RepoName, branch string) (forge.Pushes, error)
	IsProtected(ctx context.Context, repo board.Repo, branch string) (bool, error)
	BranchRules(ctx context.Context, repo board.Repo, base string) (forge.BranchRules, error)
	Work(ctx context.Context, repo board.Repo, base, commit job.SHA) (forge.Work, error)
	Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error)
	Clock
}

// Threads makes the passes over the issues and pull requests that have one-offs.
type Threads struct {
	Store  ThreadStore
	GitHub ThreadHost
	Now    func() time.Time
	Log    *slog.Logger
}

// Pass brings one thread up to date.
func (t *Threads) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	stored, err := t.Store.LoadThread(ctx, lease.Key())
	switch {
	case err != nil:
		return time.Time{}, err
	case stored.Repo.Standing != board.Active:
		return time.Time{}, nil // The store marks the thread when access is back.
	}
	decision, err := t.decide(ctx, stored, lease.Number)
	if givesUp(lease, err) {
		t.Log.Warn("cannot read a thread until it changes", "thread", threadName(stored.Repo, lease), "error", err)
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	thread := stored.Thread
	if len(decision.Handled)+len(decision.Queue) > 0 || !reflect.DeepEqual(decision.Thread, thread) {
		thread, err = t.Store.CommitThread(ctx, lease, decision)
		if err != nil {
			return time.Time{}, err
		}
	}
	goesOn, err := t.write(ctx, lease, stored.Repo, thread, decision.Writes)
	if goesOn {
		return t.Now(), err
	}
	return decision.Again, err
}

func (t *Threads) decide(ctx context.Context, stored oneoff.Stored, number int) (oneoff.Decision, error) {
	facts := oneoff.Facts{Stored: stored, Number: number, ReadAt: t.Now()}
	var err error
	facts.Topic, facts.Thread.Sifted, err = t.GitHub.ReadTopic(ctx, stored.Repo, number, stored.Thread.Sifted)
	if err != nil {
		return oneoff.Decision{}, err
	}
	facts.Skew = t.GitHub.Skew()
	for {
		decision := oneoff.Decide(facts, t.Now())
		if !decision.Missing.Any() {
			return decision, nil
		}
		if err := t.answer(ctx, decision.Missing, &facts); err != nil {
			return oneoff.Decision{}, err
		}
	}
}

// answer adds to the facts what a decision has asked for.
func (t *Threads) answer(ctx context.Context, asked oneoff.MissingFacts, facts *oneoff.Facts) (err error) {
	repo := facts.Repo
	if len(asked.Writers) > 0 {
		return fill(&facts.Writers, asked.Writers, func(who forge.Login) (forge.Login, bool, error) {
			can, err := t.GitHub.CanWrite(ctx, repo, who)
			return who, can, err
		})
	}
	switch change := facts.Topic.Change; {
	case asked.Protected:
		facts.Protected, err = answered(t.GitHub.IsProtected(ctx, repo, change.Branch))
	case asked.Pushes:
		facts.Pushes, err = answered(t.GitHub.Pushes(ctx, repo, change.HeadRepo, change.Branch))
	case asked.Work != "":
		err = fill(&facts.Work, []job.SHA{asked.Work}, func(commit job.SHA) (job.SHA, forge.Work, error) {
			work, err := t.GitHub.Work(ctx, repo, change.Base.Head, commit)
			return commit, work, err
		})
	case asked.BranchRules:
		facts.BranchRules, err = answered(t.GitHub.BranchRules(ctx, repo, change.Base.Name))
	}
	return err
}

// write reports whether what has come of the writes calls for another pass.
func (t *Threads) write(ctx context.Context, lease due.Lease, repo board.Repo, thread oneoff.Thread, writes []forge.Write) (goesOn bool, _ error) {
	began := t.Now()
	for _, write := range writes {
		if oneoff.IsCourtesy(write) {
			if _, err := t.GitHub.Apply(ctx, repo, lease.Key(), write); err != nil {
				t.Log.Warn("write failed", "thread", threadName(repo, lease), "to", write.Purpose(), "error", err)
			}
			continue
		}
		// Slow writes may have put this one off, and its time to settle must run from now.
		if t.Now().Sub(began) > sendSlack {
			thread = thread.Sent(write, t.Now())
			if _, err := t.Store.CommitThread(ctx, lease, oneoff.Decision{Thread: thread}); err != nil {
				return false, err
			}
		}
		var follows bool
		result, err := t.GitHub.Apply(ctx, repo, lease.Key(), write)
		refusal, _ := errors.AsType[*Refusal](err)
		switch {
		case givesUp(lease, err):
			t.Log.Warn("GitHub refuses a write", "thread", threadName(repo, lease), "to", write.Purpose(), "error", err)
			thread, follows = thread.Refuse(write, refusal.Message)
		case refusal != nil:
			// It cannot land. A pass that only waited to see would succeed, and the refusals would never add up.
			_, unstored := t.Store.CommitThread(ctx, lease, oneoff.Decision{Thread: thread.Sent(write, time.Time{})})
			return false, errors.Join(fmt.Errorf("%s: %w", write.Purpose(), err), unstored)
		case err != nil:
			return false, fmt.Errorf("%s: %w", write.Purpose(), err)
		default:
			thread, follows = thread.Confirm(write, result)
		}
		goesOn = goesOn || follows
		if _, err := t.Store.CommitThread(ctx, lease, oneoff.Decision{Thread: thread}); err != nil {
			return false, err
		}
	}
	return goesOn, nil
}

// givesUp reports whether GitHub has refused often enough.
func givesUp(lease due.Lease, err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused && lease.Failures >= refusalRetries
}

func threadName(repo board.Repo, lease due.Lease) string {
	return forge.IssueRef{Repo: repo.Name, Number: lease.Number}.String()
}
