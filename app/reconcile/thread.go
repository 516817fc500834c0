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
	return decision.Again, t.write(ctx, lease, stored.Repo, thread, decision.Writes)
}

func (t *Threads) decide(ctx context.Context, stored oneoff.Stored, number int) (oneoff.Decision, error) {
	facts := oneoff.Facts{Stored: stored, Number: number, ReadAt: t.Now(), Writers: map[forge.Login]bool{}}
	var err error
	facts.Topic, facts.Thread.Sifted, err = t.GitHub.ReadTopic(ctx, stored.Repo, number, stored.Thread.Sifted)
	if err != nil {
		return oneoff.Decision{}, err
	}
	facts.Skew = t.GitHub.Skew()
	for {
		decision := oneoff.Decide(facts, t.Now())
		if len(decision.LookUp) == 0 {
			return decision, nil
		}
		for _, who := range decision.LookUp {
			facts.Writers[who], err = t.GitHub.CanWrite(ctx, stored.Repo, who)
			if err != nil {
				return oneoff.Decision{}, err
			}
		}
	}
}

func (t *Threads) write(ctx context.Context, lease due.Lease, repo board.Repo, thread oneoff.Thread, writes []forge.Write) error {
	began := t.Now()
	for _, write := range writes {
		comment, isComment := write.(forge.PostComment)
		if !isComment {
			// A reaction is a courtesy, and the reply does not depend on it.
			if _, err := t.GitHub.Apply(ctx, repo, lease.Key(), write); err != nil {
				t.Log.Warn("write failed", "thread", threadName(repo, lease), "to", write.Purpose(), "error", err)
			}
			continue
		}
		// Slow writes may have put this one off, and its time to settle must run from now.
		if t.Now().Sub(began) > sendSlack {
			thread = thread.Sent(comment, t.Now())
			if _, err := t.Store.CommitThread(ctx, lease, oneoff.Decision{Thread: thread}); err != nil {
				return err
			}
		}
		_, err := t.GitHub.Apply(ctx, repo, lease.Key(), comment)
		if givesUp(lease, err) {
			t.Log.Warn("GitHub does not take a reply", "thread", threadName(repo, lease), "error", err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", write.Purpose(), err)
		}
		thread = thread.Confirm(comment)
		if _, err := t.Store.CommitThread(ctx, lease, oneoff.Decision{Thread: thread}); err != nil {
			return err
		}
	}
	return nil
}

// givesUp reports whether GitHub has refused often enough.
func givesUp(lease due.Lease, err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return refused && lease.Failures >= refusalRetries
}

func threadName(repo board.Repo, lease due.Lease) string {
	return forge.IssueRef{Repo: repo.Name, Number: lease.Number}.String()
}
