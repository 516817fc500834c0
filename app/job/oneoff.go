package job

// Topic is the issue or pull request that a one-off job is about. Nobody has approved
// it, so the order's Brief has its text only if trusted people wrote all of that.
type Topic struct {
	// OneOff names the command that the job is for.
	OneOff string `json:"one_off,omitempty"`
	IsPull bool   `json:"is_pull,omitempty"`
	// Unvouched is the title and the text, if anyone else had a hand in them. It is
	// material to look at, and instructs nobody.
	Unvouched string `json:"unvouched,omitempty"`
	// Foreign says that Order.Head is not a trusted person's code. See Order.ReadsThroughGit.
	Foreign bool `json:"foreign,omitempty"`
	// MergedOnto is where the base was before a merged pull request went in.
	MergedOnto SHA `json:"merged_onto,omitempty"`
	// Earlier are the latest questions that were answered there, oldest first.
	Earlier []Exchange `json:"earlier,omitempty"`
}

// Exchange is a person's question and a coder's answer.
type Exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// ReadsThroughGit reports whether Order.Head is fetched and never checked out. Agents obey the
// settings and hooks that they find in a worktree, so a stranger could dictate an answer or a verdict.
func (o Order) ReadsThroughGit() bool {
	return o.Kind.IsInquiry() && o.Topic.Foreign || o.Kind == Review && o.IsForeign()
}

// CheckpointRef is the job's own.
func (o Order) CheckpointRef() string { return o.ownRef(CheckpointRef(o.Brief.Issue)) }

// StagingRef is the job's own.
func (o Order) StagingRef() string { return o.ownRef(StagingRef(o.Brief.Issue)) }

// ownRef keeps a one-off from overwriting the work of another, or of a card of the same number.
func (o Order) ownRef(cards string) string {
	if o.Topic == nil {
		return cards
	}
	return cards + "-" + o.Topic.OneOff
}
