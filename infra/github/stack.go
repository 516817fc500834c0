package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

func (w writer) retarget(ctx context.Context, write forge.Retarget) error {
	change := &rest.PullRequest{Base: &rest.PullRequestBranch{Ref: &write.Base}}
	_, _, err := w.PullRequests.Edit(ctx, w.owner, w.name, write.Number, change)
	if says(err, "of a closed pull request") {
		return errOvertaken
	}
	return w.unlessBaseIsGone(ctx, write.Base, err)
}

// unlessBaseIsGone takes a refusal for news if the base was another card's branch, and has just been deleted.
func (w writer) unlessBaseIsGone(ctx context.Context, base string, refused error) error {
	if _, isCards := board.IssueOfBranch(base); !isCards || !hasStatus(refused, http.StatusUnprocessableEntity) {
		return refused
	}
	head, err := w.headOf(ctx, base)
	if err != nil || head == "" {
		return cmp.Or(err, errOvertaken)
	}
	return refused
}

// deleteBranch first gives the pull requests into a branch to its heir, as GitHub's own
// button does. Its API would close them. If one cannot be moved, the branch stays.
func (w writer) deleteBranch(ctx context.Context, branch, heir string) error {
	if heir == "" {
		return w.deleteRef(ctx, heads+branch)
	}
	stacked, err := pages(func(page rest.ListOptions) ([]*rest.PullRequest, *rest.Response, error) {
		return w.PullRequests.List(ctx, w.owner, w.name, &rest.PullRequestListOptions{Base: branch, ListOptions: page})
	})
	if err != nil {
		return err
	}
	for _, pull := range stacked {
		if err := w.retarget(ctx, forge.Retarget{Number: pull.GetNumber(), Base: heir}); err != nil {
			return err
		}
	}
	return w.deleteRef(ctx, heads+branch)
}

// reopenPull brings the deleted base back for a moment, because GitHub reopens no pull
// request without its base, and changes the base of none that is closed.
func (w writer) reopenPull(ctx context.Context, write forge.ReopenPull) error {
	head, err := w.headOf(ctx, write.Deleted)
	if err != nil {
		return err
	}
	isGone := head == ""
	moves := write.Deleted != write.Base.Name
	if isGone && !moves {
		return errOvertaken // The card below has yet to see that its branch is gone.
	}
	if isGone {
		if err := w.moveBranch(ctx, write.Deleted, "", write.Base.Head); err != nil {
			return err
		}
	}
	_, _, err = w.PullRequests.Edit(ctx, w.owner, w.name, write.Number, &rest.PullRequest{State: new("open")})
	switch {
	case isGone && hasStatus(err, http.StatusUnprocessableEntity):
		return errors.Join(err, w.deleteRef(ctx, heads+write.Deleted))
	case err != nil || !moves:
		return err
	case isGone:
		return w.deleteBranch(ctx, write.Deleted, write.Base.Name)
	}
	return w.retarget(ctx, forge.Retarget{Number: write.Number, Base: write.Base.Name})
}

// maxBranchPages bounds a list that is only shown to people.
const maxBranchPages = 5

// Branches lists the first few hundred of a repository's branches.
func (a *App) Branches(ctx context.Context, repo board.Repo) (names []string, err error) {
	owner, name := place(repo)
	branches, err := pages(func(page rest.ListOptions) ([]*rest.Branch, *rest.Response, error) {
		if page.Page > maxBranchPages {
			return nil, &rest.Response{}, nil
		}
		return a.clientFor(repo.Installation).Repositories.ListBranches(ctx, owner, name, &rest.BranchListOptions{ListOptions: page})
	})
	for _, branch := range branches {
		names = append(names, branch.GetName())
	}
	return names, err
}

// reopenings are the times that a pull request was reopened, or lost its base.
type reopenings struct {
	Nodes []struct {
		Type     string `graphql:"__typename"`
		Reopened struct {
			Actor     *actor
			CreatedAt time.Time
		} `graphql:"... on ReopenedEvent"`
		Deleted struct{ CreatedAt time.Time } `graphql:"... on BaseRefDeletedEvent"`
	}
}

// orphanLag is how far apart GitHub may date the deletion of a base, and the close that follows from it.
const orphanLag = 5 * time.Second

// addTo leaves out the App's own reopening, which only undoes the loss of a base.
func (r reopenings) addTo(pull *forge.Pull, bot forge.Login) {
	for _, event := range r.Nodes {
		isDeletion := event.Type == "BaseRefDeletedEvent"
		pull.Orphaned = isDeletion && pull.State == forge.PullClosed && pull.ClosedAt.Sub(event.Deleted.CreatedAt).Abs() <= orphanLag
		if by := event.Reopened.Actor.login(); !isDeletion && !by.Is(bot) {
			pull.OpenedBy = by
			pull.Reopened = true
			pull.ReopenedAt = event.Reopened.CreatedAt
		}
	}
}
