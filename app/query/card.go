package query

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/spec"
)

// CardQuery names one card.
type CardQuery struct {
	Card portfolio.Name `json:"card" query:"card" required:"true" doc:"The card, as owner/repo#12 or by its URL; on a remote, as remote:owner/repo#12. A dispatch is also owner/repo@KEY."`
}

// Card is all that is told of one card.
type Card struct {
	Row
	URL          string         `json:"url" doc:"Its issue on GitHub."`
	Revision     board.Revision `json:"revision" doc:"Names the text, draft, deliverable, outline, held commit and sub-issues that are shown here. A command can give it, to act on nothing else."`
	ApprovedBy   forge.Login    `json:"approved_by,omitempty" doc:"Who approved it."`
	Completed    bool           `json:"completed,omitempty" doc:"It is cancelled, but was closed as completed, so it holds no other card back."`
	Base         string         `json:"base,omitempty" doc:"The base that a label has chosen."`
	ChosenCoder  string         `json:"chosen_coder,omitempty" doc:"The coder that a label has chosen."`
	StackedOn    portfolio.Name `json:"stacked_on,omitempty" doc:"The unmerged card on whose branch it is built."`
	BaseCard     int            `json:"base_card,omitempty" doc:"The number of the card that is to mend the red base which holds its merge."`
	FailedChecks []string       `json:"failed_checks,omitempty" doc:"The checks that are red on its open pull request."`
	Advice       []string       `json:"advice,omitempty" doc:"What could be better about the issue. It holds nothing back."`

	Spec        string        `json:"spec" doc:"The issue's text, without its other parts."`
	Ledger      []Requirement `json:"ledger" doc:"Each requirement, with what the coder says of it."`
	Files       []string      `json:"files" doc:"The files that the issue lists."`
	Summary     string        `json:"summary,omitempty" doc:"The coder's own account of the build."`
	Reading     []string      `json:"reading,omitempty" doc:"The criteria that the coder says it worked to, where the issue has none."`
	Assumptions []string      `json:"assumptions,omitempty" doc:"What the coder decided for itself."`
	Notes       []Note        `json:"notes,omitempty" doc:"What people have told the coder with fix, answer and other commands, oldest first."`
	Proof       *CardProof    `json:"proof,omitempty" doc:"What a runner has established about the pull request's tests."`
	Evidence    []CardExhibit `json:"evidence,omitempty" doc:"The coder's own screenshots and logs, which nothing has checked."`
	Offer
	Asks []Ask `json:"asks,omitempty" doc:"The latest questions that people have asked on its issue and its pull request, oldest first."`

	SubIssues []Row       `json:"sub_issues,omitempty" doc:"Those of an epic or a plan that are cards."`
	WaitsFor  []Neighbour `json:"waits_for" doc:"The cards that it waits for."`
	Blocks    []Neighbour `json:"blocks" doc:"The cards that wait for it."`

	Usage    job.Usage     `json:"usage" doc:"All the time and money that it has taken."`
	Attempts []Run         `json:"attempts" doc:"The latest 50, oldest first."`
	History  []board.Event `json:"history" doc:"The latest 100 events, oldest first."`

	Opened     time.Time        `json:"opened_at,omitzero" doc:"When its issue was opened."`
	LastCoder  string           `json:"coder,omitempty" doc:"The coder that has worked on it last."`
	CheckState forge.CheckState `json:"checks,omitempty" doc:"How the checks of its pull request stand."`

	Remote *Provenance `json:"remote,omitempty" doc:"It is set for a remote's card."`

	Abridged bool `json:"abridged,omitempty" doc:"Long texts and lists were cut to fit a tool's answer."`
}

// Requirement is an acceptance criterion, with the coder's word on it.
type Requirement struct {
	job.Disposition
	Text string `json:"text" doc:"What is required."`
}

// Neighbour is the card at the other end of an edge.
type Neighbour struct {
	portfolio.Node
	State  portfolio.State `json:"state" doc:"That of the edge between the two: satisfied, blocking, unknown or dangling."`
	Origin board.Origin    `json:"origin" doc:"Where the edge comes from: link, github or text."`
}

