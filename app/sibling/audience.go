package sibling

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// maxAsked bounds the people who are looked up one by one for an internal repository.
const maxAsked = 25

// audience is all who read a job's own repository. It asks GitHub only what it must, and once.
type audience struct {
	host       Host
	repo       board.Repo
	visibility func() (forge.Visibility, error)
	people     func() ([]forge.Login, error)
}

func newAudience(ctx context.Context, host Host, repo board.Repo) audience {
	visibility := func() (forge.Visibility, error) {
		found, err := host.LookUp(ctx, repo.Installation, repo.Name)
		if err == nil && found.ID != repo.ID {
			err = fmt.Errorf("%s has moved, or the App has lost it", repo.Name)
		}
		return found.Visibility, err
	}
	people := func() ([]forge.Login, error) { return host.Readers(ctx, repo.Installation, repo.Name) }
	return audience{host: host, repo: repo, visibility: sync.OnceValues(visibility), people: sync.OnceValues(people)}
}

// refuse says why the audience must not be shown a repository, if there is a reason.
func (a audience) refuse(ctx context.Context, sibling forge.Repository) (refusal, error) {
	if sibling.Visibility == forge.Public {
		return allowed, nil
	}
	own, err := a.visibility()
	switch {
	case err != nil:
		return notFound, err
	case own != forge.Private && own != forge.Internal:
		return notPublic, nil // This comes first, so that a public card does not tell which private names exist.
	case sibling.ID == 0 || !sibling.Name.Owner().Is(a.repo.Name.Owner()):
		return notFound, nil
	case own == forge.Internal && sibling.Visibility != forge.Internal:
		return notInternal, nil
	}
	why, err := a.compareReaders(ctx, sibling)
	if errors.Is(err, forge.ErrReadersHidden) {
		return readersHidden, nil
	}
	return why, err
}

func (a audience) compareReaders(ctx context.Context, sibling forge.Repository) (refusal, error) {
	ours, err := a.people()
	if err != nil {
		return readersHidden, err
	}
	theirs, err := a.host.Readers(ctx, a.repo.Installation, sibling.Name)
	if err != nil {
		return readersHidden, err
	}
	slices.Sort(theirs)
	unlisted := slices.DeleteFunc(slices.Clone(ours), func(who forge.Login) bool {
		_, isListed := slices.BinarySearch(theirs, who)
		return isListed
	})
	switch {
	case len(unlisted) == 0:
		return allowed, nil
	case sibling.Visibility != forge.Internal:
		return otherReaders, nil
	case len(unlisted) > maxAsked:
		return tooManyReaders, nil
	}
	for _, who := range unlisted {
		canRead, err := a.host.CanRead(ctx, a.repo.Installation, sibling.Name, who)
		if err != nil || !canRead {
			return otherReaders, err
		}
	}
	return allowed, nil
}
