package console

import (
	"slices"

	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/query"
)

const (
	// needsPerKind is how many of each kind the page shows while none is chosen.
	needsPerKind = 5
	needsPerPage = 30
	maxProblems  = 200
)

type needsPage struct {
	Filter filter
	// Kinds are in the order of the page.
	Kinds []needKind
	Total int

	// Questions come before all else: each holds up work that is under way.
	Questions section[question]
	Setup     section[health.Problem]
	Accounts  section[query.WaitingAccount]
	Groups    []section[query.Row]
	Next      string
	// IsNew is true for an operator who has yet to give Drover any work.
	IsNew bool
}

// needKind is a section's heading, and a choice of the filter.
type needKind struct {
	ID, Title string
	Total     int
}

type section[Item any] struct {
	needKind
	Items []Item
}

type question struct {
	query.Row
	Text string
}

// The values of the filter's need.
const (
	questionsID = "questions"
	setupID     = "setup"
	accountsID  = "accounts"
	blockedID   = "blocked"
	awaitingID  = "awaiting"
)

// listedNeeds says which cards each choice lists.
var listedNeeds = map[string][]query.NeedGroup{
	"":          {query.NeedsAnswer, query.NeedsUnblocking, query.NeedsReview},
	questionsID: {query.NeedsAnswer},
	setupID:     {},
	accountsID:  {},
	blockedID:   {query.NeedsUnblocking},
	awaitingID:  {query.NeedsReview},
}

// IsEmpty reports whether there is nothing to list.
func (p needsPage) IsEmpty() bool {
	hasRows := slices.ContainsFunc(p.Groups, func(group section[query.Row]) bool { return len(group.Items) > 0 })
	return !hasRows && len(p.Questions.Items) == 0 && len(p.Setup.Items) == 0 && len(p.Accounts.Items) == 0
}

// Rest leads to all of a kind, if the page shows several kinds and only some of this one.
func (p needsPage) Rest(id string, total int) link {
	if p.Filter.Get("need") != "" || total <= needsPerKind {
		return link{}
	}
	return link{"Show all " + count(total), p.Filter.With("need", id)}
}

func (c *Console) needsYou(v visit) (page needsPage, err error) {
	chosen := v.FormValue("need")
	listed, isKnown := listedNeeds[chosen]
	if !isKnown {
		return page, query.Invalid.Errorf("unknown need %.40q: use %s, %s, %s, %s or %s", chosen, questionsID, setupID, accountsID, blockedID, awaitingID)
	}
	page.Filter, err = c.filter(v)
	if err != nil {
		return page, err
	}
	asked := query.CardsQuery{Where: v.where(), Text: v.FormValue("text"), Recent: true, Limit: needsPerKind}
	if chosen != "" {
		asked.Limit = needsPerPage
		asked.After = v.FormValue("after")
	}
	cards, err := c.Cases.Needs(v.Context(), v.Reader(), asked, listed...)
	if err != nil {
		return page, err
	}
	page.Questions, err = c.questions(v, cards[query.NeedsAnswer])
	if err != nil {
		return page, err
	}
	page.Setup, err = c.setupProblems(v, chosen)
	if err != nil {
		return page, err
	}
	page.Accounts, err = c.waitingAccounts(v, chosen)
	if err != nil {
		return page, err
	}
	blocked := groupOf(blockedID, "Blocked", cards[query.NeedsUnblocking])
	awaiting := groupOf(awaitingID, "Review or merge", cards[query.NeedsReview])
	page.Groups = []section[query.Row]{blocked, awaiting}
	page.Kinds = []needKind{page.Questions.needKind, page.Setup.needKind, blocked.needKind, awaiting.needKind, page.Accounts.needKind}
	for _, kind := range page.Kinds {
		page.Total += kind.Total
	}
	if len(listed) == 1 {
		page.Next = v.nextPage(cards[listed[0]].Next)
	}
	if !v.IsOperator() || page.Total > page.Setup.Total+page.Accounts.Total {
		return page, nil
	}
	latest, err := c.latestCard(v)
	page.IsNew = latest == nil
	return page, err
}

func groupOf(id, title string, cards query.NeedPage) section[query.Row] {
	return section[query.Row]{needKind{id, title, cards.Total}, cards.Cards}
}

func (c *Console) questions(v visit, cards query.NeedPage) (section[question], error) {
	questions := section[question]{needKind: needKind{questionsID, "Questions", cards.Total}}
	for _, row := range cards.Cards {
		text, err := c.Cases.Question(v.Context(), v.Reader(), query.CardQuery{Card: row.Card})
		if err != nil {
			return questions, err
		}
		questions.Items = append(questions.Items, question{Row: row, Text: text})
	}
	return questions, nil
}

// setupProblems keeps those that are no one repository's under any account or
// repository, since they can hold its work up too.
func (c *Console) setupProblems(v visit, chosen string) (section[health.Problem], error) {
	problems, err := c.Health.Problems(v.Context(), v.Reader())
	problems = slices.DeleteFunc(problems, func(p health.Problem) bool {
		isElsewhere := p.Repo != "" && !v.where().Takes(p.Repo)
		return isElsewhere || !query.Matches(p.Title+" "+p.Reason, v.FormValue("text"))
	})
	setup := section[health.Problem]{needKind: needKind{setupID, "Setup", len(problems)}}
	switch chosen {
	case "":
		setup.Items, _ = first(problems, needsPerKind)
	case setupID:
		setup.Items, _ = first(problems, maxProblems)
	}
	return setup, err
}
