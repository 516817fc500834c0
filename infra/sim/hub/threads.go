package hub

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// LineComment starts a review thread. Line counts in the new version of the
// file and must show in the diff; without it, the comment is on the whole file.
type LineComment struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Body string `json:"body"`
}

type thread struct {
	entity
	issue        *issue
	path, commit string
	line         int
	remarks      []*remark
	resolvedBy   *account
}

// remark is a review comment.
type remark struct {
	prose
	thread *thread
	review *review
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// patchOf returns a file's part of the pull request's diff at a commit.
func (i *issue) patchOf(path, commit string) (patch string, changed bool) {
	changes := i.repo.git.Diff(i.repo.git.MergeBase(i.pull.baseSHA, commit), commit)
	if at := slices.IndexFunc(changes, func(c bare.Change) bool { return c.Path == path }); at >= 0 {
		return changes[at].Patch, true
	}
	return "", false
}

func (m LineComment) check(i *issue, commit string) error {
	patch, changed := i.patchOf(m.Path, commit)
	if !changed {
		return unprocessable("Path could not be resolved")
	}
	if m.Line != 0 && !slices.ContainsFunc(hunkHeader.FindAllStringSubmatch(patch, -1), func(hunk []string) bool {
		start, _ := strconv.Atoi(hunk[1])
		length, _ := strconv.Atoi(cmp.Or(hunk[2], "1"))
		return m.Line >= start && m.Line < start+length
	}) {
		return unprocessable("Line could not be resolved")
	}
	return checkComment(m.Body)
}

func (r *repo) lines(commit, path string) []string {
	if e, found := r.git.Entry(commit, path); found {
		return strings.Split(r.git.Blob(e.SHA), "\n")
	}
	return nil
}

// position follows the thread's line to the head. It is outdated once that text is gone.
func (t *thread) position() (line int, outdated bool) {
	then, now := t.issue.repo.lines(t.commit, t.path), t.issue.repo.lines(t.issue.pull.headSHA, t.path)
	switch {
	case t.line == 0 || t.line > len(then):
		return 0, !slices.Equal(then, now)
	case t.line <= len(now) && now[t.line-1] == then[t.line-1]:
		return t.line, false
	}
	line = slices.Index(now, then[t.line-1]) + 1
	return line, line == 0
}

func (h *Hub) addThread(i *issue, m LineComment, commit string) *thread {
	t := &thread{entity: h.newEntity("PRRT"), issue: i, path: m.Path, line: m.Line, commit: commit}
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
	hunk, _ := i.patchOf(t.path, t.commit)
	line, outdated := t.position()
	out := with(h.proseJSON(i.repo, &m.prose), object{
		"url": self, "html_url": h.remarkPage(m), "pull_request_url": h.pullAPI(i), "pull_request_review_id": m.review.id,
		"path": t.path, "diff_hunk": hunk, "commit_id": t.commit, "original_commit_id": t.commit, "side": "RIGHT",
		"original_line": max(t.line, 1), "original_position": max(t.line, 1), "subject_type": t.subject(),
		"start_line": nil, "original_start_line": nil, "start_side": nil, "reactions": reactionsJSON(self, m.reactions),
		"_links": object{"self": object{"href": self}, "html": object{"href": h.remarkPage(m)}, "pull_request": object{"href": h.pullAPI(i)}},
	})
	if !outdated {
		with(out, object{"line": max(line, 1), "position": max(line, 1), "commit_id": i.pull.headSHA})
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
