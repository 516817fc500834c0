package hub

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// queueEntry is a pull request in its base's merge queue.
type queueEntry struct {
	entity
	issue *issue
	by    *account
	head  string // as it was enqueued
	// The merge group: commit is head merged onto parent, under ref.
	parent, commit, ref string
}

func (i *issue) queueEntry() *queueEntry {
	return first(i.repo.queue, func(e *queueEntry) bool { return e.issue == i })
}

func (h *Hub) queueBot() *account { return h.ensureAccount("github-merge-queue[bot]", kindBot) }

// pullToChange finds a pull request on which the caller may act as a merger.
func (c *call) pullToChange(id string) (*issue, error) {
	i, err := lookup[*issue](c, id)
	if err != nil {
		return nil, err
	}
	if i.pull == nil {
		return nil, unresolved("a PullRequest with the global id of '%s'", id)
	}
	return i, c.mayDriveBranch(i)
}

// mayDriveBranch guards the mutations that, unexpectedly, also take contents: write.
func (c *call) mayDriveBranch(i *issue) error {
	return cmp.Or(c.who.may(i.repo, writing(Write, "pull_requests")), c.who.may(i.repo, writing(Write, "contents")))
}

func (c *call) enqueuePull(in graph.Args) (any, error) {
	i, err := c.pullToChange(in.String("pullRequestId"))
	if err != nil {
		return nil, err
	}
	if i.stack() != nil {
		return nil, errStackedQueue
	}
	return c.enqueue(i, in)
}

func (c *call) enqueue(i *issue, in graph.Args) (any, error) {
	switch {
	case !i.rules().MergeQueue:
		return nil, unprocessable("No merge queue found for branch '%s'", i.pull.base)
	case i.queueEntry() != nil:
		return nil, unprocessable("Pull request is already in the queue")
	case !in.Admits("expectedHeadOid", i.pull.headSHA):
		return nil, unprocessable("Head sha didn't match expected head oid")
	case !i.isOpen() || i.pull.draft || i.conflicts():
		return nil, unprocessable("Pull request is not mergeable")
	case i.violation() != "":
		return nil, unprocessable("%s", i.violation())
	}
	e := &queueEntry{entity: c.newEntity("MQE"), issue: i, by: c.who.account, head: i.pull.headSHA}
	i.repo.queue = append(i.repo.queue, e)
	c.record(i, c.who.account, event{kind: "added_to_merge_queue"})
	c.emitIssue(i, c.who.account, "enqueued", nil)
	return object{"mergeQueueEntry": c.queueGraph(e)}, nil
}

func (c *call) dequeuePull(in graph.Args) (any, error) {
	i, err := c.pullToChange(in.String("id"))
	if err != nil {
		return nil, err
	}
	e := i.queueEntry()
	if e == nil {
		return nil, unprocessable("Pull request is not in the queue")
	}
	return object{"mergeQueueEntry": c.queueGraph(e)}, c.dequeue(e, c.who.account, "MANUAL")
}

func (c *call) queueGraph(e *queueEntry) object {
	if e == nil {
		return nil
	}
	r, state := e.issue.repo, "AWAITING_CHECKS"
	if e.commit == "" {
		state = "QUEUED"
	}
	line := where(r.queue, func(other *queueEntry) bool { return other.issue.pull.base == e.issue.pull.base })
	return object{
		"id": e.nodeID, "state": state, "position": slices.Index(line, e) + 1, "enqueuedAt": e.created, "enqueuer": c.lazy(e.by),
		"headCommit": c.commitGraph(r, e.commit), "baseCommit": c.commitGraph(r, e.parent), "pullRequest": c.lazy(e.issue),
	}
}

func (h *Hub) dequeue(e *queueEntry, by *account, reason string) error {
	i, fate := e.issue, "dequeued"
	if reason == "MERGE" {
		fate = "merged"
	}
	i.repo.queue = without(i.repo.queue, e)
	h.record(i, by, event{kind: "removed_from_merge_queue", reason: reason})
	h.emitIssue(i, by, "dequeued", object{"reason": reason})
	return h.destroyGroup(e, fate)
}

func (h *Hub) emitGroup(e *queueEntry, action string, fields object) {
	r := e.issue.repo
	h.emit(r, h.queueBot(), "merge_group", action, func() object {
		return with(object{"merge_group": object{
			"head_sha": e.commit, "head_ref": e.ref, "base_sha": e.parent, "base_ref": heads + e.issue.pull.base,
			"head_commit": simpleCommitJSON(r.git.Commit(e.commit)),
		}}, fields)
	})
}

func (h *Hub) destroyGroup(e *queueEntry, reason string) error {
	if e.commit == "" {
		return nil
	}
	h.emitGroup(e, "destroyed", object{"reason": reason})
	e.commit = ""
	return h.moveRef(e.issue.repo, h.queueBot(), e.ref, "")
}

func (h *Hub) buildGroup(e *queueEntry, parent string) error {
	i := e.issue
	if err := h.destroyGroup(e, "invalidated"); err != nil {
		return err
	}
	commit, err := h.mergeCommit(i, h.queueBot(), parent, mergeRequest{Method: "squash"})
	if err != nil {
		return err
	}
	e.parent, e.commit = parent, commit
	e.ref = fmt.Sprintf("%sgh-readonly-queue/%s/pr-%d-%s", heads, i.pull.base, i.number, parent)
	if err := h.moveRef(i.repo, h.queueBot(), e.ref, commit); err != nil {
		return err
	}
	h.emitGroup(e, "checks_requested", nil)
	return nil
}

// advanceQueues follows anything that may have changed a branch or a check.
func (h *Hub) advanceQueues() error {
	var err error
	for _, r := range h.allRepos() {
		ahead := map[string]string{} // by base, the commit of the last entry that still waits
		for _, e := range r.queue {
			base := e.issue.pull.base
			err = errors.Join(err, h.advance(e, cmp.Or(ahead[base], r.tip(base))))
			ahead[base] = cmp.Or(e.commit, ahead[base])
		}
	}
	return err
}

func (h *Hub) advance(e *queueEntry, parent string) error {
	i, bot := e.issue, h.queueBot()
	if !i.isOpen() || i.pull.headSHA != e.head {
		return h.dequeue(e, bot, "MANUAL")
	}
	if e.parent != parent {
		if err := h.buildGroup(e, parent); errors.Is(err, bare.ErrConflict) {
			return h.dequeue(e, bot, "MERGE_CONFLICT")
		} else if err != nil {
			return err
		}
	}
	switch v, _ := i.rules().required(i.repo, e.commit); {
	case v == pending || parent != i.repo.tip(i.pull.base):
		return nil
	case v == failed:
		return h.dequeue(e, bot, "CI_FAILURE")
	}
	return errors.Join(h.land(i, bot, e.commit), h.dequeue(e, bot, "MERGE"))
}
