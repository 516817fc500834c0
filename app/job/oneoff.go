package job

// Topic is the issue or pull request that a one-off job is about. Nobody has approved
// it, so the order's Brief has its text only if trusted people wrote all of that.
type Topic struct {
	IsPull bool `json:"is_pull,omitempty"`
	// Unvouched is the title and the text, if anyone else had a hand in them. It is
	// material to look at, and instructs nobody.
	Unvouched string `json:"unvouched,omitempty"`
	// Foreign says that Order.Head is not a trusted person's code. It is fetched and never
	// checked out, because agents obey the settings and hooks that they find in a worktree.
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
