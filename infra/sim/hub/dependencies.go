package hub

import "slices"

const maxDependencies = 50

// visible leaves out, without a trace, the issues that the caller cannot read.
// Only the summary's counts give them away.
func (c *call) visible(issues []*issue) []*issue {
	return where(issues, func(i *issue) bool { return c.readable(i) == nil })
}

// tally counts the open issues, and all.
func tally(issues []*issue) (open, total int) {
	return len(where(issues, (*issue).isOpen)), len(where(issues, func(i *issue) bool { return !i.gone }))
}

func (i *issue) dependenciesJSON() object {
	out := object{}
	out["blocked_by"], out["total_blocked_by"] = tally(i.blockedBy)
	out["blocking"], out["total_blocking"] = tally(i.blocking)
	return out
}

func (c *call) dependenciesGraph(i *issue) any {
	if c.quirks.LaggingSummary {
		i = &issue{}
	}
	out := object{}
	out["blockedBy"], out["totalBlockedBy"] = tally(i.blockedBy)
	out["blocking"], out["totalBlocking"] = tally(i.blocking)
	return out
}

func (c *call) listBlockers() (any, error) {
	return each(page(c, c.visible(c.issue.blockedBy)), c.issueJSON), nil
}

func (c *call) listBlocked() (any, error) {
	return each(page(c, c.visible(c.issue.blocking)), c.issueJSON), nil
}

type dependencyRequest struct {
	IssueID int64 `json:"issue_id"`
}

// addBlocker refuses a direct cycle, but not a longer one.
func (c *call) addBlocker(in dependencyRequest) (any, error) {
	i := c.issue
	blocker, err := c.issueByID(in.IssueID)
	switch {
	case err != nil:
		return nil, err
	case i.pull != nil || blocker.pull != nil:
		return nil, invalidBecause("Issue", "Dependencies may only be between issues")
	case slices.Contains(i.blockedBy, blocker):
		return nil, invalidBecause("Issue", "Target issue has already been taken")
	case blocker == i || slices.Contains(i.blocking, blocker):
		return nil, invalidBecause("Issue", "This dependency would create a cycle")
	case max(len(i.blockedBy), len(blocker.blocking)) >= maxDependencies:
		return nil, invalidBecause("Issue", "An issue can have at most %d dependencies in each direction", maxDependencies)
	}
	i.blockedBy, blocker.blocking = append(i.blockedBy, blocker), append(blocker.blocking, i)
	c.emitDependency(i, blocker, "added")
	return c.issueJSON(i), nil
}

func (c *call) removeBlocker() (any, error) {
	i := c.issue
	blocker := first(i.blockedBy, func(i *issue) bool { return i.id == c.number("issue_id") })
	if blocker == nil {
		return nil, errNotFound
	}
	i.blockedBy, blocker.blocking = without(i.blockedBy, blocker), without(blocker.blocking, i)
	c.emitDependency(i, blocker, "removed")
	return c.issueJSON(i), nil
}

// emitDependency tells each side's repository. Neither issue's update time moves.
func (c *call) emitDependency(blocked, blocker *issue, change string) {
	tell := func(near *repo, action, farField string, far *repo) {
		c.emit(near, c.who.account, "issue_dependencies", action+change, func() object {
			return object{
				"blocked_issue_id": blocked.id, "blocked_issue": c.issueJSON(blocked),
				"blocking_issue_id": blocker.id, "blocking_issue": c.issueJSON(blocker),
				farField: c.repoJSON(far), "organization": c.organizationJSON(near.owner),
			}
		})
	}
	tell(blocked.repo, "blocked_by_", "blocking_issue_repo", blocker.repo)
	tell(blocker.repo, "blocking_", "blocked_issue_repo", blocked.repo)
}
