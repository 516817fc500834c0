package hub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

type mergeState string

const (
	stateUnknown  mergeState = "UNKNOWN"
	stateDirty    mergeState = "DIRTY"
	stateBehind   mergeState = "BEHIND"
	stateBlocked  mergeState = "BLOCKED"
	stateUnstable mergeState = "UNSTABLE"
	stateClean    mergeState = "CLEAN"
)

// ends names the two commits that a merge would join.
func (i *issue) ends() string { return i.repo.tip(i.pull.base) + i.pull.headSHA }

// assess is GitHub starting to compute mergeability: whoever asks first after
// either branch has moved is told that it is unknown.
func (i *issue) assess() { i.pull.assessed = i.ends() }

func (i *issue) conflicts() bool {
	_, err := i.repo.git.Merge(i.repo.tip(i.pull.base), i.pull.headSHA)
	return err != nil
}

func (i *issue) mergeState() mergeState {
	switch {
	case !i.isOpen() || i.pull.assessed != i.ends():
		return stateUnknown
	case i.conflicts():
		return stateDirty
	case i.behind():
		return stateBehind
	case i.violation() != "", i.rules().Restricted:
		return stateBlocked
	case i.repo.overall(i.pull.headSHA) != passed:
		return stateUnstable
	}
	return stateClean
}

type mergeRequest struct {
	SHA     string  `json:"sha"`
	Method  string  `json:"merge_method"`
	Title   *string `json:"commit_title"`
	Message *string `json:"commit_message"`
}

func cannotMerge(reason string) error { return refuse(http.StatusMethodNotAllowed, "%s", reason) }

func (c *call) mergePull(in mergeRequest) (any, error) {
	if c.issue.stack() != nil {
		return nil, errStackedMerge
	}
	return c.merge(c.issue, in)
}

func (c *call) merge(i *issue, in mergeRequest) (any, error) {
	p := i.pull
	in.Method = cmp.Or(in.Method, "merge")
	switch {
	case !slices.Contains(mergeMethods, in.Method):
		return nil, invalid("PullRequest", "merge_method", "invalid")
	case !i.isOpen():
		return nil, cannotMerge("Pull Request is not mergeable")
	case in.SHA != "" && in.SHA != p.headSHA:
		return nil, refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case !i.rules().admits(c.who.account):
		return nil, cannotMerge(restriction)
	case p.draft:
		return nil, cannotMerge("Pull Request is still a draft")
	}
	if rule := i.mergeViolation(in.Method); rule != "" {
		return nil, cannotMerge("Repository rule violations found\n\n" + rule + "\n\n")
	}
	base := c.repo.tip(p.base)
	sha, err := c.mergeCommit(i, c.who.account, base, in)
	if errors.Is(err, bare.ErrConflict) {
		return nil, cannotMerge("Pull Request is not mergeable")
	} else if err != nil {
		return nil, err
	}
	if reason := c.workflowObjection(c.who, c.repo, refUpdate{heads + p.base, base, sha}); reason != "" {
		return nil, refuse(http.StatusForbidden, "%s", reason)
	}
	return object{"sha": sha, "merged": true, "message": "Pull Request successfully merged"}, c.land(i, c.who.account, sha)
}

// mergeCommit makes the commit that merging i onto base would leave there.
func (h *Hub) mergeCommit(i *issue, by *account, base string, in mergeRequest) (string, error) {
	r, p := i.repo, i.pull
	if in.Method == "rebase" {
		return r.git.Rebase(base, p.headSHA, h.signature(by))
	}
	tree, err := r.git.Merge(base, p.headSHA)
	if err != nil {
		return "", err
	}
	parents := []string{base, p.headSHA}
	title, message := fmt.Sprintf("Merge pull request #%d from %s/%s", i.number, i.headRepo().owner.login, p.head), i.title
	if in.Method == "squash" {
		by, parents, title = i.author, parents[:1], fmt.Sprintf("%s (#%d)", i.title, i.number)
		message = strings.Join(each(i.commits(), func(c bare.Commit) string { return "* " + c.Message }), "\n\n")
	}
	if r.mergesWithBody {
		title, message = fmt.Sprintf("%s (#%d)", i.title, i.number), i.body
	}
	assign(&title, in.Title)
	assign(&message, in.Message)
	return h.writeCommit(r, by, bare.Commit{Tree: tree, Parents: parents, Message: title + "\n\n" + message})
}

