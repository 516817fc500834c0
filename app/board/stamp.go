package board

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/drover/drover/app/forge"
)

// Drover leaves hidden lines in its comments, by which a store that was restored
// from a backup can tell what it has missed.

// Stamp is the time, in Unix milliseconds, of a card's last step that GitHub's
// own records do not tell of. It only grows, and the status comment carries it.
type Stamp int64

var stampLine = regexp.MustCompile(`\n<!-- drover:stamp (\d+) -->\s*$`)

// line ends the status comment.
func (s Stamp) line() string {
	if s == 0 {
		return ""
	}
	return fmt.Sprintf("\n<!-- drover:stamp %d -->", s)
}

func stampOf(comment forge.Comment) Stamp {
	found := stampLine.FindStringSubmatch(comment.Body)
	if found == nil {
		return 0
	}
	stamp, err := strconv.ParseInt(found[1], 10, 62)
	if err != nil {
		return 0
	}
	return Stamp(stamp)
}

// rederived are the events that a card would come to again from what GitHub shows.
var rederived = []EventType{EventCreated, EventQueued, EventMoved, EventBlocked, EventUnblocked, EventReleased, EventRefused}

// stamp moves the card's stamp if the decision has taken such a step. Nearly all
// of them change the status comment anyway, so it seldom costs a write.
func (d *decider) stamp() {
	happened := slices.ContainsFunc(d.decision.Events, func(event Event) bool { return !slices.Contains(rederived, event.Type) })
	// A claim and a pause are no events of the card's.
	onlyStored := d.Repo.Paused || d.Job != nil && d.Job.State == Running
	if happened || d.card.StickyBlock != d.was.StickyBlock || onlyStored && d.card.Status.NextAction != d.was.Status.NextAction {
		d.card.Stamp = max(d.card.Stamp+1, Stamp(d.now.UnixMilli()))
	}
}

var numberedMarker = regexp.MustCompile(`^<!-- drover:([a-z]+)-(\d{1,9}) -->`)

// lastNumbered is the highest number among the App's markers with one of these names.
func lastNumbered(comments []forge.Comment, names ...string) (last int) {
	for _, comment := range comments {
		if !comment.Ours {
			continue
		}
		if found := numberedMarker.FindStringSubmatch(comment.Body); found != nil && slices.Contains(names, found[1]) {
			number, _ := strconv.Atoi(found[2]) // The pattern admits only numbers.
			last = max(last, number)
		}
	}
	return last
}
