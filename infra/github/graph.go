package github

import (
	"strconv"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// variables are those of a GraphQL operation; githubv4 reads their types.
type variables = map[string]any

func variablesOf(repo board.Repo) variables {
	owner, name := place(repo)
	return variables{"owner": githubv4.String(owner), "name": githubv4.String(name)}
}

// repoIdentity shows whether a name still leads to the same repository. GitHub
// follows old names, and lets a new repository take one over.
type repoIdentity struct {
	DatabaseID    board.RepoID `graphql:"databaseId"`
	NameWithOwner board.RepoName
	IsArchived    bool
}

func (r repoIdentity) is(repo board.Repo) bool {
	return r.DatabaseID == repo.ID && r.NameWithOwner == repo.Name && r.IsArchived == (repo.Standing == board.Archived)
}

type actor struct {
	Type  string `graphql:"__typename"`
	Login board.Login
}

// login spells a bot's name as the rest of GitHub does. Without the suffix it
// could be taken for a person's of the same name.
func (a *actor) login() board.Login {
	switch {
	case a == nil:
		return ""
	case a.Type == "Bot" && !a.Login.IsBot():
		return a.Login + "[bot]"
	}
	return a.Login
}

type refNode struct {
	Name   string
	Target struct{ Oid job.SHA }
}

func (r *refNode) fact(name string) board.Ref {
	if r == nil {
		return board.Ref{Name: name}
	}
	return board.Ref{Name: r.Name, Head: r.Target.Oid}
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *githubv4.String
}

type connection[Node any] struct {
	Nodes    []Node
	PageInfo pageInfo
}

// maxPages bounds what one connection can cost, at 100 nodes a page.
const maxPages = 30

// all returns all the nodes, asking next for each page after the first.
func (c connection[Node]) all(next func(after *githubv4.String) (connection[Node], error)) ([]Node, error) {
	nodes := c.Nodes
	for page := 1; c.PageInfo.HasNextPage && page < maxPages; page++ {
		var err error
		if c, err = next(c.PageInfo.EndCursor); err != nil {
			return nil, err
		}
		nodes = append(nodes, c.Nodes...)
	}
	return nodes, nil
}

// bigInt is GraphQL's BigInt, which comes as a string.
type bigInt int64

func (b *bigInt) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	*b = bigInt(value)
	return err
}
