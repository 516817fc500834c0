package github

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/app/spec"
)

// overlap is how far back each poll reaches, for changes that GitHub lists late.
const overlap = time.Minute

// Changes hints at the issues and pull requests that have changed since a
// cursor. The cursor moves only when something has, so an idle poll repeats its
// URL and is answered with a free 304.
func (a *App) Changes(ctx context.Context, repo board.Repo, watch reconcile.Watch, from reconcile.Cursor) ([]due.Hint, reconcile.Cursor, error) {
	if from.Listed {
		return a.changedSince(ctx, repo, from)
	}
	hints, listedAt, err := a.labelled(ctx, repo, watch.Labels)
	if err == nil && len(watch.Bots) > 0 {
		var updates []due.Hint
		updates, err = a.pullsBy(ctx, repo, watch.Bots)
		hints = append(hints, updates...)
	}
	if from.Listed = true; err != nil || from.Since.IsZero() {
		from.Since = listedAt.Add(-overlap)
		return hints, from, err
	}
	changed, next, err := a.changedSince(ctx, repo, from)
	return append(hints, changed...), next, err
}

func (a *App) changedSince(ctx context.Context, repo board.Repo, from reconcile.Cursor) ([]due.Hint, reconcile.Cursor, error) {
	// Newest first: an issue that changes while the pages are read then repeats
	// one, where the other order would skip one.
	issues, listedAt, err := a.listIssues(polling(ctx), repo, rest.IssueListByRepoOptions{State: "all", Since: from.Since, Sort: "updated", Direction: "desc"})
	if err != nil || len(issues) == 0 {
		return nil, from, err
	}
	var hints []due.Hint
	commented := false
	next := reconcile.Cursor{Listed: true, Since: listedAt.Add(-overlap), Seen: map[int]time.Time{}}
	for _, issue := range issues {
		number, changed := issue.GetNumber(), issue.GetUpdatedAt().Time
		if !from.Seen[number].Equal(changed) {
			hint := hintAt(repo, issue)
			hints = append(hints, hint)
			commented = commented || issue.GetComments() > 0
		}
		// Times are whole seconds, so one that is not over may hide another change.
		if changed.Before(listedAt) && !changed.Before(next.Since) {
			next.Seen[number] = changed
		}
	}
	if commented {
		err = a.findCommands(ctx, repo, from.Since, hints)
	}
	if err == nil && slices.ContainsFunc(hints, func(hint due.Hint) bool { return hint.About == due.AboutPull && !hint.Closed }) {
		err = a.findBranches(ctx, repo, hints)
	}
	return hints, next, err
}

// findBranches adds what the list of issues leaves out of a pull request, and
// without which one that a person opens from a card's branch would go unnoticed.
func (a *App) findBranches(ctx context.Context, repo board.Repo, hints []due.Hint) error {
	owner, name := place(repo)
	pulls, _, err := a.clientFor(repo.Installation).PullRequests.List(deferrable(ctx), owner, name,
		&rest.PullRequestListOptions{Sort: "updated", Direction: "desc", ListOptions: rest.ListOptions{PerPage: 100}})
	for _, pull := range pulls {
		if at := slices.IndexFunc(hints, func(hint due.Hint) bool { return hint.Number == pull.GetNumber() }); at >= 0 {
			hints[at].Branch = pull.GetHead().GetRef()
		}
	}
	return err
}

// findCommands flags the hints at issues that a new comment may make cards, and at those with a one-off command.
func (a *App) findCommands(ctx context.Context, repo board.Repo, since time.Time, hints []due.Hint) error {
	owner, name := place(repo)
	comments, err := pages(func(page rest.ListOptions) ([]*rest.IssueComment, *rest.Response, error) {
		const everyIssue = 0
		return a.clientFor(repo.Installation).Issues.ListComments(deferrable(ctx), owner, name, everyIssue, &rest.IssueListCommentsOptions{Since: &since, ListOptions: page})
	})
	commanded := map[string]bool{}
	oneOffs := map[string]bool{}
	for _, comment := range comments {
		number := path.Base(comment.GetIssueURL())
		commanded[number] = commanded[number] || spec.MayCommand(comment.GetBody())
		oneOffs[number] = oneOffs[number] || board.MayHaveOneOff(comment.GetBody())
	}
	for i, hint := range hints {
		hints[i].Commanded = commanded[strconv.Itoa(hint.Number)]
		hints[i].OneOff = oneOffs[strconv.Itoa(hint.Number)]
	}
	return err
}

// labelled finds the cards of a repository without reading its other issues.
func (a *App) labelled(ctx context.Context, repo board.Repo, entry forge.Labels) (hints []due.Hint, firstListedAt time.Time, err error) {
	for _, label := range entry {
		issues, listedAt, err := a.listIssues(deferrable(ctx), repo, rest.IssueListByRepoOptions{State: "open", Labels: []string{label}})
		if err != nil {
			return nil, listedAt, err
		}
		if firstListedAt.IsZero() {
			firstListedAt = listedAt
		}
		for _, issue := range issues {
			hints = append(hints, hintAt(repo, issue))
		}
	}
	return hints, firstListedAt, nil
}

// pullsBy lists all open pull requests, because GitHub's filter by author misses bots on some of its editions.
func (a *App) pullsBy(ctx context.Context, repo board.Repo, authors []forge.Login) (hints []due.Hint, err error) {
	owner, name := place(repo)
	pulls, err := pages(func(page rest.ListOptions) ([]*rest.PullRequest, *rest.Response, error) {
		return a.clientFor(repo.Installation).PullRequests.List(deferrable(ctx), owner, name, &rest.PullRequestListOptions{ListOptions: page})
	})
	for _, pull := range pulls {
		if author := forge.Login(pull.GetUser().GetLogin()); slices.ContainsFunc(authors, author.Is) {
			hints = append(hints, due.Hint{About: due.AboutPull, Installation: repo.Installation, Repo: repo.ID, Number: pull.GetNumber(), Author: author})
		}
	}
	return hints, err
}

// listIssues also gives the time of the listing by GitHub's clock, which is the
// one that a cursor is compared with.
func (a *App) listIssues(ctx context.Context, repo board.Repo, options rest.IssueListByRepoOptions) (issues []*rest.Issue, listedAt time.Time, err error) {
	owner, name := place(repo)
	issues, err = pages(func(page rest.ListOptions) ([]*rest.Issue, *rest.Response, error) {
		options.ListOptions = page
		issues, response, err := a.clientFor(repo.Installation).Issues.ListByRepo(ctx, owner, name, &options)
		if err == nil && listedAt.IsZero() {
			listedAt, err = http.ParseTime(response.Header.Get("Date"))
		}
		return issues, response, err
	})
	return issues, listedAt, unlessGone(err, reconcile.ErrOutOfReach)
}

func hintAt(repo board.Repo, issue *rest.Issue) due.Hint {
	hint := due.Hint{About: due.AboutIssue, Installation: repo.Installation, Repo: repo.ID, Number: issue.GetNumber()}
	if issue.IsPullRequest() {
		hint.About = due.AboutPull
		hint.Polled = true
		hint.Closed = issue.GetState() == "closed"
		hint.Author = forge.Login(issue.GetUser().GetLogin())
	}
	if issue.GetState() == "open" {
		for _, label := range issue.Labels {
			hint.Labels = append(hint.Labels, label.GetName())
		}
	}
	return hint
}
