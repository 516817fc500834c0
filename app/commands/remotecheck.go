package commands

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/query"
)

// CheckedRemote is a remote that may be stored under its name.
type CheckedRemote struct {
	NewRemote
	// Snapshot is what is known of it, which may be only its identity.
	Snapshot query.Snapshot
	// Narrowed is true if its token does not read every board that the one before it did.
	Narrowed bool
}

// checkTimeout is how long a remote that is being added gets to answer. After that it counts as down.
//
//drover:limit portfolio
const checkTimeout = 10 * time.Second

// checkRemote tries the token, and keeps a name that is in use for the Drover that has it.
func (s *Commands) checkRemote(ctx context.Context, in NewRemote) (CheckedRemote, error) {
	answer, unanswered := s.tryToken(ctx, in)
	if errors.Is(unanswered, access.ErrUnknownToken) {
		return CheckedRemote{}, query.Invalid.Errorf("%s does not take this token, so nothing was changed; give one from `drover token create --role dispatch` there", in.URL)
	}
	old, snapshot, err := s.knownRemote(ctx, in.Name)
	if err != nil {
		return CheckedRemote{}, err
	}
	checked := CheckedRemote{NewRemote: in, Snapshot: snapshot}
	checked.Snapshot.Rollup.Identity = cmp.Or(answer.Identity, snapshot.Rollup.Identity)
	// Only one Drover takes a token, so the same token cannot lead to another.
	if old == nil || old.Token == in.Token {
		return checked, nil
	}
	switch identity := snapshot.Rollup.Identity; {
	case unanswered != nil:
		return CheckedRemote{}, query.Conflict.Errorf("the new token cannot be tried, so the old token is kept: %.500v", unanswered)
	case identity != "" && identity != answer.Identity:
		return CheckedRemote{}, query.Conflict.Errorf("%s is a different Drover than %s; give it another name, or remove %[2]s first", in.URL, in.Name)
	case identity == "" && strings.TrimRight(old.URL, "/") != strings.TrimRight(in.URL, "/"):
		return CheckedRemote{}, query.Conflict.Errorf("%s has never said which Drover it is; change its address and its token one at a time, or remove it first", in.Name)
	}
	checked.Narrowed = slices.ContainsFunc(snapshot.Rollup.Boards, func(was query.BoardRollup) bool {
		return !slices.ContainsFunc(answer.Boards, func(b query.BoardRollup) bool { return b.Repo == was.Repo })
	})
	return checked, nil
}

func (s *Commands) tryToken(ctx context.Context, in NewRemote) (query.Rollup, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	remote := s.Dial(query.Endpoint{Name: in.Name, URL: in.URL, Token: in.Token})
	return remote.Rollup(ctx, query.RollupQuery{BoardsQuery: query.BoardsQuery{Local: true, Limit: query.MaxPage}, Days: 1, Cards: 1})
}

// knownRemote gives no endpoint for a name that is free.
func (s *Commands) knownRemote(ctx context.Context, name string) (*query.Endpoint, query.Snapshot, error) {
	remotes, err := s.Store.Remotes(ctx)
	at := slices.IndexFunc(remotes, func(r query.Remote) bool { return r.Name == name })
	if err != nil || at < 0 {
		return nil, query.Snapshot{}, err
	}
	endpoint, err := s.Store.FindRemote(ctx, name)
	return endpoint, remotes[at].Snapshot, err
}
