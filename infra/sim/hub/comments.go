package hub

import "strings"

// comment is in the conversation of an issue or a pull request.
type comment struct {
	prose
	issue     *issue
	minimized bool
}

// MinimizeComment folds a comment away, as a maintainer does with "Hide".
func (h *Hub) MinimizeComment(id int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, n := range h.nodes {
		if m, ok := n.(*comment); ok && m.id == id {
			m.minimized = true
		}
	}
}

type commentRequest struct {
	Body string `json:"body"`
}

func checkComment(body string) error {
	if strings.TrimSpace(body) == "" {
		return invalidBecause("IssueComment", "Body cannot be blank")
	}
	return checkLength("IssueComment", "Body", body, maxBody)
}

func (h *Hub) commentPage(m *comment) string {
	return h.issuePage(m.issue) + "#issuecomment-" + m.fullID()
}

func (h *Hub) commentJSON(m *comment) object {
	self := h.repoAPI(m.issue.repo) + "/issues/comments/" + m.fullID()
	return with(h.proseJSON(m.issue.repo, &m.prose), object{
		"url": self, "html_url": h.commentPage(m), "issue_url": h.issueAPI(m.issue),
		"performed_via_github_app": h.viaAppJSON(m.author), "reactions": reactionsJSON(self, m.reactions),
	})
}

// commentChanged also makes the issue look updated, as on GitHub.
func (c *call) commentChanged(m *comment, action string, fields object) {
	m.issue.updated = c.now()
	c.emit(c.repo, c.who.account, "issue_comment", action, func() object {
		return with(object{"issue": c.issueJSON(m.issue), "comment": c.commentJSON(m)}, fields)
	})
}

func (c *call) createComment(in commentRequest) (any, error) {
	if err := checkComment(in.Body); err != nil {
		return nil, err
	}
	m := &comment{prose: c.newProse("IC", c.who.account, in.Body), issue: c.issue}
	c.issue.comments, c.nodes[m.nodeID] = append(c.issue.comments, m), m
	c.commentChanged(m, "created", nil)
	return c.commentJSON(m), nil
}

// commentsInScope are those of the issue that the path names, or of the whole repository.
func (c *call) commentsInScope() []*comment {
	if c.issue != nil {
		return c.issue.comments
	}
	var all []*comment
	for _, i := range c.repo.liveIssues() {
		all = append(all, i.comments...)
	}
	return all
}

// listProse applies since, and for a whole repository also sort and direction.
func listProse[T interface{ text() *prose }](c *call, items []T, render func(T) object) (any, error) {
	since, err := c.since()
	if err != nil {
		return nil, err
	}
	items = where(items, func(item T) bool { return !item.text().updated.Before(since) })
	sorted := c.issue == nil && c.query("sort") != ""
	sortByTime(items, T.text, sorted && c.query("sort") == "updated", !sorted || c.query("direction") == "asc")
	return each(page(c, items), render), nil
}

func (c *call) listComments() (any, error) { return listProse(c, c.commentsInScope(), c.commentJSON) }

func (c *call) namedComment() (*comment, error) {
	m := first(c.commentsInScope(), func(m *comment) bool { return m.id == c.number("comment_id") })
	if m == nil {
		return nil, errNotFound
	}
	return m, nil
}

// mayEdit admits the author, and anyone with write access.
func (c *call) mayEdit(p *prose) error {
	if p.author != c.who.account && !c.who.atLeast(c.repo, Write) {
		return errRole
	}
	return nil
}

func (c *call) editableComment() (*comment, error) {
	m, err := c.namedComment()
	if err != nil {
		return nil, err
	}
	return m, c.mayEdit(&m.prose)
}

func (c *call) getComment() (any, error) {
	m, err := c.namedComment()
	if err != nil {
		return nil, err
	}
	return c.commentJSON(m), nil
}

func (c *call) updateComment(in commentRequest) (any, error) {
	m, err := c.editableComment()
	if err != nil {
		return nil, err
	}
	if err := checkComment(in.Body); err != nil {
		return nil, err
	}
	if changes := c.rewrite(&m.prose, c.who.account, in.Body); len(changes) > 0 {
		c.commentChanged(m, "edited", object{"changes": changes})
	}
	return c.commentJSON(m), nil
}

func (c *call) deleteComment() (any, error) {
	m, err := c.editableComment()
	if err != nil {
		return nil, err
	}
	m.issue.comments = without(m.issue.comments, m)
	delete(c.nodes, m.nodeID)
	c.commentChanged(m, "deleted", nil)
	return nil, nil
}
