package console

import (
	"slices"

	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
)

const (
	// cardsPerLane is how many of its latest cards a lane shows. It links to the rest.
	//
	//drover:limit console
	cardsPerLane = 25
	rowsPerPage  = 50
)

type boardPage struct {
	Filter filter
	IsList bool
	// Columns are for the Kanban view, and Rows for the list.
	Columns []query.Column
	Rows    []query.Row
	Next    string
	IsEmpty bool
}

func (c *Console) board(v visit) (page boardPage, err error) {
	page.Filter, err = c.filter(v)
	if err != nil {
		return page, err
	}
	asked := query.CardsQuery{Where: v.where(), Lane: v.FormValue("lane"), Text: v.FormValue("text"), Recent: true, Limit: cardsPerLane}
	// A remote gives its board only as a list.
	page.IsList = v.FormValue("view") == "list" || portfolio.RemoteOf(portfolio.RepoNamed(asked.Repo)) != ""
	if page.IsList {
		asked.Limit = rowsPerPage
		asked.After = v.FormValue("after")
		cards, err := c.Cases.Cards(v.Context(), v.Reader(), asked)
		page.Rows = cards.Cards
		page.Next = v.nextPage(cards.Next)
		page.IsEmpty = len(cards.Cards) == 0
		return page, err
	}
	page.Columns, err = c.Cases.Columns(v.Context(), v.Reader(), asked)
	page.IsEmpty = !slices.ContainsFunc(page.Columns, func(column query.Column) bool { return column.Total > 0 })
	return page, err
}
