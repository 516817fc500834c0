package github

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// digestsPerQuery is the most that one point pays for. GitHub charges a hundredth
// for each connection and rounds the sum, and a digestNode has four.
const digestsPerQuery = 37

// digestedPull is a card's pull request with its digest, both of one instant. A connection
// that both ask for must have the same arguments in both.
type digestedPull struct {
	pullNode
	Digest digestNode `graphql:"... on PullRequest"`
}

func (n *digestedPull) seen(issue forge.NodeID) reconcile.Seen {
	return reconcile.Seen{Digest: n.Digest.digest(), Pull: n.ID, Issue: issue}
}

type digestNode struct {
	State            forge.PullState
	HeadRefOid       job.SHA
	HeadRef, BaseRef *struct{ Target struct{ Oid job.SHA } }
	Repository       struct {
		DefaultBranchRef *struct{ Name string }
	}
	Mergeable           githubv4.MergeableState
	MergeStateStatus    forge.MergeState
	ReviewDecision      githubv4.PullRequestReviewDecision
	IsMergeQueueEnabled bool
	MergeQueueEntry     *struct {
		State      string
		HeadCommit *struct{ Oid job.SHA }
	}
	Commits struct {
		Nodes []struct{ Commit digestCommit }
	} `graphql:"commits(last: 1)"`
	Threads struct {
		Nodes    []struct{ IsResolved bool }
		PageInfo struct{ HasNextPage bool }
	} `graphql:"reviewThreads(first: 100)"`
}

type digestCommit struct {
	Rollup *struct {
		Contexts struct {
			// The counts take in the checks beyond the first page.
			CheckRunCountsByState, StatusContextCountsByState []struct {
				State string
				Count int
			}
			Nodes []struct {
				Run struct {
					DatabaseID int64 `graphql:"databaseId"`
					progress
				} `graphql:"... on CheckRun"`
				Status struct {
					Context string
					State   githubv4.StatusState
				} `graphql:"... on StatusContext"`
			}
		} `graphql:"contexts(first: 100)"`
	} `graphql:"statusCheckRollup"`
	// A workflow that awaits approval, or failed to start, has only its suite.
	Suites struct {
		Nodes    []progress
		PageInfo struct{ HasNextPage bool }
	} `graphql:"checkSuites(first: 100)"`
}

func (n *digestNode) digest() reconcile.Digest {
	if n == nil || n.State != forge.PullOpen || n.BaseRef == nil || n.Threads.PageInfo.HasNextPage {
		return reconcile.Digest{}
	}
	facts := []string{fmt.Sprintln(n.HeadRefOid, n.HeadRef, n.Repository.DefaultBranchRef, n.ReviewDecision, n.IsMergeQueueEnabled, n.Threads.Nodes)}
	if entry := n.MergeQueueEntry; entry != nil {
		facts = append(facts, fmt.Sprintln("queue", entry.State, entry.HeadCommit))
	}
	for _, last := range n.Commits.Nodes {
		if last.Commit.Suites.PageInfo.HasNextPage {
			return reconcile.Digest{}
		}
		facts = append(facts, last.Commit.facts()...)
	}
	slices.Sort(facts) // GitHub promises no order of checks.
	sum := sha256.Sum256([]byte(strings.Join(facts, "")))
	digest := reconcile.Digest{Sum: fmt.Sprintf("%x", sum[:16]), Base: n.BaseRef.Target.Oid}
	if n.Mergeable != githubv4.MergeableStateUnknown && n.MergeStateStatus != forge.MergeUnknown {
		digest.Merge = fmt.Sprint(n.Mergeable, " ", n.MergeStateStatus)
	}
	return digest
}

func (c digestCommit) facts() (facts []string) {
	for _, suite := range c.Suites.Nodes {
		facts = append(facts, fmt.Sprintln("suite", suite))
	}
	if c.Rollup == nil {
		return facts
	}
	contexts := c.Rollup.Contexts
	for _, check := range contexts.Nodes {
		facts = append(facts, fmt.Sprintln("check", check))
	}
	for _, count := range slices.Concat(contexts.CheckRunCountsByState, contexts.StatusContextCountsByState) {
		facts = append(facts, fmt.Sprintln("count", count))
	}
	return facts
}

// Digests reads the pull requests of cards in any of an installation's repositories.
func (a *App) Digests(ctx context.Context, installation forge.InstallationID, cards []reconcile.Watched) ([]reconcile.Digest, error) {
	var digests []reconcile.Digest
	for some := range slices.Chunk(cards, digestsPerQuery) {
		read, err := a.clientFor(installation).digests(deferrable(ctx), some)
		if err != nil {
			return nil, err
		}
		digests = append(digests, read...)
	}
	return digests, nil
}

// digests halves a query that GitHub refuses or gives up on, so that one pull request cannot
// hide the changes to others. That one gets no digest, and its own pass says what is wrong.
func (c client) digests(ctx context.Context, cards []reconcile.Watched) ([]reconcile.Digest, error) {
	digests, err := c.queryDigests(ctx, cards)
	_, refused := errors.AsType[*reconcile.Refusal](err)
	switch {
	case !refused && !timedOut(err), ctx.Err() != nil:
		return digests, err
	case len(cards) == 1:
		return make([]reconcile.Digest, 1), nil
	}
	half := len(cards) / 2
	first, err := c.digests(ctx, cards[:half])
	if err != nil {
		return nil, err
	}
	second, err := c.digests(ctx, cards[half:])
	return append(first, second...), err
}

func (c client) queryDigests(ctx context.Context, cards []reconcile.Watched) ([]reconcile.Digest, error) {
	var query struct {
		Pulls []*struct {
			Pull digestNode `graphql:"... on PullRequest"`
		} `graphql:"pulls: nodes(ids: $pulls)"`
		Issues []*struct{ ID forge.NodeID } `graphql:"issues: nodes(ids: $issues)"`
	}
	var dependencies struct {
		Issues []struct {
			Issue dependencySummary `graphql:"... on Issue"`
		} `graphql:"issues: nodes(ids: $issues)"`
	}
	var pulls, issues []githubv4.ID
	for _, card := range cards {
		pulls = append(pulls, card.Seen.Pull)
		issues = append(issues, card.Seen.Issue)
	}
	ctx, _ = acceptGaps(ctx, checkFields...)
	if err := queryWithDependencies(ctx, c, &query, &dependencies, variables{"pulls": pulls, "issues": issues}); err != nil {
		return nil, err
	}
	digests := make([]reconcile.Digest, len(cards))
	for i := range min(len(cards), len(query.Pulls), len(query.Issues)) {
		if pull, issue := query.Pulls[i], query.Issues[i]; pull != nil && issue != nil && issue.ID == cards[i].Seen.Issue {
			digests[i] = pull.Pull.digest()
		}
	}
	for i := range min(len(cards), len(dependencies.Issues)) {
		digests[i].Blockers = dependencies.Issues[i].Issue.Summary.BlockedBy
	}
	return digests, nil
}
