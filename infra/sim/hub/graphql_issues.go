package hub

import (
	"cmp"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// readable says why the caller cannot read i, or what belongs to it.
func (c *call) readable(i *issue) error {
	if i.gone {
		return errNotFound
	}
	return c.who.may(i.repo, reading(i.permission()))
}

func (c *call) proseGraph(typename string, r *repo, p *prose) object {
	var last edit
	if len(p.edits) > 0 {
		last = p.edits[len(p.edits)-1]
	}
	return object{
		"__typename": typename, "id": p.nodeID, "databaseId": p.id, "fullDatabaseId": p.fullID(), "body": p.body,
		"createdAt": p.created, "updatedAt": p.updated, "lastEditedAt": orNull(last.created),
		"author": c.lazy(p.author), "editor": c.actor(last.editor), "authorAssociation": r.association(p.author),
		"viewerDidAuthor": p.author == c.who.account, "repository": c.lazy(r),
		"bodyHTML":         func() any { return c.renderBody(r, p.body) },
		"reactionGroups":   func() any { return c.reactionGroups(p) },
		"userContentEdits": func() any { return c.editsGraph(p) },
	}
}

// editsGraph is newest first. Once there is an edit, the original counts as one too.
func (c *call) editsGraph(p *prose) []object {
	if len(p.edits) == 0 {
		return []object{}
	}
	original := edit{entity{nodeID: "UCE_" + p.nodeID, created: p.created}, p.author}
	return each(append(reversed(p.edits), original), func(e edit) object {
		return object{"id": e.nodeID, "createdAt": e.created, "editedAt": e.created, "editor": c.actor(e.editor), "deletedAt": nil}
	})
}

func (i *issue) graphState() string {
	if i.pull != nil && i.merged() {
		return "MERGED"
	}
	return strings.ToUpper(i.state())
}

func (i *issue) topic() *issue { return i }

func (i *issue) graph(c *call) (object, error) {
	if err := c.readable(i); err != nil {
		return nil, err
	}
	out := with(c.proseGraph(i.typename(), i.repo, &i.prose), object{
		"number": i.number, "url": c.issuePage(i), "title": i.title, "state": i.graphState(), "stateReason": enum(i.reason),
		"closed": !i.isOpen(), "closedAt": orNull(i.closed),
		"labels":        func() any { return each(i.labels, labelGraph) },
		"comments":      func() any { return graphs(c, i.comments) },
		"timelineItems": func(a graph.Args) (any, error) { return c.timelineGraph(i, a), nil },
		"projectItems":  c.itemsField(i),
		"blockedBy":     func() any { return graphs(c, i.blockedBy) },
		"blocking":      func() any { return graphs(c, i.blocking) },
		"subIssues":     func() any { return graphs(c, c.visible(i.children)) },
		"assignees":     func() any { return graphs(c, i.assignees) },

		"subIssuesSummary":         i.subIssuesGraph,
		"issueDependenciesSummary": func() any { return c.dependenciesGraph(i) },
	})
	if i.pull != nil {
		with(with(out, c.pullGraph(i)), c.reviewsGraph(i))
	}
	return out, nil
}

// eventTypes gives each kind of event its GraphQL type and the name that selects it.
var eventTypes = map[string][2]string{
	"labeled": {"LabeledEvent", "LABELED_EVENT"}, "unlabeled": {"UnlabeledEvent", "UNLABELED_EVENT"},
	"closed": {"ClosedEvent", "CLOSED_EVENT"}, "reopened": {"ReopenedEvent", "REOPENED_EVENT"},
	"renamed": {"RenamedTitleEvent", "RENAMED_TITLE_EVENT"}, "merged": {"MergedEvent", "MERGED_EVENT"},
	"base_ref_deleted":         {"BaseRefDeletedEvent", "BASE_REF_DELETED_EVENT"},
	"added_to_merge_queue":     {"AddedToMergeQueueEvent", "ADDED_TO_MERGE_QUEUE_EVENT"},
	"removed_from_merge_queue": {"RemovedFromMergeQueueEvent", "REMOVED_FROM_MERGE_QUEUE_EVENT"},
}

func (c *call) timelineGraph(i *issue, a graph.Args) []object {
	events := where(i.events, func(e *event) bool {
		return a.Admits("itemTypes", eventTypes[e.kind][1]) && !e.created.Before(a.Time("since"))
	})
	return each(events, func(e *event) object {
		return object{
			"__typename": eventTypes[e.kind][0], "id": e.nodeID, "createdAt": e.created, "actor": c.actor(e.actor),
			"label": labelGraph(e.label), "previousTitle": e.from, "currentTitle": e.to, "reason": orNull(e.reason),
		}
	})
}

func (m *comment) topic() *issue { return m.issue }

func (m *comment) graph(c *call) (object, error) {
	if err := c.readable(m.issue); err != nil {
		return nil, err
	}
	return with(c.proseGraph("IssueComment", m.issue.repo, &m.prose), object{"url": c.commentPage(m), "isMinimized": m.minimized}), nil
}

var changeTypes = map[string]string{"added": "ADDED", "removed": "DELETED", "modified": "MODIFIED", "renamed": "RENAMED", "changed": "CHANGED"}

func (c *call) pullGraph(i *issue) object {
	r, p := i.repo, i.pull
	// One answer is consistent, however often it asks for mergeability.
	state := func() mergeState {
		c.asked = append(c.asked, i)
		return i.mergeState()
	}
	return with(c.headFields(i), object{
		"databaseId": p.id, "fullDatabaseId": p.fullID(), "isDraft": p.draft,
		"headRefName": p.head, "headRefOid": p.headSHA,
		"baseRefName": p.base, "baseRefOid": p.baseSHA, "baseRef": c.branchField(r, p.base),
		"merged": i.merged(), "mergedAt": orNull(i.mergedAt()), "mergedBy": c.actor(p.mergedBy),
		"isMergeQueueEnabled": i.rules().MergeQueue, "isInMergeQueue": i.queueEntry() != nil,
		"mergeQueueEntry":   func() any { return c.queueGraph(i.queueEntry()) },
		"statusCheckRollup": c.rollupField(r, p.headSHA),
		"mergeCommit":       c.needing(r, "contents", func(graph.Args) any { return c.commitGraph(r, p.mergeSHA) }),
		"mergeStateStatus":  func() any { return state() },
		"mergeable": func() any {
			return cmp.Or(map[mergeState]string{stateUnknown: "UNKNOWN", stateDirty: "CONFLICTING"}[state()], "MERGEABLE")
		},
		"changedFiles": func() any { return len(i.changes()) },
		"files": func() any {
			return each(atMost(3000, i.changes()), func(f bare.Change) object {
				return object{"path": f.Path, "changeType": changeTypes[f.Status], "additions": f.Additions, "deletions": f.Deletions}
			})
		},
		"commits": c.needing(r, "contents", func(graph.Args) any {
			return each(i.commits(), func(m bare.Commit) object { return object{"commit": c.commitGraph(r, m.SHA)} })
		}),
	})
}
