package console

import (
	"errors"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/steer"
	"github.com/drover/drover/app/upkeep"
)

type runnersPage struct {
	Runners []upkeep.Runner
	Pauses  upkeep.Pauses
	// Tokens are the operator's alone.
	Tokens []access.Token
}

func (c *Console) runners(v visit) (page runnersPage, err error) {
	var errs [3]error
	page.Runners, errs[0] = c.Upkeep.Runners(v.Context(), v.Reader())
	page.Pauses, errs[1] = c.Upkeep.Pauses(v.Context(), v.Reader())
	if v.IsOperator() {
		page.Tokens, errs[2] = c.Upkeep.RunnerTokens(v.Context(), v.Writer())
	}
	return page, errors.Join(errs[:]...)
}

// tokenPage is a form until it has a secret.
type tokenPage struct {
	Name, Scope, Problem string
	Secret, Server       string
}

func (c *Console) tokenForm(v visit) (tokenPage, error) {
	return tokenPage{}, v.Writer().RequireEverywhere(access.RoleAdmin)
}

func (c *Console) createToken(v visit) (page tokenPage, err error) {
	page = tokenPage{Name: v.FormValue("name"), Scope: v.FormValue("scope"), Server: c.base(v.Request)}
	page.Secret, err = c.Upkeep.CreateRunnerToken(v.Context(), v.Writer(), page.Name, strings.Fields(strings.ReplaceAll(page.Scope, ",", " ")))
	if mistake, ok := errors.AsType[*query.Error](err); ok {
		page.Problem, err = sentence(mistake.Message), nil
	}
	return page, err
}

func (c *Console) revokeToken(v visit) (string, error) {
	name := v.FormValue("name")
	return "Revoked " + name + ".", c.Upkeep.RevokeRunnerToken(v.Context(), v.Writer(), name)
}

// toggle names a repository, or with none the service.
func (v visit) toggle() (steer.Switch, error) {
	repo := board.RepoName(v.FormValue("repo"))
	if repo != "" && !v.May(repo) {
		return steer.Switch{}, errReadOnly
	}
	return steer.Switch{Repo: repo}, nil
}

func (c *Console) pause(v visit) (string, error) {
	what, err := v.toggle()
	if err == nil {
		_, err = c.Cases.Pause(v.Context(), v.Writer(), what)
	}
	return "Paused. No job starts, and nothing is merged.", err
}

func (c *Console) resume(v visit) (string, error) {
	what, err := v.toggle()
	if err != nil {
		return "", err
	}
	switch resumed, err := c.Cases.Resume(v.Context(), v.Writer(), what); {
	case len(resumed.StillPaused) == 0:
		return "Resumed.", err
	case what.Repo == "":
		return "Resumed, but for the repositories that are paused by name.", err
	default:
		return "Resumed, but the whole service is still paused.", err
	}
}
