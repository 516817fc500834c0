package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/reconcile"
)

type pullNode struct {
	Number            int
	State             board.PullState
	IsDraft           bool
	IsCrossRepository bool
	ViewerDidAuthor   bool
	HeadRefOid        job.SHA
	ClosedAt          *time.Time
}

// ReadCard reads an issue with its history, its branch, its pull request and
// the policy in one query, so that the text and who edited it cannot disagree.
func (a *App) ReadCard(ctx context.Context, repo board.Repo, key board.Key, base string) (reconcile.Reading, error) {
	var query struct {
		Repository *struct {
			repoIdentity
			Policy           *policyNode `graphql:"object(expression: $policy)"`
			DefaultBranchRef *refNode
			Base             *refNode             `graphql:"base: ref(qualifiedName: $baseRef)"`
			Branch           *refNode             `graphql:"branch: ref(qualifiedName: $branchRef)"`
			Issue            *issueNode           `graphql:"issue(number: $number)"`
			Pulls            connection[pullNode] `graphql:"pullRequests(headRefName: $branch, first: 20)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(key.Number)
	variables["policy"] = githubv4.String("HEAD:" + policy.Path)
	variables["baseRef"] = githubv4.String("refs/heads/" + cmp.Or(base, "HEAD"))
	variables["branchRef"] = githubv4.String("refs/heads/" + key.Branch())
	variables["branch"] = githubv4.String(key.Branch())

	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return reconcile.Reading{}, err
	}
	found := query.Repository
	if found == nil || !found.is(repo) {
		return reconcile.Reading{}, reconcile.ErrOutOfReach
	}
	reading := reconcile.Reading{Policy: found.Policy.text(), Base: found.Base.fact(base), Branch: found.Branch.fact(key.Branch())}
	if base == "" {
		reading.Base = found.DefaultBranchRef.fact("HEAD")
	}
	if found.Issue == nil {
		return reading, nil
	}
	var err error
	if reading.Issue, err = c.completeIssue(ctx, repo, key.Number, found.Issue); err != nil {
		return reading, err
	}
	reading.Pull, err = c.choosePull(ctx, repo, key, found.Pulls)
	return reading, err
}

var pullPrecedence = map[board.PullState]int{board.PullClosed: 0, board.PullOpen: 1, board.PullMerged: 2}

// choosePull passes over forks, where anyone can give a branch the card's name.
func (c client) choosePull(ctx context.Context, repo board.Repo, key board.Key, first connection[pullNode]) (*board.Pull, error) {
	pulls, err := first.all(func(after *githubv4.String) (connection[pullNode], error) {
		var query struct {
			Repository struct {
				Pulls connection[pullNode] `graphql:"pullRequests(headRefName: $branch, first: 100, after: $after)"`
			} `graphql:"repository(owner: $owner, name: $name)"`
		}
		variables := variablesOf(repo)
		variables["branch"], variables["after"] = githubv4.String(key.Branch()), after
		err := c.graph.Query(ctx, &query, variables)
		return query.Repository.Pulls, err
	})
	pulls = slices.DeleteFunc(pulls, func(pull pullNode) bool { return pull.IsCrossRepository })
	if err != nil || len(pulls) == 0 {
		return nil, err
	}
	chosen := slices.MaxFunc(pulls, func(a, b pullNode) int {
		return cmp.Or(pullPrecedence[a.State]-pullPrecedence[b.State], a.Number-b.Number)
	})
	pull := &board.Pull{Number: chosen.Number, State: chosen.State, Draft: chosen.IsDraft, Head: chosen.HeadRefOid, Ours: chosen.ViewerDidAuthor}
	if chosen.ClosedAt != nil {
		pull.ClosedAt = *chosen.ClosedAt
	}
	return pull, nil
}

// CanWrite reports whether a person has write access or more.
func (a *App) CanWrite(ctx context.Context, repo board.Repo, who board.Login) (bool, error) {
	owner, name := place(repo)
	level, _, err := a.clientFor(repo.Installation).Repositories.GetPermissionLevel(ctx, owner, name, url.PathEscape(string(who)))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	// Here maintain shows as write, and triage as read.
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
