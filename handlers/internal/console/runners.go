package console

import (
	"errors"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

type runnersPage struct {
	Runners []health.Runner
	Pauses  health.Pauses
	// Tokens are the operator's alone.
	Tokens []health.Token
}

func (c *Console) runners(v visit) (page runnersPage, err error) {
	var errs [3]error
	page.Runners, errs[0] = c.Health.Runners(v.Context(), v.Reader())
	page.Pauses, errs[1] = c.Health.Pauses(v.Context(), v.Reader())
	if v.IsOperator() {
		page.Tokens, errs[2] = c.Health.RunnerTokens(v.Context(), v.Writer())
	}
	return page, errors.Join(errs[:]...)
}

// tokenPage is a form until it has a secret.
type tokenPage struct {
	Name, Scope, Problem string
	Secret, Server       string
	// Unmatched are the entries of the new token's scope that reach no repository.
	Unmatched []string
}

func (c *Console) tokenForm(v visit) (tokenPage, error) {
	return tokenPage{}, v.Writer().RequireEverywhere(access.RoleAdmin)
}

func (c *Console) createToken(v visit) (page tokenPage, err error) {
	page = tokenPage{Name: v.FormValue("name"), Scope: v.FormValue("scope"), Server: c.base(v.Request)}
	page.Secret, err = c.Health.CreateRunnerToken(v.Context(), v.Writer(), page.Name, strings.Fields(strings.ReplaceAll(page.Scope, ",", " ")), v.submission.Secret)
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		page.Problem = sentence(mistake.Message)
		return page, nil
	}
	if err != nil {
		return page, err
	}
	tokens, err := c.Health.RunnerTokens(v.Context(), v.Writer())
	for _, token := range tokens {
		if token.Hash == access.HashOf(page.Secret) {
			page.Unmatched = token.Unmatched
		}
	}
	return page, err
}

func (c *Console) revokeToken(v visit) (string, error) {
	name := v.FormValue("name")
	return "Revoked " + name + ".", c.Health.RevokeRunnerToken(v.Context(), v.Writer(), name)
}

// whatToSwitch is the repository to pause or resume, or with none the service.
func (v visit) whatToSwitch() (commands.Switch, error) {
	repo := forge.RepoName(v.FormValue("repo"))
	if repo != "" && !v.May(repo) {
		return commands.Switch{}, errReadOnly
	}
	return commands.Switch{Repo: repo}, nil
}

func (c *Console) pause(v visit) (string, error) {
	what, err := v.whatToSwitch()
	if err != nil {
		return "", err
	}
	_, err = c.Cases.Pause(v.Context(), v.Writer(), what)
	return "Paused. No job starts, and nothing is merged.", err
}

func (c *Console) resume(v visit) (string, error) {
	what, err := v.whatToSwitch()
	if err != nil {
		return "", err
	}
	resumed, err := c.Cases.Resume(v.Context(), v.Writer(), what)
	switch {
	case len(resumed.StillPaused) == 0:
		return "Resumed.", err
	case what.Repo == "":
		return "Resumed, but for the repositories that are paused by name.", err
	default:
		return "Resumed, but the whole service is still paused.", err
	}
}
