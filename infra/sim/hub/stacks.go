package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
	"github.com/drover/drover/infra/sim/hub/internal/graph"
)

// stack is one of GitHub's own: pull requests that are each into the branch of the one before.
type stack struct {
	entity
	number int
	base   string
	// pulls has the merged ones too, bottom first.
	pulls []*issue
}

// GitHub's answers to the calls that a stack takes no part in.
var (
	errStackedBase  = invalidBecause("PullRequest", "Cannot change the base branch because the pull request is part of a stack.")
	errStackedMerge = refuse(http.StatusForbidden, "Merging stacked PRs via this endpoint is not supported. Use the asynchronous merge endpoint instead.")
	errStackedQueue = unprocessable("This pull request is part of a stack and must be merged using the asynchronous merge REST API.")
)

func stackRoutes() []*route {
	write := inRepo(writing(Write, "pull_requests"))
	merge := inRepo(writing(Write, "contents"))
	return []*route{
		on("POST R/stacks", created, write, withBody((*call).createStack)),
		on("POST R/stacks/{stack_number}/unstack", noContent, write, (*call).unstack),
		on("PUT R/pulls/{pull_number}/merge-async", accepted, merge, withBody((*call).mergeAsync)),
		on("GET R/pulls/{pull_number}/merge-async/{uuid}", ok, merge, (*call).getAsyncMerge),
	}
}

func (i *issue) stack() *stack {
	return first(i.repo.stacks, func(s *stack) bool { return slices.Contains(s.pulls, i) })
}

type stackRequest struct {
	Pulls []int `json:"pull_requests"`
}

func (c *call) createStack(in stackRequest) (any, error) {
	s := &stack{entity: c.newEntity("PRS"), number: len(c.repo.stacks) + 1}
	for at, number := range in.Pulls {
		i := c.repo.numbered(number)
		if i == nil || i.pull == nil || i.pull.fork != nil || !i.isOpen() || i.stack() != nil || at > 0 && i.pull.base != s.pulls[at-1].pull.head {
			return nil, invalid("Stack", "pull_requests", "invalid")
		}
		s.pulls = append(s.pulls, i)
	}
	if len(s.pulls) < 2 {
		return nil, invalid("Stack", "pull_requests", "invalid")
	}
	s.base = s.pulls[0].pull.base
	c.repo.stacks = append(c.repo.stacks, s)
	return object{
		"id": s.id, "number": s.number, "node_id": s.nodeID, "url": fmt.Sprintf("%s/stacks/%d", c.repoAPI(c.repo), s.number),
		"base": object{"ref": s.base}, "open": true, "created_at": s.created, "pull_requests": each(s.pulls, c.pullJSON),
	}, nil
}

func (c *call) unstack() (any, error) {
	s := first(c.repo.stacks, func(s *stack) bool { return fmt.Sprint(s.number) == c.params["stack_number"] })
	if s == nil {
		return nil, errNotFound
	}
	s.pulls = nil
	return nil, nil
}

// stackJSON is the field of a pull request that says where it stands in its stack, if it is in one.
func (i *issue) stackJSON() object {
	s := i.stack()
	if s == nil {
		return object{}
	}
	base := object{"ref": s.base, "sha": i.repo.tip(s.base)}
	return object{"stack": object{"id": s.id, "number": s.number, "size": len(s.pulls), "position": slices.Index(s.pulls, i) + 1, "base": base}}
}

type asyncMergeRequest struct {
	mergeRequest
	Action string `json:"merge_action"`
}

// mergeAsync accepts whatever the rules will refuse, and tells of that only in its result.
func (c *call) mergeAsync(in asyncMergeRequest) (any, error) {
	p := c.issue.pull
	in.SHA = cmp.Or(in.SHA, p.headSHA)
	in.Action = cmp.Or(in.Action, "default")
	uuid := fmt.Sprintf("00000000-0000-4000-8000-%012d", len(p.asyncMerges))
	result, err := c.runAsyncMerge(in)
	if err != nil {
		result = object{"status": "failed", "details": object{"message": err.Error()}}
	}
	p.asyncMerges = with(with(object{}, p.asyncMerges), object{uuid: result})
	return object{"status": "pending", "details": object{
		"message": "Merge request enqueued.", "uuid": uuid, "expected_head_sha": in.SHA, "merge_method": cmp.Or(in.Method, "default"), "merge_action": in.Action,
	}}, nil
}

// runAsyncMerge also merges all that is below the pull request in its stack.
func (c *call) runAsyncMerge(in asyncMergeRequest) (object, error) {
	i := c.issue
	if in.SHA != i.pull.headSHA {
		return nil, errors.New("the head has moved")
	}
	if in.Action == "merge_queue" || in.Action == "default" && i.rules().MergeQueue {
		_, err := c.enqueue(i, graph.Args{})
		return object{"status": "enqueued", "details": object{"message": "Pull request is in the merge queue."}}, err
	}
	if s := i.stack(); s != nil {
		for _, below := range where(s.pulls[:slices.Index(s.pulls, i)], (*issue).isOpen) {
			if _, err := c.merge(below, mergeRequest{Method: in.Method}); err != nil {
				return nil, err
			}
		}
	}
	in.SHA = ""
	_, err := c.merge(i, in.mergeRequest)
	return object{"status": "merged", "details": object{"message": "Pull request was merged.", "sha": i.pull.mergeSHA}}, err
}

func (c *call) getAsyncMerge() (any, error) {
	result, found := c.issue.pull.asyncMerges[c.params["uuid"]]
	if !found {
		return nil, errNotFound
	}
	return result, nil
}

// settleAbove does what follows from a merge for the pull requests that are into the merged branch.
func (h *Hub) settleAbove(merged *issue, by *account) error {
	if merged.pull.fork != nil {
		return nil
	}
	r := merged.repo
	branch := merged.pull.head
	var err error
	for _, above := range where(r.openPulls(), func(i *issue) bool { return i.pull.base == branch }) {
		if r.deletesMerged || above.stack() != nil {
			h.retarget(above, by, merged.pull.base)
		}
		if s := above.stack(); s != nil {
			err = errors.Join(err, h.rebaseStack(s.pulls[slices.Index(s.pulls, above):], merged.pull.headSHA, by))
		}
	}
	if r.deletesMerged && r.tip(branch) == merged.pull.headSHA {
		err = errors.Join(err, h.moveRef(r, by, heads+branch, ""))
	}
	return err
}

// rebaseStack forces each branch onto the one below it, up to the first that conflicts.
func (h *Hub) rebaseStack(pulls []*issue, formerBase string, by *account) error {
	for _, i := range pulls {
		r := i.repo
		head := i.pull.headSHA
		rebased, err := r.git.Rebase(r.tip(i.pull.base), head, h.signature(by), formerBase)
		if errors.Is(err, bare.ErrConflict) {
			return nil
		} else if err != nil {
			return err
		}
		if err := h.moveRef(r, by, heads+i.pull.head, rebased); err != nil {
			return err
		}
		formerBase = head
	}
	return nil
}

// DeleteMergedBranches is the repository's setting "Automatically delete head branches".
func (h *Hub) DeleteMergedBranches(repoName string) error {
	return h.change(repoName, func(r *repo) error {
		r.deletesMerged = true
		return nil
	})
}

// Stack makes one of GitHub's own stacks of pull requests, bottom first.
func (p *Person) Stack(repo string, pulls ...int) error {
	return p.Do(http.MethodPost, "/repos/"+repo+"/stacks", stackRequest{Pulls: pulls}, nil)
}
