package hub

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

var (
	//go:embed schema/objects.graphql
	objectTypes string
	//go:embed schema/projects.graphql
	projectTypes string
	//go:embed schema/values.graphql
	valueDefinitions string
)

// Schema is the part of GitHub's GraphQL schema that a hub answers. To add a
// field, declare it in schema/ and give it a value in its type's graph method.
// An argument is declared only if the hub honours it.
var Schema = objectTypes + projectTypes + valueDefinitions

var schema = sync.OnceValue(func() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Input: Schema})
})

// node is a thing that GraphQL can fetch by id.
type node interface {
	// graph returns its fields, or why the caller may not have them.
	graph(c *call) (object, error)
}

func parseOperation(body []byte) *graph.Request { return graph.Parse(schema(), body) }

func (c *call) graphQL() (any, error) {
	if c.who.account == nil || c.who.jwt {
		return nil, errAnonymous
	}
	err := c.checkLimits()
	if l, ok := errors.AsType[limited](err); ok && l.primary {
		return object{"errors": []graph.Error{{Type: "RATE_LIMIT", Code: "graphql_rate_limit", Message: l.Error()}}}, nil
	}
	if err != nil && c.admitted {
		return object{"errors": []graph.Error{classify(err)}}, nil
	}
	if err != nil {
		return nil, err
	}
	if unknown := c.unknownField(); unknown != nil {
		return object{"errors": []graph.Error{*unknown}}, nil
	}
	if c.timesOut() {
		return nil, errTimeout
	}
	answer := c.operation.Execute(with(c.queries(), c.mutations()), classify, c.withhold)
	for _, i := range c.asked {
		i.assess()
	}
	return answer, nil
}

var errorTypes = map[int]string{
	http.StatusNotFound: "NOT_FOUND", http.StatusForbidden: "FORBIDDEN", http.StatusInternalServerError: "INTERNAL",
}

func classify(err error) graph.Error {
	if e, ok := errors.AsType[*graph.Error](err); ok {
		return *e
	}
	r := asRefusal(err)
	e := graph.Error{Type: cmp.Or(errorTypes[r.status], "UNPROCESSABLE"), Message: r.message}
	if len(r.details) > 0 && r.details[0]["message"] != nil {
		e.Message = fmt.Sprint(r.details[0]["message"])
	}
	return e
}

func unresolved(format string, args ...any) error {
	return refuse(http.StatusNotFound, "Could not resolve to %s.", fmt.Sprintf(format, args...))
}

// lookup finds a node of some kind that the caller can read.
func lookup[T node](c *call, id string) (T, error) {
	n, found := c.nodes[id].(T)
	if found {
		if _, err := n.graph(c); !errors.Is(err, errNotFound) {
			return n, err
		}
	}
	return n, unresolved("a node with the global id of '%s'", id)
}

// lazy is a field that leads to another node.
func (c *call) lazy(n node) graph.Resolver {
	return func(graph.Args) (any, error) { return n.graph(c) }
}

// graphs leaves out the nodes that the caller cannot read.
func graphs[T node](c *call, nodes []T) []object {
	out := []object{}
	for _, n := range nodes {
		if fields, err := n.graph(c); err == nil {
			out = append(out, fields)
		}
	}
	return out
}

// enum spells one of REST's words as GraphQL does; the empty one is null.
func enum(word string) any { return orNull(strings.ToUpper(word)) }

func (c *call) queries() object {
	return object{
		// Alone among actors, an App's viewer keeps its [bot].
		"viewer": with(c.actor(c.who.account), object{"login": c.who.account.login}),
		"node": func(a graph.Args) (any, error) {
			n, err := lookup[node](c, a.String("id"))
			if err != nil {
				return nil, err
			}
			return n.graph(c)
		},
		"nodes": c.nodesField,
		"repository": func(a graph.Args) (any, error) {
			name := a.String("owner") + "/" + a.String("name")
			if r := c.repoNamed(name); r != nil && c.who.sees(r) {
				return r.graph(c)
			}
			return nil, unresolved("a Repository with the name '%s'", name)
		},
		"organization": c.accountField(kindOrg),
		"user":         c.accountField(kindUser),
		"rateLimit": func() any {
			u := c.usage(&c.budget().graphQL)
			return object{"cost": c.cost(), "limit": u["limit"], "used": u["used"], "remaining": u["remaining"], "resetAt": time.Unix(int64(u["reset"]), 0).UTC()}
		},
	}
}

// nodesField has a null, with an error, for each id that leads nowhere.
func (c *call) nodesField(a graph.Args) (any, error) {
	const mostIDs = 100
	ids := a.Strings("ids")
	if len(ids) > mostIDs {
		return nil, &graph.Error{Type: "ARGUMENT_LIMIT", Message: fmt.Sprintf("You may not provide more than %d node ids; you provided %d.", mostIDs, len(ids))}
	}
	return each(ids, func(id string) object {
		n, err := lookup[node](c, id)
		if err != nil {
			return graph.Failed(err)
		}
		fields, _ := n.graph(c) // The lookup has made sure of it.
		return fields
	}), nil
}

func (c *call) mutations() object {
	root, all := object{}, map[string]graph.Resolver{
		"addReaction":                     c.addReaction,
		"addPullRequestReviewThreadReply": c.replyToThread,
		"resolveReviewThread":             c.settleThread(c.who.account, "resolved"),
		"unresolveReviewThread":           c.settleThread(nil, "unresolved"),
		"markPullRequestReadyForReview":   c.setDraft(false, "ready_for_review"),
		"convertPullRequestToDraft":       c.setDraft(true, "converted_to_draft"),
		"enqueuePullRequest":              c.enqueuePull,
		"updateRefs":                      c.updateRefs,
		"dequeuePullRequest":              c.dequeuePull,
	}
	maps.Copy(all, c.projectMutations())
	for name, mutate := range all {
		root[name] = func(a graph.Args) (any, error) {
			payload, err := mutate(a.Object("input"))
			if fields, ok := payload.(object); ok {
				fields["clientMutationId"] = a.Object("input")["clientMutationId"]
			}
			return payload, err
		}
	}
	return root
}

func (c *call) accountField(kind accountKind) graph.Resolver {
	return func(a graph.Args) (any, error) {
		if found := c.account(a.String("login")); found != nil && found.kind == kind {
			return found.graph(c)
		}
		return nil, unresolved("an account of type %s with the login of '%s'", kind, a.String("login"))
	}
}

func (a *account) graph(c *call) (object, error) { return c.actor(a), nil }

func (c *call) actor(a *account) object {
	if a == nil {
		return nil
	}
	login := strings.TrimSuffix(a.login, "[bot]")
	return with(c.ownerGraph(a), object{"__typename": a.kind, "id": a.nodeID, "databaseId": a.id, "login": login, "name": orNull(a.name), "url": c.url + "/" + login})
}
