package hub

import (
	"cmp"
	"slices"
)

type thread struct {
	entity
	place
	issue      *issue
	commit     string
	remarks    []*remark
	resolvedBy *account
}

// remark is a review comment.
type remark struct {
	prose
	thread *thread
	review *review
}

func (h *Hub) addThread(i *issue, m LineComment, commit string) *thread {
	t := &thread{entity: h.newEntity("PRRT"), issue: i, place: m.place(), commit: commit}
	i.pull.threads, h.nodes[t.nodeID] = append(i.pull.threads, t), t
	return t
}

func (h *Hub) addRemark(t *thread, v *review, body string) *remark {
	m := &remark{h.newProse("PRRC", v.author, body), t, v}
	t.remarks, h.nodes[m.nodeID] = append(t.remarks, m), m
	h.emitOnPull(t.issue, m.author, "pull_request_review_comment", "created", object{"comment": h.remarkEventJSON(m)})
	return m
}

// reply also leaves an empty review, as every review comment does on GitHub.
func (h *Hub) reply(t *thread, by *account, body string) (*remark, error) {
	if err := checkComment(body); err != nil {
		return nil, err
	}
	return h.addRemark(t, h.addReview(t.issue, by, commented, "", t.issue.pull.headSHA), body), nil
}

func (i *issue) remarks() []*remark {
	return slices.Concat(each(i.pull.threads, func(t *thread) []*remark { return t.remarks })...)
}

func (h *Hub) remarkPage(m *remark) string {
	return h.issuePage(m.thread.issue) + "#discussion_r" + m.fullID()
}

func (h *Hub) remarkJSON(m *remark) object {
	t, i := m.thread, m.thread.issue
	self := h.repoAPI(i.repo) + "/pulls/comments/" + m.fullID()
	line, outdated := t.position()
	out := with(h.proseJSON(i.repo, &m.prose), object{
		"url": self, "html_url": h.remarkPage(m), "pull_request_url": h.pullAPI(i), "pull_request_review_id": m.review.id,
		"path": t.path, "diff_hunk": t.hunk(), "commit_id": t.commit, "original_commit_id": t.commit, "side": t.side,
		"original_line": max(t.line, 1), "original_position": max(t.line, 1), "subject_type": t.subject(),
		"start_line": nil, "original_start_line": nil, "start_side": nil, "reactions": reactionsJSON(self, m.reactions),
		"_links": object{"self": object{"href": self}, "html": object{"href": h.remarkPage(m)}, "pull_request": object{"href": h.pullAPI(i)}},
	})
	if !outdated {
		with(out, object{"line": max(line, 1), "position": max(line, 1), "commit_id": i.pull.headSHA})
	}
	if t.start != 0 {
		with(out, object{"start_line": orNull(t.startAt(line)), "original_start_line": t.start, "start_side": t.side})
	}
	if m != t.remarks[0] {
		out["in_reply_to_id"] = t.remarks[0].id
	}
	return out
}

// remarkEventJSON has a null where REST's description makes the hub leave a field out.
func (h *Hub) remarkEventJSON(m *remark) object {
	return with(object{"line": nil, "position": nil}, h.remarkJSON(m))
}

func (t *thread) subject() string {
	if t.line == 0 {
		return "file"
	}
	return "line"
}

func (c *call) remarksInScope() []*remark {
	if c.issue != nil {
		return c.issue.remarks()
	}
	return slices.Concat(each(c.repo.pulls(), (*issue).remarks)...)
}

func (c *call) listRemarks() (any, error) { return listProse(c, c.remarksInScope(), c.remarkJSON) }

func (c *call) remark(id int64) (*remark, error) {
	m := first(c.remarksInScope(), func(m *remark) bool { return m.id == id })
	if m == nil {
		return nil, errNotFound
	}
	return m, nil
}

func (c *call) showRemark(m *remark, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return c.remarkJSON(m), nil
}

func (c *call) getRemark() (any, error) { return c.showRemark(c.remark(c.number("comment_id"))) }

type remarkRequest struct {
	LineComment
	Commit  string `json:"commit_id"`
	ReplyTo int64  `json:"in_reply_to"`
}

func (c *call) createRemark(in remarkRequest) (any, error) {
	if in.ReplyTo != 0 {
		return c.showRemark(c.replyTo(in.ReplyTo, in.Body))
	}
	if in.Commit == "" {
		return nil, notSupplied("commit_id")
	}
	if _, err := c.submitReview(reviewRequest{Event: "COMMENT", Commit: in.Commit, Comments: []LineComment{in.LineComment}}); err != nil {
		return nil, err
	}
	threads := c.issue.pull.threads
	return c.remarkJSON(threads[len(threads)-1].remarks[0]), nil
}

func (c *call) createReply(in commentRequest) (any, error) {
	return c.showRemark(c.replyTo(c.number("comment_id"), in.Body))
}

func (c *call) replyTo(id int64, body string) (*remark, error) {
	m, err := c.remark(id)
	if err != nil {
		return nil, err
	}
	if m != m.thread.remarks[0] {
		return nil, unprocessable("Replies to replies are not supported.")
	}
	return c.reply(m.thread, c.who.account, body)
}

func (c *call) updateRemark(in commentRequest) (any, error) {
	m, err := c.remark(c.number("comment_id"))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(c.mayEdit(&m.prose), checkComment(in.Body)); err != nil {
		return nil, err
	}
	if changes := c.rewrite(&m.prose, c.who.account, in.Body); len(changes) > 0 {
		c.emitOnPull(m.thread.issue, c.who.account, "pull_request_review_comment", "edited", object{"comment": c.remarkEventJSON(m), "changes": changes})
	}
	return c.remarkJSON(m), nil
}
