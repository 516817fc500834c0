package github

import (
	"context"
	"html"
	"regexp"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// renderedNodes are comments or reviews as GitHub shows them.
type renderedNodes struct {
	Nodes []struct {
		Author   *actor
		BodyHTML string `graphql:"bodyHTML"`
	}
}

func (r renderedNodes) by(authors []forge.Login) []string {
	var pages []string
	for _, node := range r.Nodes {
		if slices.Contains(authors, node.Author.login()) {
			pages = append(pages, node.BodyHTML)
		}
	}
	return pages
}

// GitHub's own HTML always puts an attribute in double quotes.
var imageSource = regexp.MustCompile(`<img\b[^>]*?\ssrc="([^"]+)"`)

type renderedIssue struct {
	BodyHTML string        `graphql:"bodyHTML"`
	Earliest renderedNodes `graphql:"earliest: comments(first: 100) @include(if: $comments)"`
	Latest   renderedNodes `graphql:"latest: comments(last: 100) @include(if: $comments)"`
}

type renderedPull struct {
	Comments renderedNodes `graphql:"comments(last: 100)"`
	Reviews  renderedNodes `graphql:"reviews(last: 50)"`
	Threads  struct {
		Nodes []struct {
			Comments renderedNodes `graphql:"comments(last: 20)"`
		}
	} `graphql:"reviewThreads(last: 50)"`
}

// ImageAddresses lists the images of a card's issue, and of what these people have
// said on it and on its pull request. Only rendered text has addresses that open
// a private repository's images without a browser's session.
func (a *App) ImageAddresses(ctx context.Context, repo board.Repo, card board.Key, authors []forge.Login) ([]string, error) {
	var query struct {
		Repository struct {
			Card struct {
				Issue   renderedIssue `graphql:"... on Issue"`
				Adopted renderedPull  `graphql:"... on PullRequest @include(if: $comments)"`
			} `graphql:"issueOrPullRequest(number: $number)"`
			Pulls struct{ Nodes []renderedPull } `graphql:"pullRequests(headRefName: $branch, last: 2) @include(if: $comments)"`
		} `graphql:"repository(owner: $owner, name: $name)"`
	}
	variables := variablesOf(repo)
	variables["number"] = githubv4.Int(card.Number)
	variables["branch"] = githubv4.String(card.Branch())
	variables["comments"] = githubv4.Boolean(len(authors) > 0)
	if err := a.clientFor(repo.Installation).graph.Query(ctx, &query, variables); err != nil {
		return nil, err
	}

	issue := query.Repository.Card.Issue
	pages := slices.Concat([]string{issue.BodyHTML}, issue.Earliest.by(authors), issue.Latest.by(authors))
	for _, pull := range append(query.Repository.Pulls.Nodes, query.Repository.Card.Adopted) {
		pages = slices.Concat(pages, pull.Comments.by(authors), pull.Reviews.by(authors))
		for _, thread := range pull.Threads.Nodes {
			pages = append(pages, thread.Comments.by(authors)...)
		}
	}
	var addresses []string
	for _, page := range pages {
		for _, match := range imageSource.FindAllStringSubmatch(page, -1) {
			addresses = append(addresses, html.UnescapeString(match[1]))
		}
	}
	return addresses, nil
}
