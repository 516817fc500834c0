package hub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// pull is what a pull request has beyond an issue.
type pull struct {
	entity      // REST gives it another id than its issue
	head, base  string
	fork        *repo // has the head, unless it is nil
	headSHA     string
	baseSHA     string // as of the last push to head: it lags the base branch
	draft       bool
	mergeSHA    string
	mergedBy    *account
	assessed    string // the commits for which mergeability has been asked
	reviews     []*review
	threads     []*thread
	reviewers   []*account // requested
	teams       []*team    // requested
	asyncMerges object     // the results, by uuid
}

func (i *issue) merged() bool { return i.pull.mergeSHA != "" }

func (i *issue) mergedAt() time.Time {
	if !i.merged() {
		return time.Time{}
	}
	return i.closed
}

func (r *repo) pulls() []*issue { return where(r.issues, func(i *issue) bool { return i.pull != nil }) }

func (r *repo) openPulls() []*issue { return where(r.pulls(), (*issue).isOpen) }

func (i *issue) commits() []bare.Commit { return i.repo.git.Log(i.pull.headSHA, i.pull.baseSHA) }

func (i *issue) changes() []bare.Change {
	return i.repo.git.Diff(i.repo.git.MergeBase(i.pull.baseSHA, i.pull.headSHA), i.pull.headSHA)
}

// track brings a pull request up to its branches.
func (i *issue) track() error {
	p := i.pull
	p.headSHA = i.repo.headTip(i.headRepo(), p.head)
	p.baseSHA = i.repo.tip(p.base)
	return i.repo.git.SetRef(fmt.Sprintf("refs/pull/%d/head", i.number), p.headSHA)
}

func (h *Hub) synchronize(i *issue, by *account) error {
	before := i.pull.headSHA
	if err := i.track(); err != nil {
		return err
	}
	i.updated = h.now()
	h.emitIssue(i, by, "synchronize", object{"before": before, "after": i.pull.headSHA})
	for _, v := range i.pull.reviews {
		if v.state == approved && i.rules().DismissStale {
			h.dismiss(v, by)
		}
	}
	return nil
}

func (r *repo) checkBranches(in *repo, head, base string) error {
	tip := r.headTip(in, head)
	switch {
	case r.tip(base) == "":
		return invalid("PullRequest", "base", "invalid")
	case tip == "":
		return invalid("PullRequest", "head", "invalid")
	case slices.ContainsFunc(r.openPulls(), func(i *issue) bool { return i.comesFrom(in, head) && i.pull.base == base }):
		return invalidBecause("PullRequest", "A pull request already exists for %s:%s.", in.owner.login, head)
	case r.git.MergeBase(r.tip(base), tip) == "":
		return invalidBecause("PullRequest", "The %s branch has no history in common with %s", head, base)
	case r.git.Contains(r.tip(base), tip):
		return invalidBecause("PullRequest", "No commits between %s and %s", base, head)
	}
	return nil
}

// ownBranch strips "owner:" from a branch of r.
func (r *repo) ownBranch(label string) (branch string, qualified bool) {
	if owner, branch, found := strings.Cut(label, ":"); found && strings.EqualFold(owner, r.owner.login) {
		return branch, true
	}
	return label, false
}

type pullRequest struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	Draft bool   `json:"draft"`
}

func (c *call) createPull(in pullRequest) (any, error) {
	if err := c.who.may(c.repo, reading("contents")); err != nil {
		return nil, err
	}
	i, err := c.openPull(c.repo, c.who.account, in)
	if err != nil {
		return nil, err
	}
	return c.fullPullJSON(i), nil
}

func (h *Hub) openPull(r *repo, by *account, in pullRequest) (*issue, error) {
	headRepo, head := h.headOf(r, in.Head)
	if headRepo != r && headRepo.roleOf(by) < Read {
		return nil, invalid("PullRequest", "head", "invalid")
	}
	if err := cmp.Or(r.checkBranches(headRepo, head, in.Base), checkTexts(in.Title, in.Body)); err != nil {
		return nil, err
	}
	i := h.addIssue(r, h.newProse("PR", by, in.Body), in.Title)
	i.pull = &pull{entity: h.newEntity("PR"), head: head, base: in.Base, draft: in.Draft}
	if headRepo != r {
		i.pull.fork = headRepo
	}
	if err := i.track(); err != nil {
		return nil, err
	}
	h.emitIssue(i, by, "opened", nil)
	for _, linked := range h.referenced(r, by, i.body) {
		h.automateAll(linked, onLinked)
	}
	return i, nil
}

func (c *call) prepareReopen(i *issue) error {
	p, r := i.pull, i.repo
	tip := r.headTip(i.headRepo(), p.head)
	switch {
	case i.merged():
		return invalidBecause("PullRequest", "state cannot be changed. The pull request has been merged.")
	case tip == "":
		return invalidBecause("PullRequest", "state cannot be changed. The %s branch has been deleted.", p.head)
	case !r.git.Contains(tip, p.headSHA):
		return invalidBecause("PullRequest", "state cannot be changed. The %s branch was force-pushed or recreated.", p.head)
	}
	if err := r.checkBranches(i.headRepo(), p.head, p.base); err != nil {
		return err
	}
	return i.track()
}

type pullUpdate struct {
	issueRequest
	Base string `json:"base"`
}

