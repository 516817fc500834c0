// Package commands is every use case that changes something for a caller. None
// changes a card or calls GitHub: each stores a request under the caller's name,
// and a pass carries it out.
package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

// Store is the store as these use cases need it.
type Store interface {
	// FindBoard returns query.ErrNoBoard unless the App is on the repository.
	FindBoard(ctx context.Context, name forge.RepoName) (board.Repo, error)
	// Peek gives an issue's card and repository, each nil if it is not stored.
	Peek(ctx context.Context, key board.Key) (*board.Repo, *board.Card, error)

	accountStore
	commandStore
	dispatchStore
	choreStore
	routineStore
	linkStore
	outboxStore
	trialStore
	adminStore
}

// Commands is every use case that changes something.
type Commands struct {
	Store Store
	// Dial is for trying the token of a remote that is being added.
	Dial func(query.Endpoint) query.RemoteReader
	// Patience is how long a caller is kept waiting to hear what a pass has made
	// of their request. After that they are told that it is pending.
	Patience time.Duration
	Now      func() time.Time
}

// Keyed is part of an input that is safe to send again.
type Keyed struct {
	Key string `json:"idempotency_key,omitempty" doc:"Any name that you choose. A retry with the same key does nothing more, and gets the same answer."`
}

// DefaultKey sets the key, unless there is one.
func (k *Keyed) DefaultKey(key string) { k.Key = cmp.Or(k.Key, strings.Trim(key, `"`)) }

func (k Keyed) key() (string, error) {
	key := cmp.Or(strings.TrimSpace(k.Key), strings.ToLower(rand.Text()[:16]))
	return key, query.CheckKey("idempotency_key", key)
}

// board finds a repository in which the caller may do what takes a role.
func (s *Commands) board(ctx context.Context, caller access.Caller, role access.Role, name forge.RepoName) (board.Repo, error) {
	if err := caller.Require(role); err != nil {
		return board.Repo{}, err
	}
	name = portfolio.RepoNamed(string(name))
	if portfolio.RemoteOf(name) != "" {
		return board.Repo{}, query.Invalid.Errorf("a remote takes only dispatches and commands from here; send this to the remote itself")
	}
	if !caller.Scope.Covers(name) {
		return board.Repo{}, query.ErrNoBoard
	}
	return s.Store.FindBoard(ctx, name)
}

func requireActive(repo board.Repo) error {
	if repo.Standing != board.Active {
		return query.Conflict.Errorf("%s is %s, so Drover cannot write to it", repo.Name, repo.Standing)
	}
	return nil
}

func parse(field string, name portfolio.Name) (portfolio.Ref, error) {
	ref, err := name.Parse()
	if err != nil {
		return ref, query.Invalid.Errorf("%s: %v", field, err)
	}
	return ref, nil
}

const glance = 40 * time.Millisecond

// await asks until there is an outcome, or patience runs out.
func (s *Commands) await(ctx context.Context, settled func() (bool, error)) error {
	for patience := time.After(s.Patience); ; {
		if done, err := settled(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-patience:
			return nil
		case <-time.After(glance):
		}
	}
}
