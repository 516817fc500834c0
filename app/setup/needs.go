package setup

import "github.com/drover/drover/app/board"

// Permission is one that Drover asks of an account.
type Permission struct {
	// Name is the API's, and Title that of GitHub's settings pages.
	Name, Title string
	Access      board.Access
	// Purpose completes "Drover needs it to".
	Purpose string
	// Optional is true for a permission that the operator may withhold.
	Optional bool

	organizationsOnly bool
}

// GrantedBy reports whether these permissions include p.
func (p Permission) GrantedBy(granted map[string]board.Access) bool {
	level := granted[p.Name]
	return level == p.Access || level == board.WriteAccess || level == "admin"
}

// workflowsPermission is the one that setup asks for only if the operator says so.
const workflowsPermission = "workflows"

var permissions = []Permission{
	{Name: "contents", Title: "Contents", Access: board.WriteAccess, Purpose: "push branches and merge"},
	{Name: "issues", Title: "Issues", Access: board.WriteAccess, Purpose: "read cards, label them and comment"},
	{Name: "pull_requests", Title: "Pull requests", Access: board.WriteAccess, Purpose: "open and review pull requests"},
	{Name: "checks", Title: "Checks", Access: board.WriteAccess, Purpose: "read CI and report its own checks"},
	{Name: "actions", Title: "Actions", Access: board.WriteAccess, Purpose: "read the logs of failed jobs and rerun them"},
	{Name: "statuses", Title: "Commit statuses", Access: board.ReadAccess, Purpose: "read CI that reports statuses"},
	{Name: "merge_queues", Title: "Merge queues", Access: board.ReadAccess, Purpose: "follow a merge queue"},
	{Name: "metadata", Title: "Metadata", Access: board.ReadAccess, Purpose: "see who has write access"},
	{Name: "organization_projects", Title: "Projects (organisation)", Access: board.WriteAccess, Purpose: "keep the board in GitHub Projects", organizationsOnly: true},
	{Name: "members", Title: "Members (organisation)", Access: board.ReadAccess, Purpose: "ask a team for its review, and let coders read private siblings", Optional: true, organizationsOnly: true},
	{Name: workflowsPermission, Title: "Workflows", Access: board.WriteAccess, Purpose: "push changes to .github/workflows", Optional: true},
}

// Permissions lists what Drover needs of an organisation or a personal account.
func Permissions(organization bool) (needed []Permission) {
	for _, permission := range permissions {
		if organization || !permission.organizationsOnly {
			needed = append(needed, permission)
		}
	}
	return needed
}

// dependencyEvent is unknown to Enterprise Server before 3.19, which refuses a
// manifest that names it.
const dependencyEvent = "issue_dependencies"

const subIssueEvent = "sub_issues"

// Essential is false for an event without which a card still gets from ready to done.
func Essential(event string) bool { return event != dependencyEvent && event != subIssueEvent }

// Lacks reports whether the site cannot send an event: no Enterprise Server, up
// to 3.19, tells of sub-issues.
func (s Site) Lacks(event string) bool { return event == subIssueEvent && s.isEnterpriseServer() }

// Events lists the webhooks that Drover subscribes to. Those about an
// installation are always sent, and a manifest must not name them.
func Events(organization bool) []string {
	events := []string{
		"issues", "issue_comment", dependencyEvent, subIssueEvent,
		"pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread",
		"check_run", "check_suite", "status", "merge_group",
		"push", "repository", "installation_target",
	}
	if organization {
		events = append(events, "projects_v2_item")
	}
	return events
}