// MergeWithBody is the repository's setting by which the default message of a squash
// or a merge commit is the pull request's title and body.
func (h *Hub) MergeWithBody(repoName string) error {
	return h.change(repoName, func(r *repo) error {
		r.mergesWithBody = true
		return nil
	})
}

// land moves the base to a pull request's merge commit.
func (h *Hub) land(i *issue, by *account, sha string) error {
	u := refUpdate{heads + i.pull.base, i.repo.tip(i.pull.base), sha}
	if err := i.repo.git.SetRef(u.ref, sha); err != nil {
		return err
	}
	i.pull.baseSHA = u.before
	h.markMerged(i, by, sha)
	if err := h.refMoved(i.repo, by, u); err != nil {
		return err
	}
	return h.settleAbove(i, by)
}

func (h *Hub) markMerged(i *issue, by *account, sha string) {
	i.pull.mergeSHA, i.pull.mergedBy = sha, by
	h.record(i, by, event{kind: "merged"})
	h.setState(i, by, false, "")
	if i.pull.base == i.repo.defaultBranch {
		h.closeReferenced(i.repo, by, i.body)
	}
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w-]+/[\w.-]+)?#(\d+)\b`)

// closeReferenced acts on the closing keywords of a text that has reached the default branch.
func (h *Hub) closeReferenced(r *repo, by *account, text string) {
	for _, i := range h.referenced(r, by, text) {
		h.setState(i, by, false, "completed")
	}
}

// referenced lists the issues that a text says it closes.
func (h *Hub) referenced(r *repo, by *account, text string) []*issue {
	var issues []*issue
	for _, m := range closingKeyword.FindAllStringSubmatch(text, -1) {
		target := h.repoNamed(cmp.Or(m[1], r.fullName()))
		if target == nil || target != r && target.roleOf(by) < Write {
			continue
		}
		number, _ := strconv.Atoi(m[2]) // too large names nothing
		if i := target.numbered(number); i != nil && i.pull == nil {
			issues = append(issues, i)
		}
	}
	return issues
}

func (c *call) checkMerged() (any, error) {
	if !c.issue.merged() {
		return nil, errNotFound
	}
	return nil, nil
}

type branchUpdate struct {
	ExpectedHead string `json:"expected_head_sha"`
}

func (c *call) updateBranch(in branchUpdate) (any, error) {
	r, p := c.repo, c.issue.pull
	base := r.tip(p.base)
	switch err := c.who.may(r, writing(Write, "contents")); {
	case err != nil:
		return nil, err
	case !c.issue.isOpen():
		return nil, unprocessable("The pull request is closed.")
	case p.fork != nil:
		return nil, errForksBranch
	case in.ExpectedHead != "" && in.ExpectedHead != p.headSHA:
		return nil, unprocessable("expected head sha didn't match current head ref.")
	case r.git.Contains(p.headSHA, base):
		return nil, unprocessable("There are no new commits on the base branch.")
	}
	tree, err := r.git.Merge(p.headSHA, base)
	if err != nil {
		return nil, unprocessable("merge conflict between base and head")
	}
	sha, err := c.writeCommit(r, c.who.account, bare.Commit{
		Tree: tree, Parents: []string{p.headSHA, base}, Message: fmt.Sprintf("Merge branch '%s' into %s", p.base, p.head),
	})
	if err != nil {
		return nil, err
	}
	return object{"message": "Updating pull request branch.", "url": c.pullAPI(c.issue)}, c.writeRef(heads+p.head, sha, http.StatusForbidden)
}
