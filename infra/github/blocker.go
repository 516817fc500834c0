package github

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

type blockerRepo struct {
	repoIdentity
	IsPrivate bool
}

type blockingIssue struct {
	Number      int
	State       githubv4.IssueState
	StateReason githubv4.IssueStateReason
	ClosedAt    time.Time
	Repository  blockerRepo
}

func (i blockingIssue) fact() board.Blocker {
	blocker := board.Blocker{
		Ref:      forge.IssueRef{Repo: i.Repository.NameWithOwner, Number: i.Number},
		Key:      board.Key{Repo: i.Repository.DatabaseID, Number: i.Number},
		ClosedAt: i.ClosedAt,
	}
	switch {
	case i.State == githubv4.IssueStateOpen:
		blocker.State = board.BlockerOpen
	case i.StateReason == githubv4.IssueStateReasonCompleted, i.StateReason == "":
		blocker.State = board.BlockerDone
	default:
		blocker.State = board.BlockerDropped
	}
	return blocker
}

var pullAsBlocker = map[forge.PullState]board.BlockerState{
	forge.PullOpen: board.BlockerOpen, forge.PullMerged: board.BlockerDone, forge.PullClosed: board.BlockerDropped,
}

// Blockers reads the issues that a card's text names, and those that GitHub
// lists as blocking it. It uses the card's own installation, so that a card can
// learn nothing of another account that its own could not.
func (a *App) Blockers(ctx context.Context, repo board.Repo, number int, named []forge.IssueRef) ([]board.Blocker, error) {
	c := a.clientFor(repo.Installation)
	blockers, err := c.namedBlockers(ctx, named)
	if err != nil {
		return nil, err
	}
	native, err := c.nativeBlockers(ctx, repo, number)
	for _, blocker := range native {
		if blocker.Key == (board.Key{}) || !slices.ContainsFunc(blockers, func(b board.Blocker) bool { return b.Key == blocker.Key }) {
			blockers = append(blockers, blocker)
		}
	}
	return blockers, err
}

func (c client) namedBlockers(ctx context.Context, named []forge.IssueRef) ([]board.Blocker, error) {
	type node struct {
		Type  string        `graphql:"__typename"`
		Issue blockingIssue `graphql:"... on Issue"`
		Pull  struct {
			PullState  forge.PullState `graphql:"pullState: state"`
			MergedAt   time.Time
			Repository blockerRepo
		} `graphql:"... on PullRequest"`
	}
	variables := variables{}
	var selections [][]string
	for i, ref := range named {
		variables[fmt.Sprint("owner", i)], variables[fmt.Sprint("name", i)] = githubv4.String(ref.Repo.Owner()), githubv4.String(ref.Repo.Short())
		selections = append(selections, []string{
			fmt.Sprintf("repository(owner: $owner%d, name: $name%[1]d)", i),
			fmt.Sprintf("issueOrPullRequest(number: %d)", min(ref.Number, math.MaxInt32)),
		})
	}
	// An issue that is forbidden is as unreadable as one that is not found.
	ctx, _ = acceptGaps(ctx, "*", "*/issueOrPullRequest")
	nodes, err := queryEach[*node](ctx, c, variables, selections...)
	var blockers []board.Blocker
	for i, node := range nodes {
		blocker := board.Blocker{State: board.BlockerUnreadable}
		if node != nil && node.Type == "Issue" {
			blocker = node.Issue.fact()
		} else if node != nil {
			blocker.Key = board.Key{Repo: node.Pull.Repository.DatabaseID, Number: named[i].Number}
			blocker.State = pullAsBlocker[node.Pull.PullState]
			blocker.ClosedAt = node.Pull.MergedAt
		}
		blocker.Ref = named[i]
		blockers = append(blockers, blocker)
	}
	if err != nil {
		return nil, err
	}
	return blockers, c.markMissing(ctx, blockers)
}

// markMissing tells an issue that is not there from one in a repository that cannot be read.
func (c client) markMissing(ctx context.Context, blockers []board.Blocker) error {
	var unread []*board.Blocker
	variables := variables{}
	var selections [][]string
	for i, blocker := range blockers {
		if blocker.State != board.BlockerUnreadable {
			continue
		}
		unread = append(unread, &blockers[i])
		variables[fmt.Sprint("owner", i)] = githubv4.String(blocker.Ref.Repo.Owner())
		variables[fmt.Sprint("name", i)] = githubv4.String(blocker.Ref.Repo.Short())
		selections = append(selections, []string{fmt.Sprintf("repository(owner: $owner%d, name: $name%[1]d)", i)})
	}
	repos, err := queryEach[repoIdentity](ctx, c, variables, selections...)
	for i, repo := range repos {
		if repo.DatabaseID != 0 {
			unread[i].State = board.BlockerMissing
		}
	}
	return err
}

// nativeBlockers has a query of its own, because an older Enterprise Server
// refuses any that names these fields.
func (c client) nativeBlockers(ctx context.Context, repo board.Repo, number int) ([]board.Blocker, error) {
	var query struct {
		Repository struct {
			Issue struct {
				Summary   struct{ BlockedBy int }          `graphql:"issueDependenciesSummary"`
				BlockedBy struct{ Nodes []*blockingIssue } `graphql:"blockedBy(first: 50)"`
			} `graphql:"issue(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(number)
	err := c.graph.Query(ctx, &query, variables)
	if lacksField(err) {
		return nil, nil
	}

	var blockers []board.Blocker
	issue := query.Repository.Issue
	unlisted := issue.Summary.BlockedBy
	for _, node := range issue.BlockedBy.Nodes {
		if node == nil {
			continue
		}
		blocker := node.fact()
		blocker.Native, blocker.Secret = true, node.Repository.IsPrivate && blocker.Key.Repo != repo.ID
		if blockers = append(blockers, blocker); blocker.State == board.BlockerOpen {
			unlisted--
		}
	}
	// The summary counts the open blockers that the list may hide.
	if unlisted > 0 {
		blockers = append(blockers, board.Blocker{State: board.BlockerUnreadable, Native: true})
	}
	return blockers, err
}
