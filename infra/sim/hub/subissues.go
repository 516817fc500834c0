package hub

import (
	"net/http"
	"slices"
)

const (
	maxSubIssues = 100
	maxNesting   = 8
)

// issueByID finds one that the caller can read.
func (c *call) issueByID(id int64) (*issue, error) {
	found := first(slices.Concat(each(c.allRepos(), (*repo).liveIssues)...), func(i *issue) bool { return i.id == id })
	if found == nil || c.readable(found) != nil {
		return nil, errNotFound
	}
	return found, nil
}

// mayAdopt says why parent can have no further sub-issue in a repository.
func (c *call) mayAdopt(parent *issue, in *repo) error {
	depth := 0
	for above := parent; above != nil; above = above.parent {
		depth++
	}
	switch {
	case !c.who.atLeast(parent.repo, Triage) || !c.who.atLeast(in, Triage):
		return errRole
	case parent.pull != nil || parent.repo.owner != in.owner:
		return invalidBecause("Issue", "The parent must be an issue of the same owner")
	case len(parent.children) >= maxSubIssues || depth >= maxNesting:
		return invalidBecause("Issue", "An issue can have %d sub-issues, in %d levels", maxSubIssues, maxNesting)
	}
	return nil
}

func (c *call) adopt(parent, child *issue) {
	parent.children, child.parent = append(parent.children, child), parent
	c.emitSubIssue(parent, child, "added")
}

// emitSubIssue tells each side's repository. Neither issue's update time moves.
func (c *call) emitSubIssue(parent, child *issue, change string) {
	tell := func(near *repo, farSide string, far *repo) {
		c.emit(near, c.who.account, "sub_issues", farSide+"_"+change, func() object {
			return object{
				"parent_issue_id": parent.id, "parent_issue": c.issueJSON(parent),
				"sub_issue_id": child.id, "sub_issue": c.issueJSON(child),
				farSide + "_repo": c.repoJSON(far),
			}
		})
	}
	tell(parent.repo, "sub_issue", child.repo)
	tell(child.repo, "parent_issue", parent.repo)
}

type subIssueRequest struct {
	ID int64 `json:"sub_issue_id"`
}

func (c *call) addSubIssue(in subIssueRequest) (any, error) {
	child, err := c.issueByID(in.ID)
	if err == nil {
		err = c.mayAdopt(c.issue, child.repo)
	}
	if err != nil {
		return nil, err
	}
	for above := c.issue; above != nil; above = above.parent {
		if above == child || child.parent != nil || child.pull != nil {
			return nil, invalidBecause("Issue", "A sub-issue is an issue with one parent, and is not its own ancestor")
		}
	}
	c.adopt(c.issue, child)
	return c.issueJSON(c.issue), nil
}

func (c *call) removeSubIssue(in subIssueRequest) (any, error) {
	child, err := c.issueByID(in.ID)
	if err != nil || child.parent != c.issue {
		return nil, errNotFound
	}
	c.issue.children, child.parent = without(c.issue.children, child), nil
	c.emitSubIssue(c.issue, child, "removed")
	return c.issueJSON(c.issue), nil
}

func (c *call) listSubIssues() (any, error) {
	return each(page(c, c.visible(c.issue.children)), c.issueJSON), nil
}

func (i *issue) subIssuesGraph() any {
	open, total := tally(i.children)
	return object{"total": total, "completed": total - open}
}

// AddSubIssue puts one issue below another.
func (p *Person) AddSubIssue(repo string, parent, child int) error {
	return p.sendSubIssue(http.MethodPost, issuePath(repo, parent)+"/sub_issues", repo, child)
}

// RemoveSubIssue undoes AddSubIssue.
func (p *Person) RemoveSubIssue(repo string, parent, child int) error {
	return p.sendSubIssue(http.MethodDelete, issuePath(repo, parent)+"/sub_issue", repo, child)
}

func (p *Person) sendSubIssue(method, path, repo string, child int) error {
	i, err := p.Issue(repo, child)
	if err != nil {
		return err
	}
	return p.Do(method, path, subIssueRequest{i.GetID()}, nil)
}
