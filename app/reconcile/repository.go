package reconcile

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
)

// Cursor is how far a repository's changes have been read. The zero Cursor has
// read nothing.
type Cursor struct {
	// Listed is true once the issues with the present entry labels have been found.
	Listed bool      `json:"listed,omitempty"`
	Since  time.Time `json:"since,omitzero"`
	// Seen holds the issues listed after Since that need no second hint, with
	// the time of their last change.
	Seen map[int]time.Time `json:"seen,omitempty"`
}

// Watch is the part of a policy by which hints are sorted, without a call to GitHub.
type Watch struct {
	// Labels make an issue a card.
	Labels forge.Labels `json:"labels"`
	// Bots make each of their pull requests one.
	Bots []forge.Login `json:"bots,omitempty"`
	// Base is empty for the default branch.
	Base string `json:"base,omitempty"`
	// Routines and RedBase are true if the policy asks for those.
	Routines bool `json:"routines,omitempty"`
	RedBase  bool `json:"red_base,omitempty"`
}

func watchOf(rules policy.Policy) Watch {
	watch := Watch{Labels: board.EntryLabels(rules), Base: rules.Base, Routines: len(rules.Routines) > 0, RedBase: rules.RedBase.Mend}
	for _, login := range rules.Adopt.Logins() {
		watch.Bots = append(watch.Bots, forge.Login(login))
	}
	return watch
}

// MayMakeCard reports whether the issue or the pull request of a hint is worth a read, though it is no card yet.
func (w Watch) MayMakeCard(hint due.Hint) bool {
	return hint.Commanded || slices.ContainsFunc(w.Labels, hint.Labels.Has) || slices.ContainsFunc(w.Bots, hint.Author.Is)
}

// RepositoryStore is the store as a pass over a repository needs it.
type RepositoryStore interface {
	due.Sink
	LoadRepository(ctx context.Context, id forge.RepoID) (Tracked, error)
	// SavePolicy also saves the cursor, and marks the repository's labels, queue
	// and unfinished cards due.
	SavePolicy(ctx context.Context, lease due.Lease, repo Tracked, watch Watch) error
	SaveCursor(ctx context.Context, lease due.Lease, cursor Cursor) error
	MarkDue(ctx context.Context, subjects ...due.Subject) error
}

// Tracked is what the store knows about a repository.
type Tracked struct {
	board.Repo
	// PolicyRead is false until the policy has been read with the present defaults.
	PolicyRead bool
	Cursor     Cursor
}

// PolicyHost reads policy files.
type PolicyHost interface {
	// ReadPolicy gives the file on the default branch, or nothing.
	ReadPolicy(ctx context.Context, repo board.Repo) (string, error)
}

// RepositoryHost is GitHub as a pass over a repository needs it.
type RepositoryHost interface {
	PolicyHost
	// Changes hints at what has changed since a cursor. Unless that is Listed, it
	// also hints at all that is open, and has one of the watch's labels or is by one of its bots.
	Changes(ctx context.Context, repo board.Repo, watch Watch, from Cursor) ([]due.Hint, Cursor, error)
	CreateMissingLabels(ctx context.Context, repo board.Repo, labels []board.LabelDefinition) error
}

// Repositories makes the passes that find what webhooks did not bring.
type Repositories struct {
	Store  RepositoryStore
	GitHub RepositoryHost
	// Interval is the time between passes over one repository.
	Interval time.Duration
	Now      func() time.Time
}

// Pass reads a repository's policy and its recent changes.
func (r *Repositories) Pass(ctx context.Context, lease due.Lease) (time.Time, error) {
	repo, err := r.Store.LoadRepository(ctx, lease.Repo())
	if err != nil || repo.Standing != board.Active {
		return time.Time{}, err
	}
	err = r.readPolicy(ctx, lease, &repo)
	if err == nil {
		err = r.readChanges(ctx, lease, repo)
	}
	if errors.Is(err, ErrOutOfReach) {
		err = errors.Join(err, r.Store.MarkDue(ctx, due.Installation(repo.Installation)))
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%s: %w", repo.Name, err)
	}
	return r.Now().Add(r.Interval), nil
}

func (r *Repositories) readPolicy(ctx context.Context, lease due.Lease, repo *Tracked) error {
	text, err := r.GitHub.ReadPolicy(ctx, repo.Repo)
	if err != nil || repo.PolicyRead && text == repo.Policy.Own {
		return err
	}
	if repo.Name.Short() == board.DefaultsRepo && text != repo.Policy.Defaults {
		if err := r.Store.MarkDue(ctx, due.Installation(repo.Installation)); err != nil {
			return err
		}
	}
	repo.Policy.Own = text
	repo.Cursor.Listed = false // Other labels and bots may now make cards.
	rules, problems := repo.Rules()
	if len(problems) == 0 {
		repo.ValidPolicy = repo.Policy
	}
	return r.Store.SavePolicy(ctx, lease, *repo, watchOf(rules))
}

func (r *Repositories) readChanges(ctx context.Context, lease due.Lease, repo Tracked) error {
	rules, _ := repo.Rules()
	hints, cursor, err := r.GitHub.Changes(ctx, repo.Repo, watchOf(rules), repo.Cursor)
	if err != nil {
		return err
	}
	if err := r.Store.Accept(ctx, hints...); err != nil {
		return err
	}
	if reflect.DeepEqual(cursor, repo.Cursor) {
		return nil
	}
	return r.Store.SaveCursor(ctx, lease, cursor)
}

// LabelsPass creates the labels that a repository lacks. It is apart from Pass
// because it may have to wait its turn when many repositories arrive at once.
func (r *Repositories) LabelsPass(ctx context.Context, lease due.Lease) (time.Time, error) {
	repo, err := r.Store.LoadRepository(ctx, lease.Repo())
	if err != nil || repo.Standing != board.Active {
		return time.Time{}, err
	}
	rules, _ := repo.Rules()
	err = r.GitHub.CreateMissingLabels(ctx, repo.Repo, board.LabelDefinitions(rules))
	if _, refused := errors.AsType[*Refusal](err); refused && lease.Failures >= refusalRetries {
		return time.Time{}, nil
	}
	return time.Time{}, err
}