const (
	// maxHistory is how many of its latest events a card shows.
	//
	//drover:limit api
	maxHistory = 100
	// maxAttempts is how many of its latest attempts a card shows.
	//
	//drover:limit api
	maxAttempts = 50
)

// Card reads one card.
func (q *Queries) Card(ctx context.Context, caller access.Caller, in CardQuery) (Card, error) {
	if ref, isKeyed := keyedRef(in.Card); isKeyed {
		return q.keyedCard(ctx, caller, ref)
	}
	if ref, isRemote := remoteRef(in.Card); isRemote {
		return q.remoteCard(ctx, caller, ref)
	}
	repo, card, err := q.find(ctx, caller, in.Card)
	if err != nil {
		return Card{}, err
	}
	v, err := q.view(ctx, caller, Where{})
	if err != nil {
		return Card{}, err
	}
	rows, err := q.Store.RowsOf(ctx, append([]board.Key{card.Key}, card.Children...))
	if err != nil {
		return Card{}, err
	}
	out := describe(v, repo, card)
	slices.SortFunc(rows, func(a, b Row) int { return slices.Index(card.Children, a.key()) - slices.Index(card.Children, b.key()) })
	for _, row := range rows {
		if row.key() == card.Key {
			out.UpdatedAt = row.UpdatedAt
		} else if v.visible[row.RepoID] != nil {
			out.SubIssues = append(out.SubIssues, v.show(row))
		}
	}
	if err := q.addNeighbours(ctx, v, card.Key, &out); err != nil {
		return Card{}, err
	}
	out.Asks, err = q.asksOn(ctx, card)
	if err != nil {
		return Card{}, err
	}
	out.Evidence, err = q.exhibitsOf(ctx, card)
	if err != nil {
		return Card{}, err
	}
	runs, err := q.Store.Runs(ctx, card.Key)
	if err != nil {
		return Card{}, err
	}
	out.Attempts = []Run{}
	for _, run := range runs[max(len(runs)-maxAttempts, 0):] {
		out.Attempts = append(out.Attempts, run.withoutOffer())
	}
	out.History, err = q.Store.History(ctx, card.Key, maxHistory)
	for i := range out.History {
		out.History[i].Detail = v.conceal(out.History[i].Detail)
	}
	return out, err
}

func (q *Queries) find(ctx context.Context, caller access.Caller, name portfolio.Name) (repo board.Repo, card board.Card, err error) {
	if err := caller.Require(access.RoleRead); err != nil {
		return repo, card, err
	}
	ref, err := name.Parse()
	switch remote, _ := ref.Remote(); {
	case err != nil:
		return repo, card, Invalid.Errorf("%v", err)
	case remote != "":
		return repo, card, errRemote
	case ref.Key != "" || !caller.Scope.Covers(ref.Repo):
		return repo, card, ErrNoCard
	}
	return q.Store.FindCard(ctx, ref.Repo, ref.Number)
}

// RowOf is what lists show of a card, but for its names and its time.
func RowOf(card board.Card) Row {
	status := card.Shown()
	row := Row{
		RepoID: card.Repo, Number: card.Number, Title: card.Title, Kind: card.Kind, Priority: card.Priority, Lane: card.Lane,
		NeedsPerson: status.NeedsPerson(), Waiting: status.Waiting, NextAction: status.NextAction,
		OpenedAt: card.OpenedAt, Coder: card.Coder, Checks: status.Checks, Progress: card.Progress, ActOn: status.ActOn,
	}
	if card.Deliverable != nil {
		row.Preview = preview(card.Deliverable.Text)
	}
	if status.Block != nil {
		row.Blocked = &Blocked{Class: status.Block.Class, Reason: status.Block.Explanation()}
	}
	if row.Summary().HasQuestion() {
		row.Preview = preview(status.Block.Words)
	}
	if card.Pull != 0 {
		row.PR = &card.Pull
	}
	return row
}

