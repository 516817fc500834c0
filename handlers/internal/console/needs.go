package console

import (
	"slices"

	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

const (
	needsPerPage = 40
	maxQuestions = 10
	maxProblems  = 20
)

type needsPage struct {
	Problems     []health.Problem
	MoreProblems int
	// Questions come before all else, on the first page: each holds up work that is under way.
	Questions []question
	// Groups share out the latest cards that need a person.
	Groups []group
	Next   string
}

type question struct {
	query.Row
	Text string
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
	asking, err := c.questions(v)
	if err != nil {
		return page, err
	}
	if v.FormValue("after") == "" {
		page.Questions = asking
	}
	cards, err := c.Cases.Cards(v.Context(), v.Reader(), query.CardsQuery{NeedsPerson: true, Recent: true, Limit: needsPerPage, After: v.FormValue("after")})
	blocked, awaiting := group{ID: "blocked", Title: "Blocked"}, group{ID: "awaiting", Title: "Awaiting review or merge"}
	for _, row := range cards.Cards {
		if slices.ContainsFunc(asking, func(q question) bool { return q.Card == row.Card }) {
			continue
		}
		if row.Blocked != nil {
			blocked.Rows = append(blocked.Rows, row)
		} else {
			awaiting.Rows = append(awaiting.Rows, row)
		}
	}
	page.Groups, page.Next = []group{blocked, awaiting}, v.nextPage(cards.Next)
	return page, err
}

// questions are the latest few. Any others are listed among the blocked cards.
func (c *Console) questions(v visit) ([]question, error) {
	cards, err := c.Cases.Cards(v.Context(), v.Reader(), query.CardsQuery{Asking: true, Recent: true, Limit: maxQuestions})
	if err != nil {
		return nil, err
	}
	var questions []question
	for _, row := range cards.Cards {
		text, err := c.Cases.Question(v.Context(), v.Reader(), query.CardQuery{Card: row.Card})
		if err != nil {
			return nil, err
		}
		questions = append(questions, question{Row: row, Text: text})
	}
	return questions, nil
}
