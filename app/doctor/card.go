package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// Trial is what came of making a card's reads in a repository.
type Trial struct {
	// Pull is the repository's latest pull request, or nil.
	Pull *forge.Pull
	// Base is the branch that work is merged into, and Rules are those on it.
	Base  string
	Rules forge.BranchRules
	// Hidden are the paths of the fields that GitHub left out of its answers.
	Hidden []string
}

// checkCard reads what a card would, so that a surprise shows before a card meets it.
func (v *visit) checkCard(ctx context.Context, repo board.Repo) Findings {
	const grant = "Grant any permission that is missing above. If none is, report this line to Drover's maintainers."
	it := about(Card, string(repo.Name))
	rules, _ := repo.Rules()
	trial, err := v.GitHub.TryCard(ctx, repo, rules.Base)
	if refusal, refused := errors.AsType[*reconcile.Refusal](err); refused {
		return it.problem("GitHub refuses the query of a card: %s", refusal.Message).fix(grant, "")
	} else if err != nil {
		return it.unread(err)
	}
	if trial.Pull == nil {
		return it.ok("the query of a card works; there is no pull request to try it on")
	}
	page := fmt.Sprintf("%s/%s/pull/%d", v.Site.Web, repo.Name, trial.Pull.Number)
	isHidden := func(check forge.Check) bool { return check.State == forge.CheckHidden }
	if at := slices.IndexFunc(trial.Pull.Checks, isHidden); at >= 0 {
		return it.problem("GitHub hides checks of pull request #%d, at %s, so Drover would not merge it", trial.Pull.Number, trial.Pull.Checks[at].Name).fix(grant, page)
	}
	read := fmt.Sprintf("the query of a card works on pull request #%d", trial.Pull.Number)
	if len(trial.Hidden) > 0 {
		read += ", without what Drover does not need: " + strings.Join(trial.Hidden[:min(len(trial.Hidden), maxHidden)], ", ")
	}
	findings := it.ok("%s", read)
	if trial.Rules.Restricted && rules.Merge.Auto {
		findings = append(findings, it.warning("a rule restricts who can push to %s, which may keep Drover from merging", trial.Base).
			fix("Let the App push to the branch, or bypass the rule.", v.Site.Web+"/"+string(repo.Name)+"/settings/branches")...)
	}
	return findings
}

// maxHidden is the most paths that one finding names.
const maxHidden = 3
