package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// ExamineWithin is Examine for someone who may see only a part of the service.
func (d *Doctor) ExamineWithin(ctx context.Context, scope access.Scope, only forge.RepoName) Findings {
	confined := *d
	confined.GitHub = confinedHost{Host: d.GitHub, scope: scope}
	return confined.Examine(ctx, only).Within(scope)
}

// Within keeps the findings that someone with this scope may see. A problem that
// affects their repositories is told in any case, if need be without its details.
func (f Findings) Within(scope access.Scope) Findings {
	if scope.Unlimited() {
		return f
	}
	shown := Findings{}
	for _, finding := range f {
		subject := forge.RepoName(finding.Subject)
		isAccount := subject.Short() == ""
		switch {
		case subject != "" && scope.Covers(subject), finding.Check == Permissions:
			shown = append(shown, finding)
		case finding.Verdict == Problem && (subject == "" || isAccount && touches(scope, subject.Owner())):
			shown = append(shown, about(finding.Check, finding.Subject).problem("there is a problem here, which only the operator may see").
				fix("Ask the operator to run `drover doctor`.", "")...)
		}
	}
	return slices.Compact(shown)
}

// touches reports whether the scope reaches any of an account.
func touches(scope access.Scope, account forge.Login) bool {
	return scope.Unlimited() || slices.ContainsFunc(scope, func(entry string) bool {
		owner, _, _ := strings.Cut(entry, "/")
		return account.Is(forge.Login(owner))
	})
}

// confinedHost spends no call on what is outside a scope.
type confinedHost struct {
	Host
	scope access.Scope
}

func (h confinedHost) Installations(ctx context.Context) ([]board.Installation, error) {
	all, err := h.Host.Installations(ctx)
	return slices.DeleteFunc(all, func(in board.Installation) bool { return !touches(h.scope, in.Account) }), err
}

// Repositories keeps the one with the account's defaults, which are a part of every policy.
func (h confinedHost) Repositories(ctx context.Context, id forge.InstallationID) ([]board.Repo, error) {
	all, err := h.Host.Repositories(ctx, id)
	return slices.DeleteFunc(all, func(repo board.Repo) bool {
		return !h.scope.Covers(repo.Name) && repo.Name.Short() != board.DefaultsRepo
	}), err
}
