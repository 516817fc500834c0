package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

const (
	// attemptsInFull is how many show their output on the card. All do on their own page.
	attemptsInFull = 10
	maxBlocks      = 30
)

type cardPage struct {
	query.Card
	// Runs and Timeline have the latest first.
	Runs       []attempt
	Timeline   []moment
	Transcript transcript
	MoreBlocks int
	PullURL    string
}

// attempt is a run, as it is listed.
type attempt struct {
	query.Run
	URL    string
	InFull bool
}

func attemptOf(card query.Row, run query.Run) attempt {
	return attempt{Run: run, InFull: true, URL: address(cardPath(card.Card)+"/transcript", url.Values{"after": {query.TranscriptFrom(run.Attempt)}})}
}

// Outcome is how it ended.
func (a attempt) Outcome() mark {
	switch result := a.Result; {
	case a.Live:
		return mark{"Running", busy}
	case result == nil:
		return mark{"Stopped", plain}
	case result.Asks():
		return mark{"Asked", warning}
	case result.Failure != nil:
		return mark{"Failed: " + string(result.Failure.Class), bad}
	case result.Gate.Verdict == job.Failed:
		return mark{"Gate failed", bad}
	case result.Gate.Verdict == job.NoVerdict:
		return mark{"No verdict", warning}
	case result.Gate.Verdict == job.Passed:
		return mark{"Gate passed", good}
	}
	return mark{"Finished", plain}
}

func (c *Console) card(v visit) (page cardPage, err error) {
	tail, err := c.Cases.Tail(v.Context(), v.Reader(), v.card())
	if err != nil {
		return page, err
	}
	page.Card = tail.Card
	page.PullURL = c.pullURL(tail.Card)
	page.Blocks, page.MoreBlocks = first(page.Blocks, maxBlocks)
	for _, run := range slices.Backward(page.Attempts) {
		listed := attemptOf(page.Row, run)
		listed.InFull = len(page.Runs) < attemptsInFull
		page.Runs = append(page.Runs, listed)
	}
	for _, event := range slices.Backward(page.History) {
		page.Timeline = append(page.Timeline, momentOf(event))
	}
	if tail.Run != nil {
		page.Transcript = transcriptOf(attemptOf(page.Row, *tail.Run), tail.From, tail.Entries)
	}
	return page, nil
}

type attemptPage struct {
	Card       query.Row
	Transcript transcript
	Next       string
}

func (c *Console) attempt(v visit) (attemptPage, error) {
	title, err := c.Cases.Title(v.Context(), v.Reader(), v.card())
	if err != nil {
		return attemptPage{}, err
	}
	part, err := c.Cases.Transcript(v.Context(), v.Reader(), query.TranscriptQuery{CardQuery: v.card(), After: v.FormValue("after")})
	page := attemptPage{Card: query.Row{Card: v.card().Card, Title: title}}
	if part.Run != nil {
		page.Transcript = transcriptOf(attemptOf(page.Card, *part.Run), 0, part.Entries)
	}
	if part.Continues {
		page.Next = v.nextPage(part.Cursor)
	}
	return page, err
}

// moment is an event in words.
type moment struct {
	board.Event
	mark
}

// eventMarks has the types that their own name does not tell well enough.
var eventMarks = map[board.EventType]mark{
	board.EventCreated: {"Put on the board", plain}, board.EventApproved: {"Approved", good},
	board.EventFailed: {"Job failed", bad}, board.EventBlocked: {"Blocked", bad},
	board.EventAsked: {"The coder asked", warning}, board.EventAnswered: {"Answered", good},
	board.EventBuilt: {"Built", good}, board.EventFixed: {"Fixed", good}, board.EventRestacked: {"Restacked", good},
	board.EventWaiting: {"Held for other cards", warning}, board.EventRescued: {"Work rescued", warning},
}

func momentOf(event board.Event) moment {
	switch event.Type {
	case board.EventMoved:
		return labelled(event, "Moved to "+event.Lane().Title())
	case board.EventQueued:
		return labelled(event, capital(event.Detail)+" queued")
	case board.EventCommand:
		return labelled(event, "Command "+event.Detail)
	default:
		label := capital(strings.ReplaceAll(string(event.Type), "-", " "))
		return moment{event, cmp.Or(eventMarks[event.Type], mark{label, plain})}
	}
}

// labelled is a moment whose label tells its detail.
func labelled(event board.Event, label string) moment {
	event.Detail = ""
	return moment{event, mark{label, plain}}
}
