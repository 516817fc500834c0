package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
)

func (w writer) openPull(ctx context.Context, write forge.OpenPull) (forge.WriteResult, error) {
	pull, _, err := w.PullRequests.Create(ctx, w.owner, w.name, &rest.NewPullRequest{
		Title: &write.Title, Body: &write.Body, Head: &write.Branch, Base: &write.Base, Draft: &write.Draft,
	})
	switch {
	case says(err, "A pull request already exists"):
		return forge.WriteResult{}, errOvertaken
	case write.Draft && says(err, "Draft pull requests are not supported"):
		write.Draft = false
		result, err := w.openPull(ctx, write)
		result.Undrafted = true
		return result, err
	}
	return forge.WriteResult{Pull: pull.GetNumber()}, w.unlessBaseIsGone(ctx, write.Base, err)
}

func (w writer) describePull(ctx context.Context, write forge.DescribePull) error {
	var change rest.PullRequest
	if write.Title != "" {
		change.Title = &write.Title
	}
	if write.Body != "" {
		change.Body = &write.Body
	}
	_, _, err := w.PullRequests.Edit(ctx, w.owner, w.name, write.Number, &change)
	return err
}

func (w writer) requestReview(ctx context.Context, write forge.RequestReview) error {
	request := rest.ReviewersRequest{Reviewers: []string{write.Reviewer}}
	if _, team, isTeam := strings.Cut(write.Reviewer, "/"); isTeam {
		request = rest.ReviewersRequest{TeamReviewers: []string{team}}
	}
	_, _, err := w.PullRequests.RequestReviewers(ctx, w.owner, w.name, write.Number, request)
	return err
}

func (w writer) postCheck(ctx context.Context, write forge.PostCheck) error {
	output := &rest.CheckRunOutput{Title: &write.Title, Summary: &write.Summary}
	for _, finding := range write.Annotations[:min(len(write.Annotations), forge.MaxAnnotations)] {
		level, line := "notice", max(finding.Line, 1)
		if finding.Serious() {
			level = "failure"
		}
		output.Annotations = append(output.Annotations, &rest.CheckRunAnnotation{
			Path: &finding.Path, StartLine: &line, EndLine: &line, AnnotationLevel: &level, Message: &finding.Message,
		})
	}
	conclusion := "failure"
	if write.Passed {
		conclusion = "success"
	}
	_, _, err := w.Checks.CreateCheckRun(ctx, w.owner, w.name, rest.CreateCheckRunOptions{
		Name: write.Name, HeadSHA: string(write.Commit), Status: new("completed"), Conclusion: &conclusion, Output: output,
	})
	return err
}

func (w writer) updateBranch(ctx context.Context, write forge.UpdateBranch) error {
	_, _, err := w.PullRequests.UpdateBranch(ctx, w.owner, w.name, write.Number, &rest.PullRequestBranchUpdateOptions{ExpectedHeadSHA: new(string(write.Head))})
	if _, accepted := errors.AsType[*rest.AcceptedError](err); accepted {
		return nil
	}
	if says(err, "expected head sha") || says(err, "merge conflict") {
		return errOvertaken
	}
	return err
}

// merge reads the base once more, because GitHub takes an expected head and no
// expected base. A push in the moment between the two calls is not caught.
func (w writer) merge(ctx context.Context, write forge.Merge) error {
	if base, err := w.headOf(ctx, write.Base.Name); err != nil || base != write.Base.Head {
		return cmp.Or(err, errOvertaken)
	}
	_, _, err := w.PullRequests.Merge(ctx, w.owner, w.name, write.Number, write.Message, &rest.PullRequestOptions{
		SHA: string(write.Head), MergeMethod: string(write.Method), CommitTitle: write.Title,
	})
	if needsAsyncMerge(err) {
		return w.mergeStacked(ctx, write)
	}
	if hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusMethodNotAllowed) && strings.Contains(err.Error(), "was modified") {
		return errOvertaken
	}
	return err
}

// mutated is the payload of a mutation whose answer is not needed.
type mutated struct {
	ClientMutationID *string `graphql:"clientMutationId"`
}

func (w writer) markReady(ctx context.Context, write forge.MarkReady) error {
	var mutation struct {
		Payload mutated `graphql:"markPullRequestReadyForReview(input: $input)"`
	}
	return w.graph.Mutate(ctx, &mutation, githubv4.MarkPullRequestReadyForReviewInput{PullRequestID: write.Pull}, nil)
}

func (w writer) reply(ctx context.Context, write forge.Reply) error {
	var mutation struct {
		Payload mutated `graphql:"addPullRequestReviewThreadReply(input: $input)"`
	}
	return w.graph.Mutate(ctx, &mutation, githubv4.AddPullRequestReviewThreadReplyInput{PullRequestReviewThreadID: write.Thread, Body: githubv4.String(write.Body)}, nil)
}

func (w writer) enqueue(ctx context.Context, write forge.Enqueue) error {
	var mutation struct {
		Payload mutated `graphql:"enqueuePullRequest(input: $input)"`
	}
	err := w.graph.Mutate(ctx, &mutation, githubv4.EnqueuePullRequestInput{PullRequestID: write.Pull, ExpectedHeadOid: new(githubv4.GitObjectID(write.Head))}, nil)
	if needsAsyncMerge(err) {
		return w.enqueueStacked(ctx, write)
	}
	return err
}

func (w writer) dequeue(ctx context.Context, write forge.Dequeue) error {
	var mutation struct {
		Payload mutated `graphql:"dequeuePullRequest(input: $input)"`
	}
	return w.graph.Mutate(ctx, &mutation, githubv4.DequeuePullRequestInput{ID: write.Pull}, nil)
}
