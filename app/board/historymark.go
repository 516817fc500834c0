package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
)

// HistoryMark is a place in the history of an issue's labels and text. GitHub may
// answer a later read with an earlier state, and a card that went back with it
// would lose its approval, or get it twice.
type HistoryMark struct {
	// Newest is the second of the last entry, and Entries counts those in that second.
	Newest  time.Time `json:"newest"`
	Entries int       `json:"entries"`
	// SetAt is when a read first came so far.
	SetAt time.Time `json:"set_at"`
}

func (m *HistoryMark) count(entry time.Time) {
	if entry.After(m.Newest) {
		m.Newest = entry
		m.Entries = 0
	}
	if entry.Equal(m.Newest) {
		m.Entries++
	}
}

// readIsStale reports whether the issue is shown as it was before the card's
// mark, and otherwise moves that. A history can really shrink, as when a
// label is deleted, so one that stays short is believed in the end.
func (d *decider) readIsStale() bool {
	if d.Issue == nil {
		return false
	}
	read := HistoryMark{SetAt: d.now}
	known := d.card.HistoryMark
	for _, labelling := range slices.Concat(d.Issue.Labellings, d.Issue.Unlabellings) {
		if !(forge.Labels{labelInProgress, labelInReview, labelBlocked}).Has(labelling.Label) {
			read.count(labelling.At)
		}
	}
	for _, edit := range d.Issue.Edits {
		read.count(edit.At)
	}
	order := cmp.Or(read.Newest.Compare(known.Newest), cmp.Compare(read.Entries, known.Entries))
	if order < 0 && d.now.Before(known.SetAt.Add(forge.SettleTime)) {
		return true
	}
	if order != 0 {
		d.card.HistoryMark = read
	}
	return false
}
