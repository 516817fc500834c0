package github

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/reconcile"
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
	DatabaseID    forge.RepoID `graphql:"databaseId"`
	NameWithOwner forge.RepoName
	IsArchived    bool
}

func (r repoIdentity) is(repo board.Repo) bool {
	return r.DatabaseID == repo.ID && r.NameWithOwner == repo.Name && r.IsArchived == (repo.Standing == board.Archived)
}

type actor struct {
	Type    string `graphql:"__typename"`
	Login   forge.Login
	Profile profile `graphql:"... on User"`
}

// login spells a bot's name as the rest of GitHub does. Without the suffix it
// could be taken for a person's of the same name.
func (a *actor) login() forge.Login {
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
	Target struct {
		Oid    job.SHA
		Commit struct{ Tree struct{ Oid job.SHA } } `graphql:"... on Commit"`
	}
}

func (r *refNode) fact(name string) forge.Ref {
	if r == nil {
		return forge.Ref{Name: name}
	}
	return forge.Ref{Name: r.Name, Head: r.Target.Oid, Tree: r.Target.Commit.Tree.Oid}
}

type pageInfo struct {
	HasNextPage bool
	EndCursor   *githubv4.String
}

type connection[Node any] struct {
	Nodes    []Node
	PageInfo pageInfo
}

// maxPages is how much is read of a list such as a commit's checks, at 100 entries a page. The card says if there are
// more.
//
//drover:limit merging pages
const maxPages = 30

// all returns all the nodes, asking next for each page after the first. Too many
// is a refusal: what was cut off could be a red check.
func (c connection[Node]) all(next func(after *githubv4.String) (connection[Node], error)) ([]Node, error) {
	nodes := c.Nodes
	for page := 1; c.PageInfo.HasNextPage; page++ {
		if page == maxPages {
			return nil, &reconcile.Refusal{Message: fmt.Sprintf("it has a list of over %d checks or pull requests", len(nodes))}
		}
		var err error
		if c, err = next(c.PageInfo.EndCursor); err != nil {
			return nil, err
		}
		// A page that was promised and is not there must not pass for the end of the list.
		if len(c.Nodes) == 0 {
			return nil, errOvertaken
		}
		nodes = append(nodes, c.Nodes...)
	}
	return nodes, nil
}

// remaining completes the connection at a dotted path below a node.
func remaining[Node any](ctx context.Context, c client, id forge.NodeID, nodeType, path string, first connection[Node]) ([]Node, error) {
	selection := append([]string{"node(id: $id)", "... on " + nodeType}, strings.Split(path+"(first: 100, after: $after)", ".")...)
	return first.all(func(after *githubv4.String) (connection[Node], error) {
		pages, err := queryEach[connection[Node]](ctx, c, variables{"id": string(id), "after": after}, selection)
		if err != nil {
			return connection[Node]{}, err
		}
		return pages[0], nil
	})
}

// queryEach asks in one query for a Leaf at the end of each chain of fields.
// githubv4 makes its query from a type, so the type is made here.
func queryEach[Leaf any](ctx context.Context, c client, variables variables, selections ...[]string) ([]Leaf, error) {
	if len(selections) == 0 {
		return nil, nil
	}
	field := func(name, selects string, of reflect.Type) reflect.StructField {
		return reflect.StructField{Name: name, Type: of, Tag: reflect.StructTag(fmt.Sprintf("graphql:%q", selects))}
	}
	var aliases []reflect.StructField
	for i, selection := range selections {
		nested := reflect.TypeFor[Leaf]()
		for _, selects := range slices.Backward(selection[1:]) {
			nested = reflect.StructOf([]reflect.StructField{field("Next", selects, nested)})
		}
		aliases = append(aliases, field(fmt.Sprint("Alias", i), fmt.Sprintf("alias%d: %s", i, selection[0]), nested))
	}
	query := reflect.New(reflect.StructOf(aliases))
	if err := c.graph.Query(ctx, query.Interface(), variables); err != nil {
		return nil, err
	}
	leaves := make([]Leaf, len(selections))
	for i, selection := range selections {
		leaves[i] = query.Elem().Field(i).FieldByIndex(make([]int, len(selection)-1)).Interface().(Leaf)
	}
	return leaves, nil
}

type labelNodes struct{ Nodes []struct{ Name string } }

func (l labelNodes) names() (names forge.Labels) {
	for _, label := range l.Nodes {
		names = append(names, label.Name)
	}
	return names
}

// bigInt is GraphQL's BigInt, which comes as a string.
type bigInt int64

func (b *bigInt) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	*b = bigInt(value)
	return err
}
