package hub

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// needing guards a field with a read permission.
func (c *call) needing(r *repo, permission string, field func(graph.Args) any) graph.Resolver {
	return func(a graph.Args) (any, error) {
		if err := c.who.may(r, reading(permission)); err != nil {
			return nil, err
		}
		return field(a), nil
	}
}

func (r *repo) graph(c *call) (object, error) {
	if !c.who.sees(r) {
		return nil, errNotFound
	}
	return object{
		"__typename": "Repository", "id": r.nodeID, "databaseId": r.id, "name": r.name, "nameWithOwner": r.fullName(),
		"isArchived": r.archived, "isPrivate": !r.public, "url": c.repoPage(r), "owner": c.lazy(r.owner),
		"mergeCommitAllowed": true, "squashMergeAllowed": true, "rebaseMergeAllowed": true,
		"projectsV2":           c.projectsField(r.owner, func(p *project) bool { return slices.Contains(p.repos, r) }),
		"defaultBranchRef":     c.branchField(r, r.defaultBranch),
		"ref":                  c.needing(r, "contents", func(a graph.Args) any { return c.refGraph(r, a.String("qualifiedName")) }),
		"object":               c.needing(r, "contents", func(a graph.Args) any { return c.objectGraph(r, a.String("expression")+a.String("oid")) }),
		"pullRequestTemplates": c.needing(r, "contents", func(graph.Args) any { return c.templatesGraph(r) }),
		"labels":               func() any { return each(r.labels, labelGraph) },
		"label":                func(a graph.Args) (any, error) { return labelGraph(r.label(a.String("name"))), nil },

		"issue":              c.numberField(r, "an Issue", func(i *issue) bool { return i.pull == nil }),
		"pullRequest":        c.numberField(r, "a PullRequest", func(i *issue) bool { return i.pull != nil }),
		"issueOrPullRequest": c.numberField(r, "an issue or pull request", func(*issue) bool { return true }),
		"issues": c.needing(r, "issues", func(a graph.Args) any {
			return c.listGraph(a, r, func(i *issue) bool {
				return i.pull == nil && !i.updated.Before(a.Object("filterBy").Time("since"))
			})
		}),
		"pullRequests": c.needing(r, "pull_requests", func(a graph.Args) any {
			return c.listGraph(a, r, func(i *issue) bool {
				return i.pull != nil && a.Admits("headRefName", i.pull.head) && a.Admits("baseRefName", i.pull.base)
			})
		}),
	}, nil
}

func (c *call) numberField(r *repo, what string, fits func(*issue) bool) graph.Resolver {
	return func(a graph.Args) (any, error) {
		if i := r.numbered(a.Int("number")); i != nil && !i.gone && fits(i) {
			return i.graph(c)
		}
		return nil, unresolved("%s with the number of %d", what, a.Int("number"))
	}
}

// listGraph takes an issue that has any of the labels, where REST wants all.
func (c *call) listGraph(a graph.Args, r *repo, fits func(*issue) bool) []object {
	issues := where(r.liveIssues(), func(i *issue) bool {
		return fits(i) && a.Admits("states", i.graphState()) && (!a.Has("labels") || slices.ContainsFunc(a.Strings("labels"), i.hasLabel))
	})
	order := a.Object("orderBy")
	sortByTime(issues, (*issue).text, order.String("field") == "UPDATED_AT", order.String("direction") != "DESC")
	return graphs(c, issues)
}

func labelGraph(l *label) object {
	if l == nil {
		return nil
	}
	return object{"id": l.nodeID, "name": l.name, "color": l.color, "description": l.description}
}

func (c *call) branchField(r *repo, branch string) graph.Resolver {
	return c.needing(r, "contents", func(graph.Args) any { return c.refGraph(r, heads+branch) })
}

