package github

import (
	"cmp"
	"context"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/reconcile"
)

// ReadCard reads an issue with its history, its branch, its pull request and
// the policy in one query, so that the text and who edited it cannot disagree.
func (a *App) ReadCard(ctx context.Context, repo board.Repo, card board.Card, base string) (reconcile.Reading, error) {
	lists := a.sieveFor(repo, card)
	reading, err := a.readCard(ctx, repo, card, base, lists)
	reading.Skimmed = lists.skimmed
	if len(lists.after) > 0 {
		reading.Sifted = lists.after
	}
	return reading, err
}

func (a *App) readCard(ctx context.Context, repo board.Repo, card board.Card, base string, lists *sieve) (reconcile.Reading, error) {
	var query struct {
		Repository *struct {
			repoIdentity
			Policy           *policyNode `graphql:"object(expression: $policy)"`
			DefaultBranchRef *baseNode
			Base             *baseNode                `graphql:"base: ref(qualifiedName: $baseRef)"`
			Branch           *refNode                 `graphql:"branch: ref(qualifiedName: $branchRef)"`
			Issue            *issueNode               `graphql:"issue(number: $number)"`
			Pulls            connection[pullOutline]  `graphql:"pullRequests(headRefName: $branch, first: 20)"`
			Stacked          struct{ TotalCount int } `graphql:"stacked: pullRequests(baseRefName: $branch, states: [OPEN], first: 1)"`
			Pull             *digestedPull            `graphql:"pullRequest(number: $pull) @include(if: $hasPull)"`
			Templates        []struct{ Body string }  `graphql:"pullRequestTemplates @skip(if: $hasPull)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
		Approver *profile `graphql:"user(login: $approver) @include(if: $hasApprover)"`
	}
	var dependencies struct {
		Repository struct {
			Issue struct {
				dependencySummary
				// The summary lags behind this list, and so behind the webhook.
				BlockedBy struct{ TotalCount int } `graphql:"blockedBy(first: 1)"`
			} `graphql:"issue(number: $number)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	key := card.Key
	variables := variablesOf(repo)
	variables["pull"], variables["hasPull"] = githubv4.Int(card.Pull), githubv4.Boolean(card.Pull != 0 && card.Kind != board.Adopted)
	approver := card.Approver()
	variables["approver"] = githubv4.String(approver)
	variables["hasApprover"] = githubv4.Boolean(approver != "")
	variables["number"] = githubv4.Int(key.Number)
	variables["policy"] = githubv4.String("HEAD:" + policy.Path)
	variables["baseRef"] = githubv4.String("refs/heads/" + cmp.Or(base, "HEAD"))
	variables["branchRef"] = githubv4.String("refs/heads/" + key.Branch())
	variables["branch"] = githubv4.String(key.Branch())

	// A hidden check holds the merge, and nothing else about the card.
	ctx, _ = acceptGaps(ctx, checkFields...)
	c := a.clientFor(repo.Installation)
	if err := queryWithDependencies(ctx, c, &query, &dependencies, variables); err != nil {
		return reconcile.Reading{}, err
	}
	found := query.Repository
	if found == nil || !found.is(repo) {
		return reconcile.Reading{}, reconcile.ErrOutOfReach
	}
	reading := reconcile.Reading{Policy: found.Policy.text(), Branch: found.Branch.fact(key.Branch()), HasStacked: found.Stacked.TotalCount > 0}
	reading.Base, reading.Protection = found.Base.fact(base)
	if base == "" {
		reading.Base, reading.Protection = found.DefaultBranchRef.fact("HEAD")
	}
	if len(found.Templates) == 1 { // Among several, GitHub leaves the choice to the author.
		reading.Template = found.Templates[0].Body
	}
	if found.Issue == nil && (card.Lane == "" || card.Kind == board.Adopted) {
		return a.readAdopted(ctx, repo, card, lists, reading)
	}
	if found.Issue == nil {
		return reading, nil
	}
	bot, err := a.readBot(ctx)
	if err != nil {
		return reading, err
	}
	if reading.Issue, err = lists.completeIssue(ctx, found.Issue, bot); err != nil {
		return reading, err
	}
	reading.Issue.People = a.people(found.Issue, approver, query.Approver)
	blockers := dependencies.Repository.Issue
	reading.Issue.HasBlockers = blockers.Summary.BlockedBy > 0 || blockers.BlockedBy.TotalCount > 0

	number, err := c.choosePull(ctx, repo, key, found.Pulls)
	if err != nil || number == 0 {
		return reading, err
	}
	var pull *pullNode
	if found.Pull != nil && found.Pull.Number == number {
		pull = &found.Pull.pullNode
		reading.Seen = found.Pull.seen(found.Issue.ID)
		reading.Seen.Blockers = blockers.Summary.BlockedBy
	} else if pull, err = c.readPull(ctx, repo, number); err != nil {
		return reading, err
	}
	reading.Pull, err = lists.completePull(ctx, pull, bot)
	return reading, err
}
