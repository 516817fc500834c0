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
	"github.com/drover/drover/app/forge"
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
func (a *App) Apply(ctx context.Context, repo board.Repo, key board.Key, write forge.Write) (result forge.WriteResult, err error) {
	w := writer{client: a.clientFor(repo.Installation), repo: repo, issue: key.Number}
	w.owner, w.name = place(repo)
	if !board.MovesCard(write) {
		ctx = deferrable(ctx)
	}
	switch write := write.(type) {
	case forge.Approve:
		err = w.addLabels(ctx, forge.Labels{write.Label})
	case forge.AddLabels:
		err = w.addLabels(ctx, write.Names)
	case forge.RemoveLabel:
		_, err = w.Issues.RemoveLabelForIssue(ctx, w.owner, w.name, w.issue, url.PathEscape(write.Name))
		err = unlessGone(err, nil)
	case forge.EditIssue:
		_, _, err = w.Issues.Edit(ctx, w.owner, w.name, w.issue, &rest.IssueRequest{Body: &write.Body})
	case forge.OpenIssue:
		result.Issue, err = w.openIssue(ctx, write)
	case forge.CloseIssue:
		err = w.closeIssue(ctx, write)
	case forge.PostComment:
		_, _, err = w.Issues.CreateComment(ctx, w.owner, w.name, write.On, &rest.IssueComment{Body: &write.Body})
	case forge.EditComment:
		_, _, err = w.Issues.EditComment(ctx, w.owner, w.name, int64(write.ID), &rest.IssueComment{Body: &write.Body})
		err = unlessGone(err, errOvertaken)
	case forge.DeleteComment:
		_, err = w.Issues.DeleteComment(ctx, w.owner, w.name, int64(write.ID))
		err = unlessGone(err, nil)
	case forge.React:
		_, _, err = w.Reactions.CreateIssueCommentReaction(ctx, w.owner, w.name, int64(write.Comment), string(write.Reaction))
		err = unlessGone(err, nil)

	case forge.OpenPull:
		result, err = w.openPull(ctx, write)
	case forge.DescribePull:
		err = w.describePull(ctx, write)
	case forge.Assign:
		_, _, err = w.Issues.AddAssignees(ctx, w.owner, w.name, write.Number, []string{string(write.Login)})
	case forge.ClosePull:
		_, _, err = w.PullRequests.Edit(ctx, w.owner, w.name, write.Number, &rest.PullRequest{State: new("closed")})
	case forge.Retarget:
		err = w.retarget(ctx, write)
	case forge.ReopenPull:
		err = w.reopenPull(ctx, write)
	case forge.MarkReady:
		err = w.markReady(ctx, write)
	case forge.Reply:
		err = w.reply(ctx, write)
	case forge.PostReview:
		err = w.postReview(ctx, write)
	case forge.ResolveThread:
		err = w.resolveThread(ctx, write)
	case forge.RequestReview:
		err = w.requestReview(ctx, write)
	case forge.Rerun:
		_, err = w.Actions.RerunFailedJobsByID(ctx, w.owner, w.name, write.Run)
	case forge.PostCheck:
		err = w.postCheck(ctx, write)
	case forge.UpdateBranch:
		err = w.updateBranch(ctx, write)
	case forge.Merge:
		err = w.merge(ctx, write)
	case forge.Enqueue:
		err = w.enqueue(ctx, write)
	case forge.Dequeue:
		err = w.dequeue(ctx, write)

	case forge.PublishCommit:
		result.Commit, err = w.publishCommit(ctx, write)
	case forge.SetAside:
		result.Commit, err = w.setAside(ctx, write)
	case forge.DeleteBranch:
		err = w.deleteBranch(ctx, write.Name, write.Heir)
	case forge.DeleteRef:
		err = w.deleteScratch(ctx, write)
	default:
		err = fmt.Errorf("no call is known for %T", write)
	}
	return result, err
}

// addLabels sends an object, where go-github sends a bare list that GitHub's
// description no longer has.
func (w writer) addLabels(ctx context.Context, names forge.Labels) error {
	return send(ctx, w.client, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/labels", w.repo.Name, w.issue), map[string]forge.Labels{"labels": names})
}

func (w writer) closeIssue(ctx context.Context, write forge.CloseIssue) error {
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