func (c *call) refGraph(r *repo, name string) object {
	for _, ref := range []string{name, heads + name, "refs/tags/" + name} {
		sha := r.git.Ref(ref)
		if sha == "" {
			continue
		}
		parts := strings.SplitAfterN(ref, "/", 3)
		short := parts[len(parts)-1]
		return object{
			"name": short, "prefix": strings.TrimSuffix(ref, short), "target": c.commitGraph(r, sha),
			"refUpdateRule": c.protectionGraph(r, short),
			"compare": func(a graph.Args) (any, error) {
				head := r.resolve(a.String("headRef"))
				if head == "" {
					return nil, refuse(http.StatusNotFound, "Could not resolve head ref '%s'.", a.String("headRef"))
				}
				ahead, behind, status := r.distance(sha, head)
				return object{"aheadBy": ahead, "behindBy": behind, "status": enum(status)}, nil
			},
		}
	}
	return nil
}

// objectGraph evaluates REV or REV:PATH.
func (c *call) objectGraph(r *repo, expression string) object {
	rev, path, hasPath := strings.Cut(expression, ":")
	sha := r.resolve(rev)
	if sha == "" || !hasPath {
		return c.commitGraph(r, sha)
	}
	if e, found := r.git.Entry(sha, strings.TrimSuffix(path, "/")); found {
		return entryGraph(r, e)
	}
	return nil
}

func entryGraph(r *repo, e bare.Entry) object {
	const largestText = 512 << 10
	binary := func() bool {
		text := r.git.Blob(e.SHA)
		return strings.Contains(text, "\x00") || !utf8.ValidString(text)
	}
	switch e.Type {
	case "tree":
		return object{"__typename": "Tree", "oid": e.SHA, "entries": func() any {
			return each(r.git.Entries(e.SHA, false), func(inner bare.Entry) object {
				name := inner.Path
				inner.Path = strings.TrimPrefix(e.Path+"/"+name, "/")
				return object{"name": name, "path": inner.Path, "type": inner.Type, "oid": inner.SHA, "object": entryGraph(r, inner)}
			})
		}}
	case "blob":
		return object{
			"__typename": "Blob", "oid": e.SHA, "byteSize": e.Size, "isTruncated": e.Size > largestText,
			"isBinary": func() any { return binary() },
			"text": func() any {
				if binary() {
					return nil
				}
				return r.git.Blob(e.SHA)[:min(e.Size, largestText)]
			},
		}
	}
	return nil
}

// commitNode lets a commit be fetched by the id that an earlier answer gave it.
type commitNode struct {
	repo *repo
	sha  string
}

func (n commitNode) graph(c *call) (object, error) {
	return c.commitGraph(n.repo, n.sha), c.who.may(n.repo, reading("contents"))
}

func (c *call) commitGraph(r *repo, sha string) object {
	if sha == "" {
		return nil
	}
	c.nodes[r.commitID(sha)] = commitNode{r, sha}
	read := func(field func(bare.Commit) any) func() any {
		return func() any { return field(r.git.Commit(sha)) }
	}
	person := func(s bare.Signature) object {
		return object{"name": s.Name, "email": s.Email, "user": c.actor(c.accountByEmail(s.Email))}
	}
	return object{
		"__typename": "Commit", "id": r.commitID(sha), "oid": sha, "statusCheckRollup": c.rollupField(r, sha),
		"checkSuites":     c.needing(r, "checks", func(graph.Args) any { return each(r.suitesOn(sha), c.suiteGraph) }),
		"message":         read(func(m bare.Commit) any { return m.Message }),
		"messageHeadline": read(func(m bare.Commit) any { return m.Subject() }),
		"committedDate":   read(func(m bare.Commit) any { return m.Committer.Date }),
		"author":          read(func(m bare.Commit) any { return person(m.Author) }),
		"committer":       read(func(m bare.Commit) any { return person(m.Committer) }),
		"tree":            read(func(m bare.Commit) any { return entryGraph(r, bare.Entry{Type: "tree", SHA: m.Tree}) }),
		"parents": read(func(m bare.Commit) any {
			return each(m.Parents, func(parent string) object { return c.commitGraph(r, parent) })
		}),
	}
}
