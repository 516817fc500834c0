package console

import (
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

const (
	needsPerPage = 40
	maxProblems  = 20
)

type needsPage struct {
	Problems     []health.Problem
	MoreProblems int
	// Groups share out the latest cards that need a person.
	Groups []group
	Next   string
}

type group struct {
	ID, Title string
	Rows      []query.Row
}

func (c *Console) needsYou(v visit) (page needsPage, err error) {
	problems, err := c.Health.Problems(v.Context(), v.Reader())
	if err != nil {
		return page, err
	}
	page.Problems, page.MoreProblems = first(problems, maxProblems)
	cards, err := c.Cases.Cards(v.Context(), v.Reader(), query.CardsQuery{NeedsPerson: true, Recent: true, Limit: needsPerPage, After: v.FormValue("after")})
	blocked, awaiting := group{ID: "blocked", Title: "Blocked"}, group{ID: "awaiting", Title: "Awaiting review or merge"}
	for _, row := range cards.Cards {
		if row.Blocked != nil {
			blocked.Rows = append(blocked.Rows, row)
		} else {
			awaiting.Rows = append(awaiting.Rows, row)
		}
	}
	page.Groups, page.Next = []group{blocked, awaiting}, v.nextPage(cards.Next)
	return page, err
}