// IssueURL is where people read an issue.
func IssueURL(repo board.Repo, number int) string {
	return fmt.Sprintf("%s/issues/%d", strings.TrimSuffix(repo.CloneURL, ".git"), number)
}

func describe(v *view, repo board.Repo, card board.Card) Card {
	row, status, text := RowOf(card), card.Shown(), spec.Parse(card.Text())
	row.Repo = repo.Name
	out := Card{
		Row: v.showNamed(row), URL: IssueURL(repo, card.Number), Completed: card.Lane == board.Cancelled && card.Completed,
		Usage: card.Total, Spec: text.Spec, Ledger: ledgerOf(text, card), Files: []string{}, Offer: offerOf(card),
	}
	out.HoldsWork = out.Held != nil
	out.Opened = row.OpenedAt
	out.LastCoder = row.Coder
	out.CheckState = row.Checks
	out.Revision = card.Revision()
	out.FailedChecks = status.FailedChecks
	out.Base = card.ChosenBase
	out.ChosenCoder = card.ChosenCoder
	out.BaseCard = status.BaseCard
	if card.Stack.On != 0 {
		out.StackedOn = portfolio.Ref{Repo: repo.Name, Number: card.Stack.On}.Name()
	}
	out.Notes = notesOf(card)
	out.Proof = proofOf(card)
	for _, advice := range status.Advice {
		out.Advice = append(out.Advice, v.conceal(advice))
	}
	if status.Block != nil {
		out.Blocked.Output = status.Block.Output
		out.Blocked.Words = status.Block.Words
	}
	if card.Approval != nil {
		out.ApprovedBy = card.Approval.Approver()
	}
	if card.Build != nil {
		out.Summary = card.Build.Summary
		out.Reading = card.Build.Reading
		out.Assumptions = card.Build.Assumptions
	}
	for _, file := range text.Files {
		out.Files = append(out.Files, file.Path)
	}
	return out
}

// ledgerOf goes by the criteria's words, since an edit after the build may have renumbered them.
func ledgerOf(text spec.Issue, card board.Card) []Requirement {
	var (
		asked   []job.Requirement
		answers []job.Disposition
	)
	if card.Build != nil {
		asked, answers = card.Build.Brief.Requirements, card.Build.Latest().Ledger
	} else if card.Deliverable != nil {
		asked, answers = card.Deliverable.Requirements, card.Deliverable.Ledger
	}
	said := map[string]job.Disposition{}
	for _, requirement := range asked {
		for _, disposition := range answers {
			if disposition.ID == requirement.ID {
				said[requirement.Text] = disposition
			}
		}
	}
	ledger := []Requirement{}
	for i, criterion := range text.Criteria {
		disposition, isSaid := said[criterion]
		if disposition.ID = fmt.Sprint("r", i+1); !isSaid {
			disposition.State = job.Open
		}
		ledger = append(ledger, Requirement{Disposition: disposition, Text: criterion})
	}
	return ledger
}

func (q *Queries) addNeighbours(ctx context.Context, v *view, key board.Key, card *Card) error {
	waits, err := q.Store.WaitsAround(ctx, key)
	if err != nil {
		return err
	}
	graph, err := q.graphOf(ctx, v, waits)
	if err != nil {
		return err
	}
	plan, nodes := graph.Plan(), map[portfolio.Name]portfolio.Node{}
	for _, node := range plan.Cards {
		node.Stalled = false // Only the whole graph can tell.
		nodes[node.Card] = node
	}
	card.WaitsFor, card.Blocks = []Neighbour{}, []Neighbour{}
	for _, edge := range plan.Edges {
		if edge.From == card.Card {
			card.WaitsFor = append(card.WaitsFor, Neighbour{Node: nodes[edge.To], State: edge.State, Origin: edge.Origin})
		} else {
			card.Blocks = append(card.Blocks, Neighbour{Node: nodes[edge.From], State: edge.State, Origin: edge.Origin})
		}
	}
	return q.describeRemotes(ctx, card.WaitsFor)
}
