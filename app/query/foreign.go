package query

import (
	"net/url"
	"strings"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/portfolio"
)

// foreign makes what a remote has said fit to show to one caller. It gives cards the
// names that they have here, hides those outside the scope, and bounds lists and lines.
// It never cuts a text that an approval would be of.
type foreign struct {
	remote string
	scope  access.Scope
}

// Limits on what a remote says. They are above all that a Drover sends.
const (
	MaxRemoteTitle = 1024
	MaxRemoteLine  = 8 << 10
	maxRemoteItems = 500
	maxRemoteURL   = 2048
)

// WebAddress gives back a remote's link if it leads to the web, and else nothing.
func WebAddress(link string) string {
	parsed, err := url.Parse(link)
	if err != nil || len(link) > maxRemoteURL || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Host == "" || parsed.User != nil {
		return ""
	}
	return link
}

// ConcealRemote takes out of a remote's text the names of the cards that a scope does not reach.
func ConcealRemote(text, remote string, scope access.Scope) string {
	return portfolio.Conceal(text, func(repo forge.RepoName) bool {
		// This service's own words about a remote have its name in front already.
		there := strings.TrimPrefix(string(repo), remote+":")
		return scope.Covers(portfolio.OnRemote(remote, forge.RepoName(there)))
	})
}

func (f foreign) line(text string) string {
	return ConcealRemote(markdown.Cut(text, MaxRemoteLine), f.remote, f.scope)
}

// name is empty for a card that has no name here, or is outside the scope.
func (f foreign) name(there portfolio.Name) portfolio.Name {
	ref, err := there.Parse()
	if err != nil || !isOwn(there) {
		return ""
	}
	ref.Repo = portfolio.OnRemote(f.remote, ref.Repo)
	if !f.scope.Covers(ref.Repo) {
		return ""
	}
	return ref.Name()
}

// row has no Card if the caller is not to see it.
func (f foreign) row(row Row) Row {
	row.Card = f.name(portfolio.Ref{Repo: row.Repo, Number: row.Number}.Name())
	row.Repo = row.Card.Repo()
	row.Title = markdown.Cut(row.Title, MaxRemoteTitle)
	row.Preview = markdown.Cut(row.Preview, MaxRemoteTitle)
	row.NextAction = f.line(row.NextAction)
	if row.Blocked != nil {
		blocked := *row.Blocked
		blocked.Reason = f.line(blocked.Reason)
		row.Blocked = &blocked
	}
	return row
}

func (f foreign) rows(theirs []Row) []Row {
	rows := []Row{}
	for _, their := range theirs {
		if row := f.row(their); row.Card != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func (f foreign) neighbours(theirs []Neighbour) []Neighbour {
	neighbours := []Neighbour{}
	for _, neighbour := range atMost(theirs, maxRemoteItems) {
		neighbour.Card = f.name(neighbour.Card)
		neighbour.Title = markdown.Cut(neighbour.Title, MaxRemoteTitle)
		if neighbour.Card != "" {
			neighbours = append(neighbours, neighbour)
		}
	}
	return neighbours
}

// card names the answer as the card that was asked for, so that its buttons act on no other.
func (f foreign) card(asked portfolio.Ref, card Card) Card {
	_, there := asked.Remote()
	if !strings.EqualFold(string(card.Repo), string(there.Repo)) {
		card.Repo = there.Repo
	}
	card.Number = there.Number
	card.Row = f.row(card.Row)
	card.OpenedAt = card.Opened
	card.Coder = card.LastCoder
	card.Checks = card.CheckState
	card.URL = WebAddress(card.URL)
	card.StackedOn = f.name(card.StackedOn)
	card.SubIssues = f.rows(atMost(card.SubIssues, maxRemoteItems))
	card.WaitsFor = f.neighbours(card.WaitsFor)
	card.Blocks = f.neighbours(card.Blocks)
	card.Notes = atMost(card.Notes, maxRemoteItems)
	card.Ledger = atMost(card.Ledger, maxRemoteItems)
	card.Asks = last(card.Asks)
	card.Attempts = card.Attempts[max(len(card.Attempts)-maxAttempts, 0):]
	card.History = card.History[max(len(card.History)-maxHistory, 0):]
	for i, event := range card.History {
		card.History[i].Detail = f.line(event.Detail)
	}
	card.Advice = first(card.Advice)
	for i, advice := range card.Advice {
		card.Advice[i] = f.line(advice)
	}
	if card.Held != nil {
		card.HoldsWork = true
		card.Held.Diff = WebAddress(card.Held.Diff)
	}
	return card
}

func atMost[T any](items []T, most int) []T { return items[:min(len(items), most)] }
