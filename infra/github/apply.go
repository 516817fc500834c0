package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
)

// errOvertaken is a write that the facts no longer call for. The pass fails,
// and the next one reads them again.
var errOvertaken = errors.New("GitHub has moved on since the card was read")

// Apply makes one write for a card. Finding it already made is no error.
func (a *App) Apply(ctx context.Context, repo board.Repo, key board.Key, write board.Write) (board.Receipt, error) {
	c := a.clientFor(repo.Installation)
	owner, name := place(repo)
	later := deferrable(ctx)
	var err error
	switch w := write.(type) {
	case board.OpenPull:
		return c.openPull(ctx, repo, w)
	case board.DescribePull:
		_, _, err = c.PullRequests.Edit(later, owner, name, w.Number, &rest.PullRequest{Title: &w.Title, Body: &w.Body})
	case board.CloseIssue:
		_, _, err = c.Issues.Edit(ctx, owner, name, key.Number, &rest.IssueRequest{State: new("closed"), StateReason: new("completed")})
	case board.DeleteBranch:
		_, err = c.Git.DeleteRef(later, owner, name, "heads/"+w.Name)
		if says(err, "Reference does not exist") {
			err = nil
		}
	case board.AddLabels:
		// go-github sends a bare list, which GitHub's description no longer has.
		err = send(later, c, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/labels", repo.Name, key.Number), map[string]board.Labels{"labels": w.Names})
	case board.RemoveLabel:
		_, err = c.Issues.RemoveLabelForIssue(later, owner, name, key.Number, url.PathEscape(w.Name))
		err = unlessGone(err, nil)
	case board.PostComment:
		_, _, err = c.Issues.CreateComment(later, owner, name, w.On, &rest.IssueComment{Body: &w.Body})
	case board.EditComment:
		_, _, err = c.Issues.EditComment(later, owner, name, int64(w.ID), &rest.IssueComment{Body: &w.Body})
		err = unlessGone(err, errOvertaken)
	case board.DeleteComment:
		_, err = c.Issues.DeleteComment(later, owner, name, int64(w.ID))
		err = unlessGone(err, nil)
	default:
		err = fmt.Errorf("no call is known for %T", write)
	}
	return board.Receipt{}, err
}

// unlessGone replaces a 404.
func unlessGone(err, instead error) error {
	if hasStatus(err, http.StatusNotFound) {
		return instead
	}
	return err
}

// says reports whether err is a 422, which GitHub tells apart by text alone.
func says(err error, text string) bool {
	return hasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), text)
}

func (c client) openPull(ctx context.Context, repo board.Repo, w board.OpenPull) (board.Receipt, error) {
	owner, name := place(repo)
	pull, _, err := c.PullRequests.Create(ctx, owner, name, &rest.NewPullRequest{Title: &w.Title, Body: &w.Body, Head: &w.Branch, Base: &w.Base, Draft: &w.Draft})
	switch {
	case says(err, "A pull request already exists"):
		return board.Receipt{}, errOvertaken
	case w.Draft && says(err, "Draft pull requests are not supported"):
		w.Draft = false
		return c.openPull(ctx, repo, w)
	}
	return board.Receipt{Pull: pull.GetNumber()}, err
}

// CreateMissingLabels leaves a label that exists, in any letter case, as it is.
func (a *App) CreateMissingLabels(ctx context.Context, repo board.Repo, wanted []board.LabelDefinition) error {
	ctx = deferrable(ctx)
	c := a.clientFor(repo.Installation)
	owner, name := place(repo)
	existing, err := pages(func(page rest.ListOptions) ([]*rest.Label, *rest.Response, error) {
		return c.Issues.ListLabels(ctx, owner, name, &page)
	})
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(label board.LabelDefinition) bool {
		return slices.ContainsFunc(existing, func(has *rest.Label) bool { return strings.EqualFold(has.GetName(), label.Name) })
	})
	if !a.installation(repo.Installation).chores.AllowN(a.now(), len(missing)) {
		return postponed(a.now().Add(5*time.Minute), "labels are created a few repositories at a time")
	}
	for _, label := range missing {
		_, _, err := c.Issues.CreateLabel(ctx, owner, name, &rest.Label{Name: &label.Name, Color: &label.Color, Description: &label.Description})
		// A 422 is a label that was made meanwhile, as adding one to an issue does.
		if err != nil && !hasStatus(err, http.StatusUnprocessableEntity) {
			return err
		}
	}
	return nil
}
