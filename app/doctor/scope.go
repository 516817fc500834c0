package doctor

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/prose"
)

// checkScopes finds the mistyped names in the tokens of the runners that are online.
func (v *visit) checkScopes(ctx context.Context) (findings Findings) {
	if len(v.runners) == 0 {
		return nil
	}
	repos, err := v.Store.Repos(ctx)
	if err != nil {
		return storeIsDown(err)
	}
	names := board.Installed(repos)
	seen := map[string]bool{}
	for _, presence := range v.runners {
		if seen[presence.Token] {
			continue
		}
		seen[presence.Token] = true
		if unmatched := presence.Scope.Unmatched(names); len(unmatched) > 0 {
			findings = append(findings, about(Runners, "").warning("the token `%s` of runner `%s` names %s, where Drover has no repository",
				presence.Token, presence.Runner.Name, prose.Quoted(unmatched))...)
		}
	}
	return findings.fix("If that is mistyped, give the runner a new token from `drover token create`.", "")
}
