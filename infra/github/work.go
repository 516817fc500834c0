package github

import (
	"context"
	"net/http"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
)

type workflowFilesNode struct {
	Tree struct {
		Entries []struct {
			Name   string
			Object struct {
				Blob struct {
					Text        *string
					IsTruncated bool
				} `graphql:"... on Blob"`
			}
		}
	} `graphql:"... on Tree"`
}

func (n workflowFilesNode) files() workflow.Files {
	files := workflow.Files{}
	for _, entry := range n.Tree.Entries {
		files[entry.Name] = workflow.Unreadable
		if blob := entry.Object.Blob; blob.Text != nil && !blob.IsTruncated {
			files[entry.Name] = *blob.Text
		}
	}
	return files
}

// Work reads a commit that need be on no branch: the paths that it changes, and the
// workflows that it could start.
func (a *App) Work(ctx context.Context, repo board.Repo, base, commit job.SHA) (forge.Work, error) {
	var query struct {
		Repository struct {
			Commit  *struct{ Oid job.SHA } `graphql:"object(oid: $commit)"`
			Own     workflowFilesNode      `graphql:"own: object(expression: $own)"`
			Base    workflowFilesNode      `graphql:"base: object(expression: $base)"`
			Default workflowFilesNode      `graphql:"default: object(expression: $default)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	const folder = ":.github/workflows"
	variables := variablesOf(repo)
	variables["commit"] = githubv4.GitObjectID(commit)
	variables["own"] = githubv4.String(commit + folder)
	variables["base"] = githubv4.String(base + folder)
	variables["default"] = githubv4.String("HEAD" + folder)
	c := a.clientFor(repo.Installation)
	if err := c.graph.Query(ctx, &query, variables); err != nil {
		return forge.Work{}, err
	}
	found := query.Repository
	if found.Commit == nil {
		return forge.Work{Missing: true}, nil
	}
	changed, err := c.changedBetween(ctx, repo, base, commit)
	return forge.Work{Changed: changed, Own: found.Own.files(), OnBase: found.Base.files(), OnDefault: found.Default.files()}, err
}

// changedBetween lists what a pull request from commit into base would.
func (c client) changedBetween(ctx context.Context, repo board.Repo, base, commit job.SHA) (forge.ChangedFiles, error) {
	const mostListed = 300
	owner, name := place(repo)
	comparison, _, err := c.Repositories.CompareCommits(ctx, owner, name, string(base), string(commit), nil)
	if hasStatus(err, http.StatusNotFound, http.StatusUnprocessableEntity) { // They are unrelated, or differ too much.
		return forge.ChangedFiles{Incomplete: true}, nil
	} else if err != nil {
		return forge.ChangedFiles{}, err
	}
	return changedFiles(comparison.Files, mostListed), nil
}
