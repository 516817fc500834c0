package hub

import (
	"cmp"
	"slices"
	"strings"
)

const (
	approved         = "APPROVED"
	changesRequested = "CHANGES_REQUESTED"
	commented        = "COMMENTED"
	dismissed        = "DISMISSED"
	reviewRequired   = "REVIEW_REQUIRED"
)

type review struct {
	prose
	issue  *issue
	state  string
	commit string
}

// opinions has each reviewer's last approval or change request, unless it was dismissed.
func (i *issue) opinions(writersOnly bool) []*review {
	held := where(i.pull.reviews, func(v *review) bool { return v.state != commented })
	return where(held, func(v *review) bool {
		last := first(reversed(held), func(other *review) bool { return other.author == v.author })
		return v == last && v.state != dismissed && (!writersOnly || i.repo.roleOf(v.author) >= Write)
	})
}

// reviewDecision is empty unless a rule asks for reviews, whatever reviewers have said.
func (i *issue) reviewDecision() string {
	states, rules := each(i.opinions(true), func(v *review) string { return v.state }), i.rules()
	switch {
	case rules.PullRequest && slices.Contains(states, changesRequested):
		return changesRequested
	case rules.Approvals == 0:
		return ""
	case len(states) < rules.Approvals:
		return reviewRequired
	}
	return approved
}

func (h *Hub) addReview(i *issue, by *account, state, body, commit string) *review {
	v := &review{h.newProse("PRR", by, body), i, state, commit}
	i.pull.reviews, h.nodes[v.nodeID], i.updated = append(i.pull.reviews, v), v, h.now()
	i.pull.reviewers = without(i.pull.reviewers, by)
	i.pull.teams = where(i.pull.teams, func(t *team) bool { return !slices.Contains(t.members, by) })
	h.emitReview(v, by, "submitted")
	return v
}

func (h *Hub) dismiss(v *review, by *account) {
	v.state, v.issue.updated = dismissed, h.now()
	h.emitReview(v, by, "dismissed")
}

func (h *Hub) emitOnPull(i *issue, by *account, event, action string, fields object) {
	h.emit(i.repo, by, event, action, func() object { return with(object{"pull_request": h.pullJSON(i)}, fields) })
}

// emitReview spells the state in lower case, unlike REST.
func (h *Hub) emitReview(v *review, by *account, action string) {
	fields := object{"review": with(h.reviewJSON(v), object{"state": strings.ToLower(v.state), "body": orNull(v.body)})}
	h.emitOnPull(v.issue, by, "pull_request_review", action, fields)
}

func (h *Hub) reviewPage(v *review) string {
	return h.issuePage(v.issue) + "#pullrequestreview-" + v.fullID()
}

func (h *Hub) reviewJSON(v *review) object {
	page, pull := h.reviewPage(v), h.pullAPI(v.issue)
	return with(h.proseJSON(v.issue.repo, &v.prose), object{
		"state": v.state, "commit_id": v.commit, "submitted_at": v.created, "html_url": page, "pull_request_url": pull,
		"_links": object{"html": object{"href": page}, "pull_request": object{"href": pull}},
	})
}

type reviewRequest struct {
	Event    string        `json:"event"`
	Body     string        `json:"body"`
	Commit   string        `json:"commit_id"`
	Comments []LineComment `json:"comments"`
}

var reviewStates = map[string]string{"APPROVE": approved, "REQUEST_CHANGES": changesRequested, "COMMENT": commented}

func (c *call) createReview(in reviewRequest) (any, error) {
	v, err := c.submitReview(in)
	if err != nil {
		return nil, err
	}
	return c.reviewJSON(v), nil
}

func (c *call) submitReview(in reviewRequest) (*review, error) {
	i, state := c.issue, reviewStates[in.Event]
	commit, err := c.commitNamed(cmp.Or(in.Commit, i.pull.headSHA))
	switch {
	case err != nil:
		return nil, err
	case state == "":
		return nil, unprocessable("The event must be APPROVE, REQUEST_CHANGES or COMMENT: the simulated GitHub has no pending reviews.")
	case state != commented && c.who.account == i.author:
		return nil, unprocessable("Can not approve or request changes on your own pull request")
	case state != approved && in.Body == "" && len(in.Comments) == 0:
		return nil, unprocessable("Body is required")
	}
	err = checkLength("PullRequestReview", "Body", in.Body, maxBody)
	for _, m := range in.Comments {
		err = cmp.Or(err, m.check(i, commit))
	}
	if err != nil {
		return nil, err
	}
	v := c.addReview(i, c.who.account, state, in.Body, commit)
	for _, m := range in.Comments {
		c.addRemark(c.addThread(i, m, commit), v, m.Body)
	}
	return v, nil
}

func (c *call) listReviews() (any, error) {
	return each(page(c, c.issue.pull.reviews), c.reviewJSON), nil
}

type dismissal struct {
	Message string `json:"message"`
}

func (c *call) dismissReview(in dismissal) (any, error) {
	v := first(c.issue.pull.reviews, func(v *review) bool { return v.id == c.number("review_id") })
	switch {
	case v == nil:
		return nil, errNotFound
	case in.Message == "":
		return nil, notSupplied("message")
	case v.state != approved && v.state != changesRequested:
		return nil, unprocessable("Can not dismiss a %s pull request review", strings.ToLower(v.state))
	}
	c.dismiss(v, c.who.account)
	return c.reviewJSON(v), nil
}

func reviewRoutes() []*route {
	read := inRepo(reading("pull_requests"))
	write := func(role Role) guard { return inRepo(writing(role, "pull_requests")) }
	return []*route{
		on("GET R/pulls/{pull_number}/reviews", ok, read, (*call).listReviews),
		on("POST R/pulls/{pull_number}/reviews", ok, write(Read), withBody((*call).createReview)),
		on("PUT R/pulls/{pull_number}/reviews/{review_id}/dismissals", ok, write(Write), withBody((*call).dismissReview)),
		on("GET R/pulls/comments", ok, read, (*call).listRemarks),
		on("GET R/pulls/comments/{comment_id}", ok, read, (*call).getRemark),
		on("PATCH R/pulls/comments/{comment_id}", ok, write(Read), withBody((*call).updateRemark)),
		on("GET R/pulls/comments/{comment_id}/reactions", ok, read, (*call).listReactions),
		on("POST R/pulls/comments/{comment_id}/reactions", created, write(Read), withBody((*call).createReaction)),
		on("GET R/pulls/{pull_number}/comments", ok, read, (*call).listRemarks),
		on("POST R/pulls/{pull_number}/comments", created, write(Read), withBody((*call).createRemark)),
		on("POST R/pulls/{pull_number}/comments/{comment_id}/replies", created, write(Read), withBody((*call).createReply)),
		on("GET R/pulls/{pull_number}/requested_reviewers", ok, read, (*call).listReviewers),
		on("POST R/pulls/{pull_number}/requested_reviewers", created, write(Triage), withBody((*call).requestReviewers)),
		on("DELETE R/pulls/{pull_number}/requested_reviewers", ok, write(Triage), withBody((*call).withdrawReviewers)),
		on("GET R/rules/branches/{branch}", ok, inRepo(reading("metadata")), (*call).listRules),
	}
}
