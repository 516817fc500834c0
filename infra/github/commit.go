package github

import (
	"cmp"
	"context"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
)

// Branch reads a branch's head with its checks, in one query. The empty name stands for the default branch.
func (a *App) Branch(ctx context.Context, repo board.Repo, name string) (forge.Branch, error) {
	revision := "HEAD"
	if name != "" {
		revision = "refs/heads/" + name
	}
	head, defaultBranch, err := a.readCommit(ctx, repo, revision)
	return forge.Branch{Name: cmp.Or(name, defaultBranch), Head: head}, err
}

// Commit reads a commit with its checks. It is zero if there is none.
func (a *App) Commit(ctx context.Context, repo board.Repo, sha job.SHA) (forge.Commit, error) {
	commit, _, err := a.readCommit(ctx, repo, string(sha))
	return commit, err
}

func (a *App) readCommit(ctx context.Context, repo board.Repo, revision string) (commit forge.Commit, defaultBranch string, err error) {
	var query struct {
		Repository *struct {
			repoIdentity
			DefaultBranchRef struct{ Name string }
			Object           struct {
				Commit struct {
					commitNode
					MessageHeadline string
					CommittedDate   time.Time
					Parents         struct{ Nodes []struct{ Oid job.SHA } } `graphql:"parents(first: 1)"`
				} `graphql:"... on Commit"`
			} `graphql:"object(expression: $revision)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["revision"] = githubv4.String(revision)
	ctx, gaps := acceptGaps(ctx, checkFields...)
	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return commit, "", err
	}
	if query.Repository == nil || !query.Repository.is(repo) {
		return commit, "", reconcile.ErrOutOfReach
	}
	found := query.Repository.Object.Commit
	checks, err := c.checksOf(ctx, found.commitNode)
	commit = forge.Commit{SHA: found.Oid, Subject: found.MessageHeadline, At: found.CommittedDate, Checks: append(checks, hiddenChecks(gaps)...)}
	if parents := found.Parents.Nodes; len(parents) > 0 {
		commit.Parent = parents[0].Oid
	}
	return commit, query.Repository.DefaultBranchRef.Name, err
}
