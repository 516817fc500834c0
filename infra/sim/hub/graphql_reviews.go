package hub

import "github.com/drover/drover/infra/sim/hub/internal/graph"

// reviewsGraph is a pull request's fields about reviews.
func (c *call) reviewsGraph(i *issue) object {
	p := i.pull
	return object{
		"reviewDecision": func() any { return orNull(i.reviewDecision()) },
		"reviewThreads":  func() any { return graphs(c, p.threads) },
		"reviews": func(a graph.Args) (any, error) {
			return graphs(c, where(p.reviews, func(v *review) bool { return a.Admits("states", v.state) })), nil
		},
		"latestOpinionatedReviews": func(a graph.Args) (any, error) { return graphs(c, i.opinions(a.Bool("writersOnly"))), nil },
		"reviewRequests": func() any {
			reviewers := append(each(p.reviewers, c.actor), each(p.teams, func(t *team) object {
				if !c.seesTeams() {
					return graph.Failed(errIntegration)
				}
				return object{"__typename": "Team", "id": t.nodeID, "name": t.slug, "slug": t.slug, "combinedSlug": t.owner.login + "/" + t.slug}
			})...)
			return each(reviewers, func(reviewer object) object { return object{"requestedReviewer": reviewer} })
		},
	}
}

func (v *review) topic() *issue { return v.issue }

func (v *review) graph(c *call) (object, error) {
	i := v.issue
	return with(c.proseGraph("PullRequestReview", i.repo, &v.prose), object{
		"createdAt": v.created.Add(-c.quirks.DraftTime), "publishedAt": v.created,
		"state": v.state, "submittedAt": v.created, "url": c.reviewPage(v), "commit": c.commitGraph(i.repo, v.commit),
		"authorCanPushToRepository": i.repo.roleOf(v.author) >= Write,
		"comments":                  func() any { return graphs(c, where(i.remarks(), func(m *remark) bool { return m.review == v })) },
	}), c.readable(i)
}

func (t *thread) placeGraph() object {
	line, outdated := t.position()
	if t.line == 0 && !outdated {
		line = 1 // Only the subject's type tells a thread on a whole file from one on its first line.
	}
	return object{
		"path": t.path, "line": orNull(line), "originalLine": max(t.line, 1), "subjectType": enum(t.subject()),
		"isOutdated": outdated, "outdated": outdated,
	}
}

func (t *thread) graph(c *call) (object, error) {
	line, _ := t.position()
	return with(t.placeGraph(), object{
		"diffSide": string(t.side), "startLine": orNull(t.startAt(line)), "originalStartLine": orNull(t.start),
		"__typename": "PullRequestReviewThread", "id": t.nodeID, "isResolved": t.resolvedBy != nil, "resolvedBy": c.actor(t.resolvedBy),
		"comments": func() any { return graphs(c, t.remarks) },
	}), c.readable(t.issue)
}

func (m *remark) topic() *issue { return m.thread.issue }

func (m *remark) graph(c *call) (object, error) {
	t, i := m.thread, m.thread.issue
	out := with(c.proseGraph("PullRequestReviewComment", i.repo, &m.prose), object{
		"url": c.remarkPage(m), "pullRequestReview": c.lazy(m.review), "originalCommit": c.commitGraph(i.repo, t.commit), "replyTo": nil,
		"diffHunk": func() any { return t.hunk() }, "createdAt": m.created.Add(-c.quirks.DraftTime), "publishedAt": m.created,
	})
	if m != t.remarks[0] {
		out["replyTo"] = c.lazy(t.remarks[0])
	}
	return with(out, t.placeGraph()), c.readable(i)
}

func (c *call) replyToThread(in graph.Args) (any, error) {
	t, err := lookup[*thread](c, in.String("pullRequestReviewThreadId"))
	if err != nil {
		return nil, err
	}
	if err := c.who.may(t.issue.repo, writing(Read, "pull_requests")); err != nil {
		return nil, err
	}
	m, err := c.reply(t, c.who.account, in.String("body"))
	return object{"comment": c.lazy(m)}, err
}

// settleThread makes the mutation that resolves a thread for by, or with nil unresolves it.
func (c *call) settleThread(by *account, action string) graph.Resolver {
	return func(in graph.Args) (any, error) {
		t, err := lookup[*thread](c, in.String("threadId"))
		if err != nil {
			return nil, err
		}
		if err := c.mayDriveBranch(t.issue); err != nil {
			return nil, err
		}
		if (t.resolvedBy == nil) != (by == nil) {
			t.resolvedBy = by
			c.emitOnPull(t.issue, c.who.account, "pull_request_review_thread", action,
				object{"thread": object{"node_id": t.nodeID, "comments": each(t.remarks, c.remarkEventJSON)}})
		}
		return object{"thread": c.lazy(t)}, nil
	}
}

func (c *call) setDraft(draft bool, action string) graph.Resolver {
	return func(in graph.Args) (any, error) {
		i, err := c.pullToChange(in.String("pullRequestId"))
		if err != nil {
			return nil, err
		}
		if i.pull.draft != draft {
			i.pull.draft, i.updated = draft, c.now()
			c.emitIssue(i, c.who.account, action, nil)
		}
		return object{"pullRequest": c.lazy(i)}, nil
	}
}
