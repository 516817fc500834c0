package hub

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// prose is a text that people can edit.
type prose struct {
	entity
	author    *account
	body      string
	updated   time.Time
	edits     []edit // oldest first, without the original
	reactions []*reaction
}

type edit struct {
	entity
	editor *account
}

func (h *Hub) newProse(prefix string, author *account, body string) prose {
	return prose{entity: h.newEntity(prefix), author: author, body: body, updated: h.now()}
}

// rewrite changes the text and returns the change as webhooks report it.
func (h *Hub) rewrite(p *prose, by *account, body string) object {
	if body == p.body {
		return object{}
	}
	changes := object{"body": object{"from": p.body}}
	p.body, p.updated, p.edits = body, h.now(), append(p.edits, edit{h.newEntity("UCE"), by})
	return changes
}

// issue is an issue or, with pull set, a pull request.
type issue struct {
	prose
	repo     *repo
	number   int
	title    string
	closed   time.Time
	reason   string
	labels   []*label
	comments []*comment
	events   []*event
	pull     *pull
	items    []*item

	assignees           []*account
	blockedBy, blocking []*issue
	parent              *issue
	children            []*issue

	gone    bool   // deleted or transferred
	movedTo *issue // if transferred
}

// event is an entry in an issue's history.
type event struct {
	entity
	kind     string // as REST names it
	actor    *account
	label    *label
	from, to string // titles
	reason   string // for leaving a merge queue
}

func (i *issue) isOpen() bool { return i.closed.IsZero() && !i.gone }

func (i *issue) state() string {
	if i.closed.IsZero() {
		return "open"
	}
	return "closed"
}

// permission names what a token needs for i.
func (i *issue) permission() string {
	if i.pull != nil {
		return "pull_requests"
	}
	return "issues"
}

// numbered also finds an issue that is gone.
func (r *repo) numbered(n int) *issue {
	if n < 1 || n > len(r.issues) {
		return nil
	}
	return r.issues[n-1]
}

func (r *repo) liveIssues() []*issue { return where(r.issues, func(i *issue) bool { return !i.gone }) }

func (h *Hub) addIssue(r *repo, text prose, title string) *issue {
	i := &issue{prose: text, repo: r, number: len(r.issues) + 1, title: title}
	r.issues, h.nodes[i.nodeID] = append(r.issues, i), i
	return i
}

func checkTexts(title, body string) error {
	if title == "" {
		return invalid("Issue", "title", "missing_field")
	}
	return cmp.Or(checkLength("Issue", "title", title, maxTitle), checkLength("Issue", "body", body, maxBody))
}

func (h *Hub) openIssue(r *repo, by *account, title, body string, labels []string) (*issue, error) {
	if err := cmp.Or(checkTexts(title, body), checkLabelNames(labels)); err != nil {
		return nil, err
	}
	i := h.addIssue(r, h.newProse("I", by, body), title)
	i.labels = h.ensureLabels(r, by, labels)
	// The opened event already lists the labels, and each is announced as well.
	h.emitIssue(i, by, "opened", nil)
	for _, l := range i.labels {
		h.recordLabel(i, by, "labeled", l)
	}
	return i, nil
}

// FileForm opens an issue as an issue form does, and returns its number: the
// labels are applied whoever the author is, but only those that already exist.
func (h *Hub) FileForm(repoName, author, title, body string, labels ...string) (number int, err error) {
	err = h.change(repoName, func(r *repo) error {
		who := &principal{account: h.ensureAccount(author, kindUser)}
		if err := who.may(r, writing(Read)); err != nil {
			return err
		}
		i, err := h.openIssue(r, who.account, title, body, where(labels, func(name string) bool { return r.label(name) != nil }))
		if err == nil {
			number = i.number
		}
		return err
	})
	return number, err
}

func (h *Hub) record(i *issue, by *account, e event) {
	e.entity, e.actor = h.newEntity("E"), by
	i.events, i.updated = append(i.events, &e), h.now()
}

