package hub

import (
	"cmp"
	"slices"
	"strings"
)

type issueRequest struct {
	Title       *string     `json:"title"`
	Body        *string     `json:"body"`
	State       string      `json:"state"`
	StateReason string      `json:"state_reason"`
	Labels      *labelNames `json:"labels"`
	Parent      int64       `json:"parent_issue_id"`
}

// labels are dropped without a word unless the sender may triage.
func (in issueRequest) labels(c *call) (names []string, given bool) {
	if in.Labels == nil || !c.who.atLeast(c.repo, Triage) {
		return nil, false
	}
	return *in.Labels, true
}

func (in issueRequest) parent(c *call) (*issue, error) {
	if in.Parent == 0 {
		return nil, nil
	}
	parent, err := c.issueByID(in.Parent)
	if err != nil {
		return nil, err
	}
	return parent, c.mayAdopt(parent, c.repo)
}

func (c *call) createIssue(in issueRequest) (any, error) {
	if in.Title == nil {
		return nil, notSupplied("title")
	}
	var body string
	assign(&body, in.Body)
	parent, err := in.parent(c)
	if err != nil {
		return nil, err
	}
	labels, _ := in.labels(c)
	i, err := c.openIssue(c.repo, c.who.account, *in.Title, body, labels)
	if err != nil {
		return nil, err
	}
	if parent != nil && !c.quirks.OldServer {
		c.adopt(parent, i)
	}
	return c.issueJSON(i), nil
}

func (c *call) getIssue() (any, error) { return c.issueJSON(c.issue), nil }

func (c *call) updateIssue(in issueRequest) (any, error) {
	if err := c.applyUpdate(in); err != nil {
		return nil, err
	}
	return c.issueJSON(c.issue), nil
}

func (c *call) applyUpdate(in issueRequest) error {
	i, by := c.issue, c.who.account
	title, body := i.title, i.body
	assign(&title, in.Title)
	assign(&body, in.Body)
	labels, relabel := in.labels(c)
	role := Triage
	if title != i.title || body != i.body {
		role = Write
	}
	switch {
	case by != i.author && !c.who.atLeast(i.repo, role):
		return errRole
	case !slices.Contains([]string{"", "open", "closed"}, in.State):
		return invalid("Issue", "state", "invalid")
	case !slices.Contains([]string{"", "completed", "not_planned", "duplicate", "reopened"}, in.StateReason):
		return invalid("Issue", "state_reason", "invalid")
	}
	if err := cmp.Or(checkTexts(title, body), checkLabelNames(labels)); err != nil {
		return err
	}
	if in.State == "open" && i.pull != nil && !i.isOpen() {
		if err := c.prepareReopen(i); err != nil {
			return err
		}
	}
	c.revise(i, by, title, body)
	if relabel {
		c.relabel(i, by, c.ensureLabels(i.repo, by, labels))
	}
	if in.State != "" {
		c.setState(i, by, in.State == "open", in.StateReason)
	}
	return nil
}

// inState keeps the issues in the state that the query asks for.
func (c *call) inState(issues []*issue) ([]*issue, error) {
	state := cmp.Or(c.query("state"), "open")
	if !slices.Contains([]string{"open", "closed", "all"}, state) {
		return nil, invalid("Issue", "state", "invalid")
	}
	return where(issues, func(i *issue) bool { return state == "all" || state == i.state() }), nil
}

func (c *call) listIssues() (any, error) {
	since, badTime := c.since()
	issues, err := c.inState(c.repo.liveIssues())
	if err := cmp.Or(badTime, err); err != nil {
		return nil, err
	}
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	issues = where(issues, func(i *issue) bool {
		return !i.updated.Before(since) && len(where(labels, i.hasLabel)) == len(labels) &&
			(c.query("creator") == "" || i.author == c.account(c.query("creator")))
	})
	sortByTime(issues, (*issue).text, c.query("sort") == "updated", c.query("direction") == "asc")
	return each(page(c, issues), c.issueJSON), nil
}

func (c *call) listIssueEvents() (any, error) {
	return each(page(c, c.issue.events), func(e *event) object {
		out := object{
			"id": e.id, "node_id": e.nodeID, "event": e.kind, "actor": c.accountJSON(e.actor), "created_at": e.created,
			"url": c.repoAPI(c.repo) + "/issues/events/" + e.fullID(), "commit_id": nil, "commit_url": nil,
			"performed_via_github_app": c.viaAppJSON(e.actor),
		}
		if e.label != nil {
			out["label"] = object{"name": e.label.name, "color": e.label.color}
		}
		if e.kind == "renamed" {
			out["rename"] = object{"from": e.from, "to": e.to}
		}
		return out
	}), nil
}
