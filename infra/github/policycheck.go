package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
)

// TouchesPolicy reports whether a pull request changes the policy file. The
// ETag is the caller's to keep: the lists hold whole patches, too much to cache.
func (a *App) TouchesPolicy(ctx context.Context, repo board.Repo, pull int, harmless string) (touches bool, etag string, err error) {
	type file struct {
		Filename string
		Previous string `json:"previous_filename"`
	}
	c := a.clientFor(repo.Installation)
	for page := 1; ; page++ {
		request, err := c.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d/files?per_page=100&page=%d", repo.Name, pull, page), nil)
		if err != nil {
			return false, "", err
		}
		if page == 1 && harmless != "" {
			request.Header.Set("If-None-Match", harmless)
		}
		var files []file
		response, err := c.Do(deferrable(ctx), request, &files)
		if hasStatus(err, http.StatusNotModified) {
			return false, harmless, nil
		} else if err != nil {
			return false, "", err
		}
		if page == 1 {
			etag = response.Header.Get("Etag")
		}
		touches = slices.ContainsFunc(files, func(f file) bool { return f.Filename == policy.Path || f.Previous == policy.Path })
		// Files come in git's order, in which few are before .github.
		if touches || response.NextPage == 0 || len(files) == 0 || files[len(files)-1].Filename > policy.Path {
			return touches, etag, nil
		}
	}
}

// ProposedPolicy gives the head of a pull request, if that is open, and the
// policy file there.
func (a *App) ProposedPolicy(ctx context.Context, repo board.Repo, pull int) (head job.SHA, text string, err error) {
	var query struct {
		Repository struct {
			Pull struct {
				State      githubv4.PullRequestState
				HeadRefOid job.SHA
			} `graphql:"pullRequest(number: $pull)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["pull"] = githubv4.Int(pull)
	err = a.clientFor(repo.Installation).graph.Query(deferrable(ctx), &query, variables)
	if err != nil || query.Repository.Pull.State != githubv4.PullRequestStateOpen {
		return "", "", err
	}
	head = query.Repository.Pull.HeadRefOid
	text, err = a.readPolicyAt(deferrable(ctx), repo, string(head))
	return head, text, err
}