func (c *call) updatePull(in pullUpdate) (any, error) {
	i, p := c.issue, c.issue.pull
	retarget := in.Base != "" && in.Base != p.base
	if retarget {
		if !i.isOpen() {
			return nil, invalidBecause("PullRequest", "Cannot change the base branch of a closed pull request.")
		}
		if i.stack() != nil {
			return nil, errStackedBase
		}
		if err := cmp.Or(c.who.may(c.repo, writing(Write, "pull_requests")), c.repo.checkBranches(i.headRepo(), p.head, in.Base)); err != nil {
			return nil, err
		}
	}
	in.Labels = nil
	if err := c.applyUpdate(in.issueRequest); err != nil {
		return nil, err
	}
	if retarget {
		c.retarget(i, c.who.account, in.Base)
	}
	return c.fullPullJSON(i), nil
}

func (h *Hub) retarget(i *issue, by *account, base string) {
	p := i.pull
	changes := object{"base": object{"ref": object{"from": p.base}, "sha": object{"from": p.baseSHA}}}
	p.base = base
	p.baseSHA = i.repo.tip(base)
	i.updated = h.now()
	h.emitIssue(i, by, "edited", object{"changes": changes})
}

func (c *call) getPull() (any, error) {
	out := c.fullPullJSON(c.issue)
	c.issue.assess()
	return out, nil
}

func (c *call) listPulls() (any, error) {
	pulls, err := c.inState(c.repo.pulls())
	if err != nil {
		return nil, err
	}
	// GitHub ignores a head filter that lacks its "owner:".
	headRepo, head := c.headOf(c.repo, c.query("head"))
	anyHead := !strings.Contains(c.query("head"), ":")
	pulls = where(pulls, func(i *issue) bool {
		return (anyHead || i.comesFrom(headRepo, head)) && c.asks("base", i.pull.base)
	})
	byUpdate := c.query("sort") == "updated"
	sortByTime(pulls, (*issue).text, byUpdate, c.query("direction") == "asc" || byUpdate && c.query("direction") == "")
	return each(page(c, pulls), c.pullJSON), nil
}

func (c *call) listPullFiles() (any, error) {
	return c.changesJSON(c.issue.pull.headSHA, page(c, atMost(3000, c.issue.changes()))), nil
}

func (c *call) listPullCommits() (any, error) {
	return c.commitsJSON(page(c, atMost(250, c.issue.commits()))), nil
}

func (c *call) listCommitPulls() (any, error) {
	sha, err := c.commitNamed(c.params["commit_sha"])
	if err != nil {
		return nil, err
	}
	pulls := where(c.repo.pulls(), func(i *issue) bool {
		has := slices.ContainsFunc(i.commits(), func(commit bare.Commit) bool { return commit.SHA == sha })
		return i.pull.mergeSHA == sha || has && (i.isOpen() || i.merged())
	})
	return each(page(c, pulls), c.pullJSON), nil
}

func (h *Hub) pullAPI(i *issue) string {
	return fmt.Sprintf("%s/pulls/%d", h.repoAPI(i.repo), i.number)
}

var pullPages = map[string]string{"html": "", "diff": ".diff", "patch": ".patch"}

func (h *Hub) pullJSON(i *issue) object {
	p, r, self := i.pull, i.repo, h.pullAPI(i)
	end := func(in *repo, branch, sha string) object {
		repository := with(h.repoJSON(in), object{"fork": in != r})
		return object{"label": in.owner.login + ":" + branch, "ref": branch, "sha": sha, "repo": repository, "user": repository["owner"]}
	}
	out := withURLs(with(h.topicJSON(i), object{
		"id": p.id, "url": self, "draft": p.draft, "head": end(i.headRepo(), p.head, p.headSHA), "base": end(r, p.base, p.baseSHA),
		"merged_at": orNull(i.mergedAt()), "merge_commit_sha": orNull(p.mergeSHA), "auto_merge": nil,
		"requested_reviewers": each(p.reviewers, h.accountJSON), "requested_teams": each(p.teams, h.teamJSON),
		"issue_url": h.issueAPI(i), "commits_url": self + "/commits", "statuses_url": h.repoAPI(r) + "/statuses/" + p.headSHA,
		"review_comments_url": self + "/comments", "review_comment_url": h.repoAPI(r) + "/pulls/comments{/number}",
	}), h.issuePage(i), pullPages)
	links := object{"self": object{"href": self}}
	for _, name := range []string{"html", "issue", "comments", "commits", "statuses", "review_comments", "review_comment"} {
		links[name] = object{"href": out[name+"_url"]}
	}
	return with(out, object{"_links": links})
}

func (h *Hub) fullPullJSON(i *issue) object {
	changes := i.changes()
	var additions, deletions int
	for _, change := range changes {
		additions, deletions = additions+change.Additions, deletions+change.Deletions
	}
	state := i.mergeState()
	var mergeable any
	if state != stateUnknown {
		mergeable = state != stateDirty
	}
	return with(with(h.pullJSON(i), i.stackJSON()), object{
		"merged": i.merged(), "merged_by": h.accountJSON(i.pull.mergedBy),
		"mergeable": mergeable, "mergeable_state": strings.ToLower(string(state)), "maintainer_can_modify": false,
		"comments": len(i.comments), "review_comments": len(i.remarks()), "commits": len(i.commits()),
		"additions": additions, "deletions": deletions, "changed_files": len(changes),
	})
}
