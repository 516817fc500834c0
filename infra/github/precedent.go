package github

import (
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

type mergedPullNode struct {
	MergedAt    time.Time
	MergeCommit *commitNode
	Commits     struct {
		Nodes []struct{ Commit commitNode }
	} `graphql:"commits(last: 1)"`
}

type workflowFolderNode struct {
	Tree struct {
		Entries []struct {
			Name   string
			Object struct {
				Blob struct{ Text string } `graphql:"... on Blob"`
			}
		}
	} `graphql:"... on Tree"`
}

// Precedent reads, in one query, which checks a base and its last pull requests have had.
func (a *App) Precedent(ctx context.Context, repo board.Repo, base forge.Ref) (forge.Precedent, error) {
	var query struct {
		Repository struct {
			Base struct {
				Commit struct {
					commitNode
					Parents struct{ Nodes []commitNode } `graphql:"parents(first: 1)"`
				} `graphql:"... on Commit"`
			} `graphql:"object(oid: $commit)"`
			Workflows workflowFolderNode `graphql:"workflows: object(expression: $workflows)"`
			// GitHub cannot sort by the time of the merge.
			Merged struct{ Nodes []mergedPullNode } `graphql:"pullRequests(baseRefName: $base, states: [MERGED], orderBy: {field: UPDATED_AT, direction: DESC}, first: 3)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["commit"] = githubv4.GitObjectID(base.Head)
	variables["base"] = githubv4.String(base.Name)
	variables["workflows"] = githubv4.String(base.Head + ":.github/workflows")
	// What is hidden here would be hidden on the pull request too, which then says so.
	ctx, _ = acceptGaps(ctx, append([]string{"repository/workflows/**"}, checkFields...)...)
	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return forge.Precedent{}, err
	}

	found := query.Repository
	precedent := forge.Precedent{Workflows: map[string]string{}}
	for _, file := range found.Workflows.Tree.Entries {
		precedent.Workflows[file.Name] = file.Object.Blob.Text
	}
	// A head that has just been pushed has no checks yet, and its parent tells which will come.
	for _, commit := range append([]commitNode{found.Base.Commit.commitNode}, found.Base.Commit.Parents.Nodes...) {
		checks, err := c.checksOf(ctx, commit)
		if err != nil {
			return precedent, err
		}
		if len(precedent.Base) == 0 {
			precedent.Base = checks
		}
	}
	slices.SortStableFunc(found.Merged.Nodes, func(a, b mergedPullNode) int { return b.MergedAt.Compare(a.MergedAt) })
	for _, node := range found.Merged.Nodes {
		merged, err := c.mergedPull(ctx, node)
		if err != nil {
			return precedent, err
		}
		precedent.Merged = append(precedent.Merged, merged)
	}
	return precedent, nil
}

func (c client) mergedPull(ctx context.Context, node mergedPullNode) (merged forge.MergedPull, err error) {
	if node.MergeCommit != nil {
		merged.After, err = c.checksOf(ctx, *node.MergeCommit)
	}
	if err == nil && len(node.Commits.Nodes) > 0 {
		merged.Before, err = c.checksOf(ctx, node.Commits.Nodes[0].Commit)
	}
	return merged, err
}
