package github

import (
	"cmp"
	"context"
	"slices"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

type reviewNode struct {
	ID     forge.NodeID
	Commit struct{ Oid job.SHA }
	State  githubv4.PullRequestReviewState
	draftedNode
}

type threadNode struct {
	ID                           forge.NodeID
	IsResolved, IsOutdated       bool
	Path                         string
	Line, OriginalLine           int
	StartLine, OriginalStartLine int
	DiffSide                     githubv4.DiffSide
	SubjectType                  githubv4.PullRequestReviewThreadSubjectType
	Comments                     connection[threadCommentNode] `graphql:"comments(first: 100)"`
}

type threadCommentNode struct {
	ID forge.NodeID
	// DiffHunk is the same for all of a thread. A connection for the first alone would double the query's cost.
	DiffHunk string
	draftedNode
}

// sortReviews finds each person's standing opinion. Their earlier requests for
// changes still have something to say while they have not approved, and so have earlier approvals.
func sortReviews(reviews []reviewNode) (opinions, remarks []forge.Review) {
	for _, node := range slices.Backward(reviews) {
		review := forge.Review{ID: node.ID, Writing: node.writing(), WantsChanges: node.State == githubv4.PullRequestReviewStateChangesRequested}
		if node.State == githubv4.PullRequestReviewStateApproved {
			review.Approves = node.Commit.Oid
		}
		later := slices.IndexFunc(opinions, func(opinion forge.Review) bool { return opinion.By == review.By })
		switch {
		case node.State == githubv4.PullRequestReviewStatePending:
		case node.State == githubv4.PullRequestReviewStateCommented, later >= 0 && review.WantsChanges && opinions[later].WantsChanges:
			remarks = append(remarks, review)
		case later < 0:
			opinions = append(opinions, review)
		case review.Approves != "":
			remarks = append(remarks, review)
		}
	}
	slices.Reverse(opinions)
	slices.Reverse(remarks)
	return opinions, remarks
}

func (s *sieve) addThreads(ctx context.Context, pull *forge.Pull, node *pullNode, reviews []reviewNode) error {
	hasMoreReplies := func(thread threadNode) bool { return thread.Comments.PageInfo.HasNextPage }
	var heeded []reviewNode
	var err error
	if !s.skims && (node.Threads.PageInfo.HasNextPage || slices.ContainsFunc(node.Threads.Nodes, hasMoreReplies)) {
		heeded, err = keep(ctx, s, reviews)
		if err != nil {
			return err
		}
	}
	listOf := func(owner forge.NodeID, ownerType, field, entryType string) list {
		return list{owner: owner, ownerType: ownerType, field: field, entryType: entryType, byReview: true, reviews: len(heeded)}
	}
	threads, err := sift(ctx, s, listOf(node.ID, "PullRequest", "reviewThreads", "PullRequestReviewThread"), node.Threads)
	if err != nil {
		return err
	}
	for _, node := range threads {
		comments, err := sift(ctx, s, listOf(node.ID, "PullRequestReviewThread", "comments", "PullRequestReviewComment"), node.Comments)
		if err != nil {
			return err
		}
		thread := node.fact()
		for _, comment := range comments {
			thread.Comments = append(thread.Comments, forge.ThreadComment{ID: comment.ID, Writing: comment.writing()})
		}
		pull.Threads = append(pull.Threads, thread)
	}
	return nil
}

// fact leaves the comments out.
func (n threadNode) fact() forge.Thread {
	thread := forge.Thread{ID: n.ID, Resolved: n.IsResolved, Path: n.Path, Outdated: n.IsOutdated, OnBase: n.DiffSide == githubv4.DiffSideLeft}
	switch {
	case n.SubjectType == githubv4.PullRequestReviewThreadSubjectTypeFile:
		return thread
	case n.Line != 0:
		thread.StartLine = cmp.Or(n.StartLine, n.Line)
		thread.Line = n.Line
	default:
		thread.StartLine = cmp.Or(n.OriginalStartLine, n.OriginalLine)
		thread.Line = n.OriginalLine
	}
	// A range from removed lines to added ones has its ends counted in different files.
	thread.StartLine = min(thread.StartLine, thread.Line)
	if len(n.Comments.Nodes) > 0 {
		thread.Hunk = n.Comments.Nodes[0].DiffHunk
	}
	return thread
}

func (w writer) resolveThread(ctx context.Context, write forge.ResolveThread) error {
	var mutation struct {
		Payload mutated `graphql:"resolveReviewThread(input: $input)"`
	}
	return w.graph.Mutate(ctx, &mutation, githubv4.ResolveReviewThreadInput{ThreadID: write.Thread}, nil)
}

func (w writer) postReview(ctx context.Context, write forge.PostReview) error {
	review := &rest.PullRequestReviewRequest{CommitID: new(string(write.Commit)), Body: &write.Body, Event: new("COMMENT")}
	for _, comment := range write.Comments {
		review.Comments = append(review.Comments, &rest.DraftReviewComment{Path: &comment.Path, Line: &comment.Line, Side: new("RIGHT"), Body: &comment.Body})
	}
	_, _, err := w.PullRequests.CreateReview(ctx, w.owner, w.name, write.Number, review)
	return err
}
