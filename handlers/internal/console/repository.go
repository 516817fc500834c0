package console

import (
	"net/http"

	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

// pauseSwitch is the button that pauses or resumes a repository.
type pauseSwitch struct {
	Repo   forge.RepoName
	Paused bool
}

type reposPage struct {
	Filter filter
	Boards []listedBoard
	Next   string
}

type listedBoard struct {
	query.Board
	Switch pauseSwitch
	IsRed  bool
}

func (c *Console) repositories(v visit) (page reposPage, err error) {
	page.Filter, err = c.filter(v)
	if err != nil {
		return page, err
	}
	pauses, err := c.Health.Pauses(v.Context(), v.Reader())
	if err != nil {
		return page, err
	}
	asked := v.boards()
	asked.Local = true
	boards, err := c.Cases.Boards(v.Context(), v.Reader(), asked)
	if err != nil {
		return page, err
	}
	var ids []forge.RepoID
	for _, b := range boards.Boards {
		ids = append(ids, b.ID)
	}
	red, err := c.Health.RedBases(v.Context(), v.Reader(), ids)
	for _, b := range boards.Boards {
		page.Boards = append(page.Boards, listedBoard{Board: b, Switch: pauseSwitch{b.Repo, pauses.ByName(b.ID)}, IsRed: red[b.ID]})
	}
	page.Next = v.nextPage(boards.Next)
	return page, err
}

type repoPage struct {
	health.Repository
	Switch    pauseSwitch
	Retro     query.BoardRetro
	RetroDays int
	Routines  query.Routines
}

func (c *Console) repository(v visit) (repoPage, error) {
	repo, err := c.Health.Repository(v.Context(), v.Reader(), v.repo())
	if err != nil {
		return repoPage{}, err
	}
	retro, err := c.Cases.Retro(v.Context(), v.Reader(), query.RetroQuery{Where: query.Where{Repo: string(repo.Name)}})
	if err != nil {
		return repoPage{}, err
	}
	routines, err := c.Cases.Routines(v.Context(), v.Reader(), query.RoutinesQuery{Repo: repo.Name})
	if err != nil {
		return repoPage{}, err
	}
	pauses, err := c.Health.Pauses(v.Context(), v.Reader())
	return repoPage{repo, pauseSwitch{repo.Name, pauses.ByName(repo.ID)}, retro.Boards[0], retro.Days, routines}, err
}

// doctorPage is a page of its own because it waits for GitHub. The script puts it into the repository's.
type doctorPage struct {
	Repo     forge.RepoName
	Findings doctor.Findings
}

func (c *Console) examine(v visit) (doctorPage, error) {
	findings, err := c.Health.Examine(v.Context(), v.Reader(), v.repo())
	return doctorPage{v.repo(), findings}, err
}

func (c *Console) editPolicy(w http.ResponseWriter, v visit) error {
	editor, err := c.Health.PolicyEditor(v.Context(), v.Reader(), v.repo())
	if err == nil {
		http.Redirect(w, v.Request, editor, http.StatusSeeOther)
	}
	return err
}