// revise changes the title and the body. Only the body has an edit history.
func (h *Hub) revise(i *issue, by *account, title, body string) {
	changes := h.rewrite(&i.prose, by, body)
	if title != i.title {
		changes["title"] = object{"from": i.title}
		h.record(i, by, event{kind: "renamed", from: i.title, to: title})
		i.title = title
	}
	if len(changes) > 0 {
		h.emitIssue(i, by, "edited", object{"changes": changes})
	}
}

func (h *Hub) setState(i *issue, by *account, open bool, reason string) {
	if open == i.isOpen() {
		return
	}
	action := "reopened"
	if i.closed, i.reason = (time.Time{}), action; !open {
		action, i.closed, i.reason = "closed", h.now(), cmp.Or(reason, "completed")
	}
	if i.pull != nil {
		i.reason = ""
	}
	h.record(i, by, event{kind: action})
	h.emitIssue(i, by, action, nil)
	if i.pull != nil && i.merged() {
		h.automateAll(i, onMerged)
	} else if !open {
		h.automateAll(i, onClosed)
	}
}

// emitIssue sends an issues or a pull_request event, whichever i calls for.
func (h *Hub) emitIssue(i *issue, by *account, action string, fields object) {
	if i.pull != nil {
		h.emit(i.repo, by, "pull_request", action, func() object {
			return with(object{"number": i.number, "pull_request": h.fullPullJSON(i)}, fields)
		})
		return
	}
	h.emit(i.repo, by, "issues", action, func() object { return with(object{"issue": h.issueJSON(i)}, fields) })
}

func (h *Hub) issueAPI(i *issue) string {
	return fmt.Sprintf("%s/issues/%d", h.repoAPI(i.repo), i.number)
}

func (h *Hub) issuePage(i *issue) string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", h.repoPage(i.repo), i.number)
	}
	return fmt.Sprintf("%s/issues/%d", h.repoPage(i.repo), i.number)
}

func (h *Hub) proseJSON(r *repo, p *prose) object {
	return object{
		"id": p.id, "node_id": p.nodeID, "body": p.body, "created_at": p.created, "updated_at": p.updated,
		"user": h.accountJSON(p.author), "author_association": r.association(p.author),
	}
}

// topicJSON is what issues and pull requests share.
func (h *Hub) topicJSON(i *issue) object {
	return with(h.proseJSON(i.repo, &i.prose), object{
		"number": i.number, "title": i.title, "body": orNull(i.body), "state": i.state(), "closed_at": orNull(i.closed),
		"labels": each(i.labels, h.labelJSON), "html_url": h.issuePage(i), "comments_url": h.issueAPI(i) + "/comments",
		"locked": false, "active_lock_reason": nil, "assignee": nil, "assignees": each(i.assignees, h.accountJSON), "milestone": nil,
	})
}

func (h *Hub) issueJSON(i *issue) object {
	self := h.issueAPI(i)
	out := with(h.topicJSON(i), object{
		"url": self, "repository_url": h.repoAPI(i.repo), "labels_url": self + "/labels{/name}", "events_url": self + "/events",
		"comments": len(i.comments), "state_reason": orNull(i.reason), "reactions": reactionsJSON(self, i.reactions),
	})
	if p := i.pull; p != nil {
		out["draft"] = p.draft
		out["pull_request"] = withURLs(object{"url": h.pullAPI(i), "merged_at": orNull(i.mergedAt())}, h.issuePage(i), pullPages)
	} else {
		out["issue_dependencies_summary"] = i.dependenciesJSON()
	}
	return out
}

// sortByTime orders things by creation or by update, with ids to break ties.
func sortByTime[T any](items []T, text func(T) *prose, byUpdate, ascending bool) {
	slices.SortFunc(items, func(x, y T) int {
		a, b := text(x), text(y)
		if !ascending {
			a, b = b, a
		}
		if byUpdate {
			return cmp.Or(a.updated.Compare(b.updated), cmp.Compare(a.id, b.id))
		}
		return cmp.Compare(a.id, b.id)
	})
}

func (p *prose) text() *prose { return p }
