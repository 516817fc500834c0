package rule

import (
	"strings"
	"time"
)

// Block is the flag on work that cannot go on by itself.
type Block struct {
	Class  BlockClass `json:"class"`
	Reason string     `json:"reason"`
	// Details are the separate problems behind Reason.
	Details []string `json:"details,omitempty"`
	// Output is the end of what a failing command printed.
	Output string `json:"output,omitempty"`
	// Words are a coder's own, in Markdown: its question, or why it changed nothing.
	Words string `json:"words,omitempty"`
	// At is when a person asked for it.
	At time.Time `json:"at,omitzero"`
}

// IsHold reports whether the block is a person's word, or stands in for one that may be lost.
func (b *Block) IsHold() bool { return b != nil && b.Class.IsHold() }

// Explanation is the reason with its details, on one line.
func (b Block) Explanation() string {
	return strings.Join(append([]string{b.Reason}, b.Details...), " ")
}
