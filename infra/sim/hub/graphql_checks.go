package hub

import (
	"cmp"
	"slices"

	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// rollupField is null until something reports. It takes the permission for each kind that has.
func (c *call) rollupField(r *repo, sha string) graph.Resolver {
	return func(graph.Args) (any, error) {
		runs, statuses := r.latestRuns(sha), r.latestStatuses(sha)
		for permission, count := range map[string]int{"checks": len(runs), "statuses": len(statuses)} {
			if err := c.who.may(r, reading(permission)); err != nil && count > 0 {
				return nil, err
			}
		}
		contexts := append(each(runs, c.runGraph), each(statuses, func(s *status) object { return c.statusGraph(r, s) })...)
		if len(contexts) == 0 {
			return nil, nil
		}
		counts := object{
			"checkRunCountsByState":      countStates(each(runs, func(run *checkRun) string { return cmp.Or(run.conclusion, run.status) })),
			"statusContextCountsByState": countStates(each(statuses, func(s *status) string { return s.State })),
		}
		return object{"state": enum(r.overall(sha).String()), "contexts": graph.Connection{Nodes: contexts, Fields: counts}}, nil
	}
}

func countStates(states []string) []object {
	return each(slices.Compact(slices.Sorted(slices.Values(states))), func(state string) object {
		return object{"state": enum(state), "count": len(where(states, func(other string) bool { return other == state }))}
	})
}

func (c *call) requiredField(r *repo, name string) graph.Resolver {
	return func(a graph.Args) (any, error) {
		i := first(r.pulls(), func(i *issue) bool {
			return i.number == a.Int("pullRequestNumber") || i.nodeID == a.String("pullRequestId")
		})
		if i == nil {
			return nil, unprocessable("A pull request ID or pull request number is required.")
		}
		return slices.Contains(i.rules().RequiredChecks, name), nil
	}
}

func (c *call) statusGraph(r *repo, s *status) object {
	return object{
		"__typename": "StatusContext", "id": s.nodeID, "context": s.Context, "state": enum(s.State), "createdAt": s.created,
		"description": orNull(s.Description), "targetUrl": orNull(s.TargetURL), "creator": c.actor(s.creator),
		"isRequired": c.requiredField(r, s.Context),
	}
}

func (c *call) runGraph(run *checkRun) object {
	return object{
		"__typename": "CheckRun", "id": run.nodeID, "databaseId": run.id, "name": run.name, "externalId": orNull(run.externalID),
		"status": enum(run.status), "conclusion": enum(run.conclusion), "startedAt": run.started, "completedAt": orNull(run.finished),
		"url": c.runPage(run), "detailsUrl": cmp.Or(run.detailsURL, c.runPage(run)),
		"title": orNull(run.title), "summary": orNull(run.summary), "text": orNull(run.text),
		"isRequired": c.requiredField(run.suite.repo, run.name), "checkSuite": c.suiteGraph(run.suite),
		"annotations": each(run.annotations, func(a Annotation) object {
			return object{
				"path": a.Path, "title": orNull(a.Title), "message": a.Message, "annotationLevel": enum(a.Level),
				"location": object{"start": object{"line": a.Line}, "end": object{"line": a.EndLine}},
			}
		}),
	}
}

func (c *call) suiteGraph(s *suite) object {
	status, conclusion := s.progress()
	out := object{
		"id": s.nodeID, "databaseId": s.id, "status": enum(status), "conclusion": enum(conclusion), "createdAt": s.created,
		"app":       object{"id": s.app.nodeID, "databaseId": s.app.id, "slug": s.app.slug, "name": s.app.name},
		"checkRuns": func() any { return each(s.latest(), c.runGraph) }, "workflowRun": nil,
	}
	if s.app == c.privateApp && c.who.isApp() {
		out["app"] = graph.Failed(errIntegration)
	}
	if w := s.workflow; w != nil && !w.broken {
		out["workflowRun"] = c.needing(s.repo, "actions", func(graph.Args) any {
			return object{
				"databaseId": w.id, "runAttempt": w.attempt, "url": c.repoPage(s.repo) + "/actions/runs/" + w.fullID(),
				"event": w.event, "workflow": object{
					"databaseId": w.workflowID, "name": w.name, "resourcePath": "/" + s.repo.fullName() + "/actions/workflows/" + w.file,
				},
			}
		})
	}
	return out
}
