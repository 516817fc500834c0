package github

import (
	"context"
	"net/http"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/reconcile"
)

// policyAt is a repository's policy file at one commit of its default branch.
type policyAt struct{ commit, text string }

type policyNode struct {
	Blob struct {
		Text        *string
		IsTruncated bool
	} `graphql:"... on Blob"`
}

func (n *policyNode) text() string {
	switch {
	case n == nil:
		return ""
	case n.Blob.Text == nil || n.Blob.IsTruncated:
		return board.UnreadablePolicy
	}
	return *n.Blob.Text
}

// ReadPolicy gives the policy file on the default branch, or nothing. It polls
// the branch and not the file, because the 404 for a missing file costs quota.
func (a *App) ReadPolicy(ctx context.Context, repo board.Repo) (string, error) {
	owner, name := place(repo)
	commits, _, err := a.clientFor(repo.Installation).Repositories.ListCommits(polling(ctx), owner, name, &rest.CommitsListOptions{ListOptions: rest.ListOptions{PerPage: 1}})
	switch {
	case hasStatus(err, http.StatusNotFound):
		return "", reconcile.ErrOutOfReach
	case hasStatus(err, http.StatusConflict), err == nil && len(commits) == 0:
		return "", nil // The repository is empty.
	case err != nil:
		return "", err
	}

	policies, head := &a.installation(repo.Installation).policies, commits[0].GetSHA()
	if known, ok := policies.Load(repo.ID); ok && known.(policyAt).commit == head {
		return known.(policyAt).text, nil
	}
	text, err := a.readPolicyAt(ctx, repo, head)
	if err == nil {
		policies.Store(repo.ID, policyAt{commit: head, text: text})
	}
	return text, err
}

func (a *App) readPolicyAt(ctx context.Context, repo board.Repo, commit string) (string, error) {
	var query struct {
		Repository *struct {
			repoIdentity
			Policy *policyNode `graphql:"object(expression: $policy)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["policy"] = githubv4.String(commit + ":" + policy.Path)
	if err := a.clientFor(repo.Installation).graph.Query(ctx, &query, variables); err != nil {
		return "", err
	}
	if query.Repository == nil || !query.Repository.is(repo) {
		return "", reconcile.ErrOutOfReach
	}
	return query.Repository.Policy.text(), nil
}
