package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
)

// errOvertaken is a write that the facts no longer call for. The pass fails,
// and the next one reads them again.
var errOvertaken = errors.New("GitHub has moved on since the card was read")

// writer makes the writes for one card.
type writer struct {
	client
	repo        board.Repo
	owner, name string
	issue       int
}

// Apply makes one write for a card. Finding it already made is no error.
func (a *App) Apply(ctx context.Context, repo board.Repo, key board.Key, write board.Write) (receipt board.Receipt, err error) {
	w := writer{client: a.clientFor(repo.Installation), repo: repo, issue: key.Number}
	w.owner, w.name = place(repo)
	if !board.MovesCard(write) {
		ctx = deferrable(ctx)
	}
	switch write := write.(type) {
	case board.Approve:
		err = w.addLabels(ctx, board.Labels{write.Label})
	case board.AddLabels:
		err = w.addLabels(ctx, write.Names)
	case board.RemoveLabel:
		_, err = w.Issues.RemoveLabelForIssue(ctx, w.owner, w.name, w.issue, url.PathEscape(write.Name))
		err = unlessGone(err, nil)
	case board.EditIssue:
		_, _, err = w.Issues.Edit(ctx, w.owner, w.name, w.issue, &rest.IssueRequest{Body: &write.Body})
	case board.OpenIssue:
		receipt.Issue, err = w.openSubIssue(ctx, write)
	case board.CloseIssue:
		err = w.closeIssue(ctx, write)
	case board.PostComment:
		_, _, err = w.Issues.CreateComment(ctx, w.owner, w.name, write.On, &rest.IssueComment{Body: &write.Body})
	case board.EditComment:
		_, _, err = w.Issues.EditComment(ctx, w.owner, w.name, int64(write.ID), &rest.IssueComment{Body: &write.Body})
		err = unlessGone(err, errOvertaken)
	case board.DeleteComment:
		_, err = w.Issues.DeleteComment(ctx, w.owner, w.name, int64(write.ID))
		err = unlessGone(err, nil)
	case board.React:
		_, _, err = w.Reactions.CreateIssueCommentReaction(ctx, w.owner, w.name, int64(write.Comment), string(write.Reaction))
		err = unlessGone(err, nil)

	case board.OpenPull:
		receipt, err = w.openPull(ctx, write)
	case board.DescribePull:
		err = w.describePull(ctx, write)
	case board.Assign:
		_, _, err = w.Issues.AddAssignees(ctx, w.owner, w.name, write.Number, []string{string(write.Login)})
	case board.ClosePull:
		_, _, err = w.PullRequests.Edit(ctx, w.owner, w.name, write.Number, &rest.PullRequest{State: new("closed")})
	case board.MarkReady:
		err = w.markReady(ctx, write)
	case board.Reply:
		err = w.reply(ctx, write)
	case board.RequestReview:
		err = w.requestReview(ctx, write)
	case board.Rerun:
		_, err = w.Actions.RerunFailedJobsByID(ctx, w.owner, w.name, write.Run)
	case board.PostCheck:
		err = w.postCheck(ctx, write)
	case board.UpdateBranch:
		err = w.updateBranch(ctx, write)
	case board.Merge:
		err = w.merge(ctx, write)
	case board.Enqueue:
		err = w.enqueue(ctx, write)
	case board.Dequeue:
		err = w.dequeue(ctx, write)

	case board.SignCommit:
		receipt.Commit, err = w.signCommit(ctx, write)
	case board.SetAside:
		receipt.Commit, err = w.setAside(ctx, write)
	case board.DeleteBranch:
		err = w.deleteRef(ctx, heads+write.Name)
	case board.DeleteRef:
		err = w.deleteScratch(ctx, write)
	default:
		err = fmt.Errorf("no call is known for %T", write)
	}
	return receipt, err
}

// addLabels sends an object, where go-github sends a bare list that GitHub's
// description no longer has.
func (w writer) addLabels(ctx context.Context, names board.Labels) error {
	return send(ctx, w.client, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/labels", w.repo.Name, w.issue), map[string]board.Labels{"labels": names})
}

func (w writer) closeIssue(ctx context.Context, write board.CloseIssue) error {
	reason := "completed"
	if write.NotPlanned {
		reason = "not_planned"
	}
	_, _, err := w.Issues.Edit(ctx, w.owner, w.name, w.issue, &rest.IssueRequest{State: new("closed"), StateReason: &reason})
	return err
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
