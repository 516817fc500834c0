// Package policycheck gives a pull request that changes the policy a check run
// that validates it.
package policycheck

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// Progress is how far the look at one pull request has come. It is stored as JSON.
type Progress struct {
	// Harmless is the ETag of a list of files that did not have the policy.
	Harmless string `json:"harmless,omitempty"`
	// Head is the commit whose check was sent at SentAt, and Posted whether it is known to have arrived.
	Head   job.SHA   `json:"head,omitempty"`
	SentAt time.Time `json:"sent_at,omitzero"`
	Posted bool      `json:"posted,omitempty"`
}

// Store is the store as a pass over a pull request needs it.
type Store interface {
	LoadPolicyCheck(ctx context.Context, repo forge.RepoID, pull int) (board.Repo, Progress, error)
	SavePolicyCheck(ctx context.Context, lease due.Lease, progress Progress) error
}

// Host is GitHub as a pass over a pull request needs it.
type Host interface {
	// TouchesPolicy costs nothing while the pull request's files have the ETag harmless.
	TouchesPolicy(ctx context.Context, repo board.Repo, pull int, harmless string) (touches bool, etag string, err error)
	// ProposedPolicy gives the head of an open pull request, or none, and the policy there.
	ProposedPolicy(ctx context.Context, repo board.Repo, pull int) (head job.SHA, text string, err error)
	ChecksOn(ctx context.Context, repo board.Repo, commit job.SHA) (forge.Checks, error)
	Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (forge.WriteResult, error)
}

// Checker makes the passes over pull requests, whoever opened them.
type Checker struct {
	Store  Store
	GitHub Host
	Now    func() time.Time
	Log    *slog.Logger
}

// Pass gives one pull request's head its check, if it needs one.
func (c *Checker) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	repo, progress, err := c.Store.LoadPolicyCheck(ctx, lease.Repo(), lease.Number)
	if err != nil || repo.Standing != board.Active {
		return time.Time{}, err
	}
	name := fmt.Sprintf("%s#%d", repo.Name, lease.Number)
	again, err := c.check(ctx, lease, repo, progress)
	if refusal, refused := errors.AsType[*reconcile.Refusal](err); refused {
		c.Log.Warn("cannot check a pull request's policy until it changes", "pull", name, "error", refusal)
	} else if err != nil {
		return time.Time{}, fmt.Errorf("%s: %w", name, err)
	}
	return again, nil
}

func (c *Checker) check(ctx context.Context, lease due.Lease, repo board.Repo, progress Progress) (again time.Time, err error) {
	touches, etag, err := c.GitHub.TouchesPolicy(ctx, repo, lease.Number, progress.Harmless)
	if err != nil || !touches && etag == progress.Harmless {
		return again, err
	}
	if !touches {
		progress.Harmless = etag
		return again, c.Store.SavePolicyCheck(ctx, lease, progress)
	}
	head, text, err := c.GitHub.ProposedPolicy(ctx, repo, lease.Number)
	if err != nil || head == "" || head == progress.Head && progress.Posted {
		return again, err
	}
	if head != progress.Head {
		progress = Progress{Head: head}
	}
	again, err = forge.Once{
		SentAt: progress.SentAt,
		ReadAt: c.Now(),
		Find: func() (bool, error) {
			checks, err := c.GitHub.ChecksOn(ctx, repo, head)
			return checks.HasOurs(checkName), err
		},
		Record: func() error {
			progress = Progress{Head: head, SentAt: c.Now()}
			return c.Store.SavePolicyCheck(ctx, lease, progress)
		},
		Send: func() error {
			_, err := c.GitHub.Apply(ctx, repo, lease.Key(), verdict(repo, head, text))
			return err
		},
	}.Do()
	if err != nil || !again.IsZero() {
		return again, err
	}
	progress.Posted = true
	return again, c.Store.SavePolicyCheck(ctx, lease, progress)
}
