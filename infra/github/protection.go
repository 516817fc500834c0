package github

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// baseNode is a branch with the part of its classic protection that takes no
// permission to read.
type baseNode struct {
	refNode
	RefUpdateRule *struct {
		RequiredStatusCheckContexts    []string
		RequiresSignatures             bool
		RequiresConversationResolution bool
		ViewerCanPush                  bool
	}
}

func (b *baseNode) fact(name string) (forge.Ref, forge.BranchRules) {
	if b == nil {
		return forge.Ref{Name: name}, forge.BranchRules{}
	}
	var rules forge.BranchRules
	if rule := b.RefUpdateRule; rule != nil {
		rules = forge.BranchRules{RequiredChecks: rule.RequiredStatusCheckContexts, SignedCommits: rule.RequiresSignatures, Restricted: !rule.ViewerCanPush}
		rules.ResolvedThreads = rule.RequiresConversationResolution
	}
	return b.refNode.fact(name), rules
}

// branchRule is one rule of a ruleset. go-github fails on a type of rule that it does not know.
type branchRule struct {
	Type       string
	Ruleset    int64 `json:"ruleset_id"`
	Parameters struct {
		Checks          []struct{ Context string } `json:"required_status_checks"`
		ResolvedThreads bool                       `json:"required_review_thread_resolution"`
	}
}

// rulesOn takes any name, whether or not there is such a branch.
func (c client) rulesOn(ctx context.Context, repo board.Repo, branch string) ([]branchRule, error) {
	return pages(func(page rest.ListOptions) ([]branchRule, *rest.Response, error) {
		path := fmt.Sprintf("repos/%s/rules/branches/%s?per_page=%d&page=%d", repo.Name, url.PathEscape(branch), page.PerPage, max(page.Page, 1))
		return get[[]branchRule](ctx, c, path)
	})
}

// houseRules are the types of rule that say what a commit or a history must be like,
// and keep nobody from adding to a branch.
var houseRules = []string{
	"required_signatures", "required_linear_history", "non_fast_forward", "deletion", "creation", "copilot_code_review",
	"branch_name_pattern", "commit_message_pattern", "commit_author_email_pattern", "committer_email_pattern",
	"file_path_restriction", "file_extension_restriction", "max_file_path_length", "max_file_size",
}

// IsProtected reports whether a branch is the default one, or has any protection but house rules for
// every branch. The App may be allowed to bypass a rule, so GitHub cannot be left to refuse a push.
func (a *App) IsProtected(ctx context.Context, repo board.Repo, branch string) (bool, error) {
	return a.clientFor(repo.Installation).isProtected(ctx, repo, branch)
}

func (c client) isProtected(ctx context.Context, repo board.Repo, branch string) (bool, error) {
	owner, name := place(repo)
	found, _, err := c.Repositories.Get(ctx, owner, name)
	if err != nil || found.GetDefaultBranch() == branch {
		return true, err
	}
	type listedBranch struct {
		Protected bool
		Classic   struct{ Enabled *bool } `json:"protection"`
	}
	listed, _, err := get[listedBranch](ctx, c, fmt.Sprintf("repos/%s/branches/%s", repo.Name, url.PathEscape(branch)))
	if err != nil || !listed.Protected {
		return false, unlessGone(err, errOvertaken)
	}
	if classic := listed.Classic.Enabled; classic == nil || *classic {
		return true, nil
	}
	return c.isSingledOut(ctx, repo, branch)
}

// isSingledOut is for a branch that GitHub calls protected, as it does any that a ruleset matches.
func (c client) isSingledOut(ctx context.Context, repo board.Repo, branch string) (bool, error) {
	own, err := c.rulesOn(ctx, repo, branch)
	if err != nil || len(own) == 0 {
		return true, unlessRefused(err)
	}
	// What holds for a name that nobody has chosen holds for all. A pattern's star does not match a slash.
	anyBranch := strings.Repeat("drover-any/", strings.Count(branch, "/")) + "drover-any"
	common, err := c.rulesOn(ctx, repo, anyBranch)
	singlesOut := func(rule branchRule) bool {
		isCommon := slices.ContainsFunc(common, func(other branchRule) bool { return other.Ruleset == rule.Ruleset })
		return !isCommon || !slices.Contains(houseRules, rule.Type)
	}
	return slices.ContainsFunc(own, singlesOut), err
}
