package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// CanWrite reports whether a person has write access or more.
func (a *App) CanWrite(ctx context.Context, repo board.Repo, who forge.Login) (bool, error) {
	owner, name := place(repo)
	level, _, err := a.clientFor(repo.Installation).Repositories.GetPermissionLevel(ctx, owner, name, url.PathEscape(string(who)))
	if hasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	// Here maintain shows as write, and triage as read.
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

// PathsExist looks files and folders up in a commit, all in one query.
func (a *App) PathsExist(ctx context.Context, repo board.Repo, commit job.SHA, paths []string) (map[string]bool, error) {
	variables := variablesOf(repo)
	var selections [][]string
	for i, path := range paths {
		variables[fmt.Sprint("path", i)] = githubv4.String(string(commit) + ":" + path)
		selections = append(selections, []string{"repository(owner: $owner, name: $name)", fmt.Sprintf("object(expression: $path%d)", i)})
	}
	objects, err := queryEach[*struct{ Oid job.SHA }](ctx, a.clientFor(repo.Installation), variables, selections...)
	exist := map[string]bool{}
	for i, object := range objects {
		exist[paths[i]] = object != nil
	}
	return exist, err
}

// ChangedFiles lists the paths that a pull request touches. It asks REST, which
// alone gives the old name of a renamed file.
func (a *App) ChangedFiles(ctx context.Context, repo board.Repo, number int) (forge.ChangedFiles, error) {
	const mostListed = 3000
	owner, name := place(repo)
	files, err := pages(func(page rest.ListOptions) ([]*rest.CommitFile, *rest.Response, error) {
		return a.clientFor(repo.Installation).PullRequests.ListFiles(ctx, owner, name, number, &page)
	})
	return changedFiles(files, mostListed), err
}

func changedFiles(files []*rest.CommitFile, mostListed int) forge.ChangedFiles {
	changed := forge.ChangedFiles{Incomplete: len(files) >= mostListed}
	for _, file := range files {
		changed.Paths = append(changed.Paths, file.GetFilename())
		if file.PreviousFilename != nil {
			changed.Paths = append(changed.Paths, file.GetPreviousFilename())
		}
	}
	return changed
}

// BranchRules reads the rulesets on a base. Its classic protection comes with the card.
func (a *App) BranchRules(ctx context.Context, repo board.Repo, base string) (forge.BranchRules, error) {
	// A refusal has no ETag and always costs quota. So it is remembered for as long
	// as an ETag would be good, which is the life of the token.
	installation := a.installation(repo.Installation)
	credential, err := installation.token(ctx, wholeGrant)
	if err != nil {
		return forge.BranchRules{}, err
	}
	if refusedWith, _ := installation.ruleless.Load(repo.ID); refusedWith == credential.Token {
		return forge.BranchRules{}, nil
	}
	listed, err := a.clientFor(repo.Installation).rulesOn(repeated(ctx), repo, base)
	// A plan or a server without rulesets has no rules.
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) && unlessRefused(err) == nil {
		installation.ruleless.Store(repo.ID, credential.Token)
		return forge.BranchRules{}, nil
	}
	var rules forge.BranchRules
	for _, rule := range listed {
		rules.SignedCommits = rules.SignedCommits || rule.Type == "required_signatures"
		rules.Restricted = rules.Restricted || rule.Type == "update"
		rules.ResolvedThreads = rules.ResolvedThreads || rule.Parameters.ResolvedThreads
		for _, check := range rule.Parameters.Checks {
			rules.RequiredChecks = append(rules.RequiredChecks, check.Context)
		}
	}
	return rules, err
}
