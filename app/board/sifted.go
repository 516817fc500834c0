package board

import (
	"maps"

	"github.com/drover/drover/app/forge"
)

// Sifted says, by list, how far a card's long lists of comments, reviews and
// threads have been gone through. With it, a stranger's flood is read only once.
type Sifted map[string]SiftedList

// With returns s with the lists of later in place of its own.
func (s Sifted) With(later Sifted) Sifted {
	if len(later) == 0 {
		return s
	}
	joined := Sifted{}
	maps.Copy(joined, s)
	maps.Copy(joined, later)
	return joined
}

// skippedComments counts the comments of the conversation that no pass reads any more.
func (s Sifted) skippedComments() (skipped int) {
	for _, list := range s {
		skipped += list.SkippedComments
	}
	return skipped
}

// SiftedList is one of them. Its first page is read on every pass, and so is not sifted.
type SiftedList struct {
	// Cursor is GitHub's, for the end of the entries that Passed counts.
	Cursor string `json:"cursor"`
	Passed int    `json:"passed"`
	// Next is the entry that follows the cursor. If another does, the list has shifted.
	Next forge.NodeID `json:"next,omitempty"`
	// Kept are the passed entries that are Drover's own, or may be trusted.
	Kept []forge.NodeID `json:"kept,omitempty"`
	// SkippedComments counts the others, if they are comments of the conversation.
	SkippedComments int `json:"skipped_comments,omitempty"`
	// Done says that a list of threads or replies was sifted to its end, when the
	// pull request had so many Reviews that are not strangers'.
	Done    bool `json:"done,omitempty"`
	Reviews int  `json:"reviews,omitempty"`
}
