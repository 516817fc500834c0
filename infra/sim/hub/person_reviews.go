package hub

import (
	"fmt"
	"net/http"

	"github.com/google/go-github/v62/github"
)

func (p *Person) review(repo string, number int, event, body string, comments []LineComment) error {
	return p.Do(http.MethodPost, pullPath(repo, number)+"/reviews",
		object{"event": event, "body": body, "comments": append([]LineComment{}, comments...)}, nil)
}

// Approve approves a pull request's head.
func (p *Person) Approve(repo string, number int) error {
	return p.review(repo, number, "APPROVE", "", nil)
}

// RequestChanges submits a review that asks for changes.
func (p *Person) RequestChanges(repo string, number int, body string, comments ...LineComment) error {
	return p.review(repo, number, "REQUEST_CHANGES", body, comments)
}

// Review submits a review that only comments.
func (p *Person) Review(repo string, number int, body string, comments ...LineComment) error {
	return p.review(repo, number, "COMMENT", body, comments)
}

// ReviewComments lists the comments of all review threads, oldest first.
func (p *Person) ReviewComments(repo string, number int) ([]*github.PullRequestComment, error) {
	return fetchAll[*github.PullRequestComment](p, pullPath(repo, number)+"/comments", "")
}

// Reply answers the thread that starts with a review comment.
func (p *Person) Reply(repo string, number int, commentID int64, body string) error {
	return p.Do(http.MethodPost, fmt.Sprintf("%s/comments/%d/replies", pullPath(repo, number), commentID), object{"body": body}, nil)
}

// EditReviewComment replaces the text of a comment on the diff.
func (p *Person) EditReviewComment(repo string, commentID int64, body string) error {
	return p.Do(http.MethodPatch, fmt.Sprintf("/repos/%s/pulls/comments/%d", repo, commentID), object{"body": body}, nil)
}

// ResolveThreads resolves the review threads of a pull request, up to 100.
func (p *Person) ResolveThreads(repo string, number int) error {
	var pull struct {
		ReviewThreads struct{ Nodes []struct{ ID string } }
	}
	if err := p.inspect(repo, number, `... on PullRequest{reviewThreads(first:100){nodes{id}}}`, &pull); err != nil {
		return err
	}
	for _, t := range pull.ReviewThreads.Nodes {
		if err := p.mutate("resolveReviewThread", object{"threadId": t.ID}); err != nil {
			return err
		}
	}
	return nil
}

// SetDraft turns a pull request into a draft, or marks it ready for review.
func (p *Person) SetDraft(repo string, number int, draft bool) error {
	pull, err := p.Pull(repo, number)
	if err != nil {
		return err
	}
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	return p.mutate(mutation, object{"pullRequestId": pull.GetNodeID()})
}

// SetStatus puts a commit status ("success", "failure", "error" or "pending") on a commit.
func (p *Person) SetStatus(repo, sha, context, state string) error {
	return p.Do(http.MethodPost, "/repos/"+repo+"/statuses/"+sha, object{"context": context, "state": state}, nil)
}

// CheckRuns lists the latest check runs on a branch or a commit, up to 100.
func (p *Person) CheckRuns(repo, ref string) ([]*github.CheckRun, error) {
	list, err := fetch[github.ListCheckRunsResults](p, http.MethodGet, "/repos/"+repo+"/commits/"+ref+"/check-runs?per_page=100", nil)
	return list.CheckRuns, err
}

// AddBlocker marks an issue as blocked by another.
func (p *Person) AddBlocker(repo string, number int, blockerRepo string, blocker int) error {
	i, err := p.Issue(blockerRepo, blocker)
	if err != nil {
		return err
	}
	return p.Do(http.MethodPost, issuePath(repo, number)+"/dependencies/blocked_by", dependencyRequest{i.GetID()}, nil)
}
