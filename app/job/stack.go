package job

import "cmp"

// Stack is for a job on a branch that is built on another card's, or has been.
type Stack struct {
	// On is the commit of Order.Base to work on, while that is the other card's branch.
	// It is named, so that the service knows which of that card's commits the work holds.
	On SHA `json:"on,omitempty"`
	// Trunk is then the branch that the whole stack will be merged into.
	Trunk string `json:"trunk,omitempty"`
	// Replaced are the other card's heads that the branch may hold. A merge of the base
	// takes out whatever they have and the base lacks, as after a squash or a force push.
	Replaced []SHA `json:"replaced,omitempty"`
}

// IsStacked reports whether the order's base is another card's unmerged work.
func (o Order) IsStacked() bool { return o.Stack.On != "" }

// Trunk is the branch that the work will end up on.
func (o Order) Trunk() string { return cmp.Or(o.Stack.Trunk, o.Base) }
