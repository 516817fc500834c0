package hub

import "slices"

type assigneeRequest struct {
	Assignees []string `json:"assignees"`
}

// addAssignees passes over, without a word, whoever has no part in the repository.
func (c *call) addAssignees(in assigneeRequest) (any, error) {
	for _, login := range in.Assignees {
		who := c.account(login)
		if who != nil && who.kind == kindUser && (&principal{account: who}).atLeast(c.repo, Triage) && !slices.Contains(c.issue.assignees, who) {
			c.issue.assignees = append(c.issue.assignees, who)
			c.announceAssignee(who, "assigned")
		}
	}
	return c.issueJSON(c.issue), nil
}

func (c *call) removeAssignees(in assigneeRequest) (any, error) {
	for _, login := range in.Assignees {
		if who := c.account(login); slices.Contains(c.issue.assignees, who) {
			c.issue.assignees = without(c.issue.assignees, who)
			c.announceAssignee(who, "unassigned")
		}
	}
	return c.issueJSON(c.issue), nil
}

func (c *call) announceAssignee(who *account, action string) {
	c.issue.updated = c.now()
	c.emitIssue(c.issue, c.who.account, action, object{"assignee": c.accountJSON(who)})
}
