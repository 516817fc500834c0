package project

import (
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
)

const (
	// archiveAfter is how long a done or cancelled card stays on the board before it is archived.
	//
	//drover:limit projects
	archiveAfter = 7 * 24 * time.Hour
	// maxText is the most that a text field takes. The rest is cut.
	//
	//drover:limit projects bytes
	maxText = 1024
	// maxRefusals is how often an item that GitHub refuses is tried, before its card or the policy must change.
	//
	//drover:limit projects
	maxRefusals = 3
)

// Values are what an item shows. A missing one is empty.
type Values map[Role]string

// Show is what the Project shows of a card.
func Show(card board.Card) Values {
	line := func(text string) string { return markdown.Cut(strings.Join(strings.Fields(text), " "), maxText) }
	status := card.Shown()
	values := Values{RoleLane: card.Lane.Title(), RoleNext: line(status.NextAction), RolePriority: fmt.Sprint("P", card.Priority), RoleCoder: line(card.Coder)}
	if status.Block != nil {
		values[RoleBlocked] = line(status.Block.Reason + " " + strings.Join(status.Block.Details, " "))
	}
	return values
}

// Item is a card, and what Drover remembers of its place in a Project.
type Item struct {
	Repo forge.RepoName
	Card board.Card
	// FinishedAt is when the card became done or cancelled, or zero.
	FinishedAt time.Time
	// Generation counts the marks, so that one made during a pass is not lost.
	Generation int64

	// ID is empty until the item has been seen.
	ID forge.NodeID
	// Retired is true once a finished card's time on the board is over.
	Retired bool
	// WriteError is GitHub's last refusal of the item, and Refusals how many in a row.
	WriteError string
	Refusals   int
}

// Entry is an issue, and its item as a Project has it.
type Entry struct {
	// Issue is empty for one that is gone, and Item for one outside the Project.
	Issue, Item forge.NodeID
	Archived    bool
	// Values holds a single select's option id.
	Values Values
}

// Change is the difference between an entry and its card.
type Change struct {
	Item forge.NodeID
	// Add comes alone, because the rest needs the item's id.
	Add bool
	// Restore comes before Set and Archive after, since an archived item takes no values.
	Restore, Archive bool
	// Set is like an Entry's Values. An empty one clears its field.
	Set Values
}

// Any reports whether there is something to write.
func (c Change) Any() bool { return c.Add || c.Restore || c.Archive || len(c.Set) > 0 }

// Diff works out what to write for one item. People may tidy a finished card
// away early, or bring it back later; a live one is always put back.
func (i Item) Diff(entry Entry, layout Layout, now time.Time) Change {
	finished := !i.FinishedAt.IsZero()
	switch {
	case entry.Issue == "", finished && entry.Archived:
		return Change{}
	case entry.Item == "":
		return Change{Add: !finished || i.ID == "" && !i.expired(now)}
	}
	change := Change{Item: entry.Item, Restore: entry.Archived, Archive: i.expired(now) && !i.Retired, Set: Values{}}
	shown := Show(i.Card)
	for role, slot := range layout {
		value := shown[role]
		if slot.Options != nil {
			value = slot.Options[value]
		}
		if value != entry.Values[role] {
			change.Set[role] = value
		}
	}
	return change
}

func (i Item) expired(now time.Time) bool {
	return !i.FinishedAt.IsZero() && !now.Before(i.FinishedAt.Add(archiveAfter))
}

// Watched reports whether the item is still compared with its card unasked.
func (i Item) Watched() bool { return !i.Retired && i.Refusals < maxRefusals }

// DueAt is when the item needs a look even if its card stays as it is, or zero.
func (i Item) DueAt() time.Time {
	if i.FinishedAt.IsZero() || i.Retired || i.Refusals > 0 {
		return time.Time{}
	}
	return i.FinishedAt.Add(archiveAfter)
}
