package hub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// Rules are a ruleset or a classic branch protection, which bind merges, pushes and the API alike.
type Rules struct {
	// Classic makes them a branch protection, which the list of a branch's rules leaves out.
	Classic bool
	// Restricted lets only those in Bypass update the branch. A pull request then
	// shows as blocked, with no reason.
	Restricted bool
	// RequiredChecks name check runs or status contexts.
	RequiredChecks []string
	// Strict wants a pull request to be up to date with its base.
	Strict bool
	// PullRequest forbids direct pushes. The four fields after it imply it.
	PullRequest    bool
	Approvals      int
	DismissStale   bool // approvals, on a push
	ResolveThreads bool
	MergeMethods   []string // allowed; none means all
	// Signatures admits only commits that GitHub itself has signed.
	Signatures bool
	// MergeQueue makes a queue, which squashes, the only way in.
	MergeQueue bool
	// NoRewrite forbids force pushes and deletion.
	NoRewrite bool
	// Bypass names the people who may still push directly.
	Bypass []string
}

type ruleset struct {
	entity
	pattern string
	Rules
}

// SetRules sets the rules for the branches that match a pattern, such as
// "main" or "**". Where patterns overlap, the one set last applies.
func (h *Hub) SetRules(repoName, pattern string, rules Rules) error {
	return h.change(repoName, func(r *repo) error {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a branch pattern", pattern)
		}
		rules.PullRequest = rules.PullRequest || rules.Approvals > 0 || rules.DismissStale || rules.ResolveThreads || rules.MergeMethods != nil
		r.rulesets = append(r.rulesets, &ruleset{h.newEntity("RRS"), pattern, rules})
		return nil
	})
}

func (r *repo) rulesOn(branch string) *ruleset {
	for _, set := range slices.Backward(r.rulesets) {
		if doublestar.MatchUnvalidated(set.pattern, branch) {
			return set
		}
	}
	return &ruleset{}
}

func (i *issue) rules() Rules { return i.repo.rulesOn(i.pull.base).Rules }

var mergeMethods = []string{"merge", "squash", "rebase"}

func (rules Rules) methods() []string {
	if len(rules.MergeMethods) == 0 {
		return mergeMethods
	}
	return rules.MergeMethods
}

// required returns the worst of the required checks on a commit, and its name.
// One that has not reported is pending.
func (rules Rules) required(r *repo, sha string) (worst verdict, name string) {
	verdicts := r.verdicts(sha)
	for _, check := range rules.RequiredChecks {
		v, reported := verdicts[check]
		if !reported {
			v = pending
		}
		if v > worst {
			worst, name = v, check
		}
	}
	return worst, name
}

// commitViolation is the rule that forbids adding these commits, up to head, or "".
func (rules Rules) commitViolation(r *repo, head string, commits func() []bare.Commit) string {
	if rules.Signatures && slices.ContainsFunc(commits(), func(c bare.Commit) bool { return !r.signed[c.SHA] }) {
		return "Commits must have verified signatures."
	}
	if v, name := rules.required(r, head); v != passed {
		return fmt.Sprintf("Required status check %q is %s.", name, map[verdict]string{pending: "expected", failed: "failing"}[v])
	}
	return ""
}

// pushViolation is the rule that forbids a direct update, or "".
func pushViolation(by *account, r *repo, u refUpdate) string {
	branch, isBranch := strings.CutPrefix(u.ref, heads)
	switch rules := r.rulesOn(branch); {
	case !isBranch || slices.Contains(rules.Bypass, by.login):
		return ""
	case rules.NoRewrite && (u.after == "" || u.forced(r)):
		return "Cannot force-push to or delete this branch."
	case u.after == "":
		return ""
	case u.before != "" && rules.Restricted:
		return restriction
	case u.before != "" && (rules.PullRequest || rules.MergeQueue):
		return "Changes must be made through a pull request."
	default:
		return rules.commitViolation(r, u.after, func() []bare.Commit { return r.git.Log(u.after, u.start(r), r.tip(r.defaultBranch)) })
	}
}

// violation is the rule, other than Strict and the queue, that keeps a pull request from merging, or "".
func (i *issue) violation() string {
	rules := i.rules()
	switch decision := i.reviewDecision(); {
	case decision == changesRequested:
		return "Changes were requested by a reviewer with write access."
	case decision == reviewRequired:
		return fmt.Sprintf("At least %d approving review is required by reviewers with write access.", rules.Approvals)
	case rules.ResolveThreads && slices.ContainsFunc(i.pull.threads, func(t *thread) bool { return t.resolvedBy == nil }):
		return "A conversation must be resolved before this pull request can be merged."
	}
	return rules.commitViolation(i.repo, i.pull.headSHA, i.commits)
}

// behind matters only under a strict rule, for which a queue stands in.
func (i *issue) behind() bool {
	return i.rules().Strict && !i.rules().MergeQueue && !i.repo.git.Contains(i.pull.headSHA, i.repo.tip(i.pull.base))
}

// mergeViolation is the rule that forbids merging directly, or "".
func (i *issue) mergeViolation(method string) string {
	switch rules := i.rules(); {
	case rules.MergeQueue:
		return "Changes must be made through the merge queue"
	case !slices.Contains(rules.methods(), method), rules.Signatures && method == "rebase":
		return fmt.Sprintf("The %s method is not allowed on this branch.", method)
	case i.behind():
		return "The head branch is not up to date with the base branch."
	}
	return i.violation()
}

func (c *call) listRules() (any, error) {
	if c.repo.freePlan && !c.repo.public {
		return nil, refuse(http.StatusForbidden, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
	}
	set, rules := c.repo.rulesOn(c.params["branch"]), []object{}
	if set.Classic {
		return rules, nil
	}
	add := func(applies bool, kind string, parameters object) {
		rule := object{"type": kind, "ruleset_id": set.id, "ruleset_source_type": "Repository", "ruleset_source": c.repo.fullName()}
		if parameters != nil {
			rule["parameters"] = parameters
		}
		if applies {
			rules = append(rules, rule)
		}
	}
	add(set.NoRewrite, "deletion", nil)
	add(set.NoRewrite, "non_fast_forward", nil)
	add(set.Restricted, "update", object{"update_allows_fetch_and_merge": false})
	add(set.Signatures, "required_signatures", nil)
	add(set.PullRequest, "pull_request", object{
		"required_approving_review_count": set.Approvals, "dismiss_stale_reviews_on_push": set.DismissStale,
		"required_review_thread_resolution": set.ResolveThreads, "allowed_merge_methods": set.methods(),
		"require_code_owner_review": false, "require_last_push_approval": false,
	})
	add(len(set.RequiredChecks) > 0 || set.Strict, "required_status_checks", object{
		"required_status_checks":               each(set.RequiredChecks, func(name string) object { return object{"context": name} }),
		"strict_required_status_checks_policy": set.Strict,
	})
	add(set.MergeQueue, "merge_queue", object{
		"merge_method": "SQUASH", "grouping_strategy": "ALLGREEN", "check_response_timeout_minutes": 60,
		"max_entries_to_build": 100, "max_entries_to_merge": 1, "min_entries_to_merge": 1, "min_entries_to_merge_wait_minutes": 0,
	})
	return page(c, rules), nil
}
