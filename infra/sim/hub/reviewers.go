package hub

import (
	"net/http"
	"slices"
	"strings"
)

// team exists so that its review can be requested.
type team struct {
	entity
	owner   *account
	slug    string
	members []*account
}

// AddTeam gives a team of the repository's owner access to it.
func (h *Hub) AddTeam(repoName, slug string, members ...string) error {
	return h.change(repoName, func(r *repo) error {
		accounts := each(members, func(login string) *account { return h.ensureAccount(login, kindUser) })
		r.teams = append(r.teams, &team{h.newEntity("T"), r.owner, slug, accounts})
		return nil
	})
}

func (c *call) seesTeams() bool { return c.who.installation == nil || c.who.holds("members", "read") }

// errUnseenTeam has a bare string where other errors have an object.
var errUnseenTeam = &refusal{
	status: http.StatusUnprocessableEntity, message: "Validation Failed",
	remarks: []string{"Could not resolve to a node with the global id of the team."},
}

func (h *Hub) teamJSON(t *team) object {
	self := h.APIURL() + "/teams/" + t.fullID()
	return object{
		"id": t.id, "node_id": t.nodeID, "name": t.slug, "slug": t.slug, "description": nil, "type": "organization",
		"permission": "pull", "privacy": "closed", "parent": nil, "html_url": h.url + "/orgs/" + t.owner.login + "/teams/" + t.slug,
		"url": self, "members_url": self + "/members{/member}", "repositories_url": self + "/repos",
	}
}

type reviewersRequest struct {
	Users []string `json:"reviewers"`
	Teams []string `json:"team_reviewers"`
}

// findReviewers refuses the whole request for one name that does not fit.
func (c *call) findReviewers(in reviewersRequest) ([]*account, []*team, error) {
	users := each(in.Users, c.account)
	teams := each(in.Teams, func(slug string) *team {
		return first(c.repo.teams, func(t *team) bool { return strings.EqualFold(t.slug, slug) })
	})
	switch {
	case len(users)+len(teams) == 0:
		return nil, nil, notSupplied("reviewers")
	case len(teams) > 0 && !c.seesTeams():
		return nil, nil, errUnseenTeam
	case slices.Contains(users, c.issue.author):
		return nil, nil, unprocessable("Review cannot be requested from pull request author.")
	case slices.Contains(teams, nil), slices.ContainsFunc(users, func(a *account) bool { return c.repo.association(a) == "NONE" }):
		return nil, nil, unprocessable("Reviews may only be requested from collaborators. "+
			"One or more of the users or teams you specified is not a collaborator of the %s repository.", c.repo.fullName())
	}
	return users, teams, nil
}

// enlist puts items on a list or takes them off, and tells of each that this changes.
func enlist[T comparable](list *[]T, items []T, wanted bool, tell func(T)) {
	for _, item := range items {
		if slices.Contains(*list, item) == wanted {
			continue
		}
		if *list = without(*list, item); wanted {
			*list = append(*list, item)
		}
		tell(item)
	}
}

func (c *call) changeReviewers(in reviewersRequest, wanted bool, action string) (any, error) {
	users, teams, err := c.findReviewers(in)
	if err != nil {
		return nil, err
	}
	i := c.issue
	tell := func(field string, who object) {
		i.updated = c.now()
		c.emitIssue(i, c.who.account, action, object{field: who})
	}
	enlist(&i.pull.reviewers, users, wanted, func(a *account) { tell("requested_reviewer", c.accountJSON(a)) })
	enlist(&i.pull.teams, teams, wanted, func(t *team) { tell("requested_team", c.teamJSON(t)) })
	return c.pullJSON(i), nil
}

func (c *call) requestReviewers(in reviewersRequest) (any, error) {
	return c.changeReviewers(in, true, "review_requested")
}

func (c *call) withdrawReviewers(in reviewersRequest) (any, error) {
	return c.changeReviewers(in, false, "review_request_removed")
}

func (c *call) listReviewers() (any, error) {
	return object{"users": each(c.issue.pull.reviewers, c.accountJSON), "teams": each(c.issue.pull.teams, c.teamJSON)}, nil
}
