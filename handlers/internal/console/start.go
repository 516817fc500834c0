package console

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

// startPage is the checklist of a new service. Each step is worked out afresh, so it ticks itself off.
type startPage struct {
	// Repos counts those that Drover can work in.
	Repos    int
	Accounts query.AccountList
	// Uninstalled are accounts that were named, and lack the App.
	Uninstalled []string

	Runners []string
	// Coder is known to work, and Refused known not to. Only a prompt would tell of Untried.
	Coder, Refused, Untried *placedCoder

	Card *query.Row
	// NewIssues lead to GitHub's form, for a few repositories.
	NewIssues []newIssue
}

type placedCoder struct {
	job.Coder
	Runner string
}

func (c placedCoder) IsLoggedOut() bool { return c.Rest != nil && c.Rest.Cause == job.LoggedOut }

type newIssue struct {
	Repo       forge.RepoName
	Label, URL string
}

const maxNewIssues = 3

// Ticked counts the steps that are done.
func (p startPage) Ticked() int {
	steps := []bool{p.Repos > 0, len(p.Runners) > 0, p.Coder != nil, p.Card != nil}
	return len(slices.DeleteFunc(steps, func(done bool) bool { return !done }))
}

// showStart sends all but the operator to the front page, since old setup links lead here.
func (c *Console) showStart(w http.ResponseWriter, r *http.Request) {
	if found, err := c.sessionOf(r); err == nil && !(viewer{found}).IsOperator() {
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	show(c, "start", c.start)(w, r)
}

func (c *Console) start(v visit) (page startPage, err error) {
	page.Accounts, err = c.Cases.Accounts(v.Context(), v.Writer(), struct{}{})
	if err != nil {
		return page, err
	}
	for _, account := range page.Accounts.Accounts {
		if account.State == query.AccountNotInstalled {
			page.Uninstalled = append(page.Uninstalled, string(account.Name))
		}
	}
	boards, err := c.Cases.OwnBoards(v.Context(), v.Reader())
	if err != nil {
		return page, err
	}
	boards = slices.DeleteFunc(boards, func(b query.Board) bool { return b.State != board.Active })
	page.Repos = len(boards)
	runners, err := c.Health.Runners(v.Context(), v.Reader())
	if err != nil {
		return page, err
	}
	page.meet(runners)
	page.Card, err = c.latestCard(v)
	if page.Card != nil || err != nil {
		return page, err
	}
	page.NewIssues, err = c.newIssues(v, boards[:min(len(boards), maxNewIssues)])
	return page, err
}

func (p *startPage) meet(runners []health.Runner) {
	for _, runner := range runners {
		p.Runners = append(p.Runners, runner.Name)
		for _, coder := range runner.Coders {
			placed := &placedCoder{Coder: coder, Runner: runner.Name}
			switch {
			case coder.Rest != nil && coder.Rest.Cause != job.RateLimited:
				p.Refused = placed
			case coder.Answered:
				p.Coder = placed
			default:
				p.Untried = placed
			}
		}
	}
}

// latestCard is nil until someone has asked for work.
func (c *Console) latestCard(v visit) (*query.Row, error) {
	cards, err := c.Cases.Cards(v.Context(), v.Reader(), query.CardsQuery{Lane: "ready,in_progress,in_review,done", Recent: true, Limit: 1})
	if len(cards.Cards) == 0 {
		return nil, err
	}
	return &cards.Cards[0], err
}

func (c *Console) newIssues(v visit, boards []query.Board) (issues []newIssue, err error) {
	for _, b := range boards {
		repo, err := c.Health.Repository(v.Context(), v.Reader(), b.Repo)
		if err != nil {
			return nil, err
		}
		rules, _ := repo.Rules()
		label := rules.Labels.Ready
		issues = append(issues, newIssue{Repo: b.Repo, Label: label, URL: repo.URL + address("/issues/new", url.Values{"labels": {label}})})
	}
	return issues, nil
}
