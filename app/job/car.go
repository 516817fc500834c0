package job

// Car says how a Verify is to arrive at the tree that it judges.
type Car struct {
	// Ahead are the heads that are to be merged before this one, in order.
	Ahead []SHA `json:"ahead,omitempty"`
	// Try tells apart the runs behind the same heads, between which the base has moved.
	Try int `json:"try,omitempty"`
	// Rebase is set when GitHub will replay the head's commits, which can give another tree than a merge.
	Rebase bool `json:"rebase,omitempty"`
}

// IsBehind reports whether the run has other pull requests' changes, so that a failure may be theirs.
func (c Car) IsBehind() bool { return len(c.Ahead) > 0 }
