package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// pullOutline is enough to choose among the pull requests from one branch.
type pullOutline struct {
	ID                forge.NodeID
	Number            int
	State             forge.PullState
	IsCrossRepository bool
}

var pullPrecedence = map[forge.PullState]int{forge.PullClosed: 0, forge.PullOpen: 1, forge.PullMerged: 2}

// choosePull passes over forks, where anyone can give a branch the card's name.
// It returns zero when there is none.
func (c client) choosePull(ctx context.Context, repo board.Repo, key board.Key, first connection[pullOutline]) (int, error) {
	pulls, err := first.all(func(after *githubv4.String) (connection[pullOutline], error) {
		var query struct {
			Repository struct {
				Pulls connection[pullOutline] `graphql:"pullRequests(headRefName: $branch, first: 100, after: $after)"`
			} `graphql:"repository(owner: $owner, name: $name)"`
		}
		variables := variablesOf(repo)
		variables["branch"], variables["after"] = githubv4.String(key.Branch()), after
		err := c.graph.Query(ctx, &query, variables)
		return query.Repository.Pulls, err
	})
	pulls = slices.DeleteFunc(pulls, func(pull pullOutline) bool { return pull.IsCrossRepository })
	if err != nil || len(pulls) == 0 {
		return 0, err
	}
	return slices.MaxFunc(pulls, func(a, b pullOutline) int {
		return cmp.Or(pullPrecedence[a.State]-pullPrecedence[b.State], a.Number-b.Number)
	}).Number, nil
}

type pullNode struct {
	pullOutline
	Title, Body      string
	LastEditedAt     *time.Time
	IsDraft          bool
	ViewerDidAuthor  bool
	HeadRefOid       job.SHA
	BaseRefName      string
	CreatedAt        time.Time
	ClosedAt         *time.Time
	Author           *actor
	Mergeable        githubv4.MergeableState
	MergeStateStatus forge.MergeState
	MergeCommit      *struct{ Oid job.SHA }
	ReviewDecision   githubv4.PullRequestReviewDecision
	Labels           labelNodes   `graphql:"labels(first: 100)"`
	Unlabellings     unlabellings `graphql:"unlabellings: timelineItems(last: 100, itemTypes: [UNLABELED_EVENT])"`
	Reopenings       reopenings   `graphql:"reopenings: timelineItems(last: 20, itemTypes: [REOPENED_EVENT, BASE_REF_DELETED_EVENT])"`

	IsMergeQueueEnabled bool
	MergeQueueEntry     *struct {
		HeadCommit *commitNode
		Enqueuer   *actor
	}
	Commits struct {
		Nodes []struct{ Commit headNode }
	} `graphql:"commits(last: 1)"`

	ReviewRequests struct {
		Nodes []struct {
			RequestedReviewer struct {
				User struct{ Login string }        `graphql:"... on User"`
				Bot  struct{ Login forge.Login }   `graphql:"... on Bot"`
				Team struct{ CombinedSlug string } `graphql:"... on Team"`
				Type string                        `graphql:"__typename"`
			}
		}
	} `graphql:"reviewRequests(first: 100)"`
	Comments connection[commentNode] `graphql:"comments(first: 100)"`
	Reviews  connection[reviewNode]  `graphql:"reviews(first: 100)"`
	Threads  connection[threadNode]  `graphql:"reviewThreads(first: 100)"`
}

type headNode struct {
	commitNode
	Parents struct{ Nodes []struct{ Oid job.SHA } } `graphql:"parents(first: 2)"`
}

func (c client) readPull(ctx context.Context, repo board.Repo, number int) (*pullNode, error) {
	var query struct {
		Repository struct {
			Pull *pullNode `graphql:"pullRequest(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return nil, err
	}
	if query.Repository.Pull == nil {
		return nil, errOvertaken
	}
	return query.Repository.Pull, nil
}

func (s *sieve) completePull(ctx context.Context, node *pullNode, bot forge.Login) (*forge.Pull, error) {
	pull := &forge.Pull{
		ID: node.ID, Number: node.Number, State: node.State, Draft: node.IsDraft, Head: node.HeadRefOid, Base: node.BaseRefName,
		OpenedAt: node.CreatedAt, Title: node.Title, Body: node.Body, Edited: node.LastEditedAt != nil,
		Ours: node.ViewerDidAuthor, Labels: node.Labels.names(), OpenedBy: node.Author.login(), Unlabellings: node.Unlabellings.facts(bot),
		Conflicts: node.Mergeable == githubv4.MergeableStateConflicting, Merge: node.MergeStateStatus,
		NeedsApproval: node.ReviewDecision != "" && node.ReviewDecision != githubv4.PullRequestReviewDecisionApproved,
		Queue:         forge.MergeQueue{Enabled: node.IsMergeQueueEnabled, Entered: node.MergeQueueEntry != nil},
	}
	if entry := node.MergeQueueEntry; entry != nil {
		pull.Queue.Ours = entry.Enqueuer.login().Is(bot)
	}
	if node.MergeCommit != nil {
		pull.MergedAs = node.MergeCommit.Oid
	}
	if node.ClosedAt != nil {
		pull.ClosedAt = *node.ClosedAt
	}
	node.Reopenings.addTo(pull, bot)
	for _, request := range node.ReviewRequests.Nodes {
		reviewer := request.RequestedReviewer
		if reviewer.Type == "Bot" {
			bot := actor{Type: reviewer.Type, Login: reviewer.Bot.Login}
			pull.RequestedBots = append(pull.RequestedBots, bot.login())
		} else if name := cmp.Or(reviewer.User.Login, reviewer.Team.CombinedSlug); name != "" {
			pull.Requested = append(pull.Requested, name)
		}
		pull.RequestsHidden = pull.RequestsHidden || reviewer.Type == ""
	}
	comments, commentsErr := sift(ctx, s, list{owner: node.ID, ownerType: "PullRequest", field: "comments", entryType: "IssueComment"}, node.Comments)
	reviews, reviewsErr := sift(ctx, s, list{owner: node.ID, ownerType: "PullRequest", field: "reviews", entryType: "PullRequestReview"}, node.Reviews)
	if err := errors.Join(commentsErr, reviewsErr); err != nil {
		return nil, err
	}
	pull.Comments = commentFacts(comments)
	pull.Opinions, pull.Remarks = sortReviews(reviews)
	return pull, errors.Join(s.addThreads(ctx, pull, node, reviews), s.addChecks(ctx, pull, node))
}

// addChecks takes the checks of the head alone. If the list of commits lags
// behind it there are none, and no checks is not a pass.
func (c client) addChecks(ctx context.Context, pull *forge.Pull, node *pullNode) (err error) {
	if last := node.Commits.Nodes; len(last) > 0 && last[0].Commit.Oid == pull.Head {
		if pull.Checks, err = c.checksOf(ctx, last[0].Commit.commitNode); err != nil {
			return err
		}
		if parents := last[0].Commit.Parents.Nodes; len(parents) == 2 {
			pull.MergedInto = parents[0].Oid
		}
	}
	pull.Checks = append(pull.Checks, hiddenChecks(gapsOf(ctx))...)
	if entry := node.MergeQueueEntry; entry != nil && entry.HeadCommit != nil {
		pull.Queue.Commit = entry.HeadCommit.Oid
		pull.Queue.Checks, err = c.checksOf(ctx, *entry.HeadCommit)
	}
	return err
}
