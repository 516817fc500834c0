package landing

import (
	"cmp"
	"slices"

	"github.com/drover/drover/app/job"
)

// Build is the work on a pull request's branch.
type Build struct {
	Brief   job.Brief         `json:"brief"`
	Head    job.SHA           `json:"head"`
	Summary string            `json:"summary,omitempty"`
	Gate    job.Gate          `json:"gate"`
	Ledger  []job.Disposition `json:"ledger,omitempty"`
	Coder   string            `json:"coder,omitempty"`
	Search  *job.Search       `json:"search,omitempty"`
	// Reading is the criteria that the coder worked to, where Brief has none.
	Reading []string `json:"reading,omitempty"`
	// Assumptions are what its coders decided for themselves.
	Assumptions []string `json:"assumptions,omitempty"`
	// Title and Message are those of its commit. Footers are what rounds add to a merge's message.
	Title   string   `json:"title,omitempty"`
	Message string   `json:"message,omitempty"`
	Footers []string `json:"footers,omitempty"`
	// Links are those of the repository's template, which Summary may keep.
	Links []string `json:"links,omitempty"`
	// Notes are those of its jobs, and Seconds the time that all jobs had taken when the last delivered.
	Notes   []string `json:"notes,omitempty"`
	Seconds float64  `json:"seconds,omitempty"`
	// Round is the last round's judgement. Head, Gate and Ledger say why a draft is one.
	Round *Judgement `json:"round,omitempty"`
	// Commands is of those that the gate last ran with.
	Commands job.Fingerprint `json:"commands,omitempty"`
	// Adopted is true for work that came with a pull request, not from a job.
	Adopted bool `json:"adopted,omitempty"`
	// Guest is true when the pull request stays someone else's, as its words do.
	Guest bool `json:"guest,omitempty"`
	// Undrafted is true when its pull request was to be a draft, and could not be one.
	Undrafted bool `json:"undrafted,omitempty"`
	// Described is in cards of format 7, and is kept so that they stay whole. State.Description has replaced it.
	Described bool `json:"described,omitempty"`
	// Requested is set once reviewers have been asked to look at it as it is.
	Requested bool `json:"requested,omitempty"`
	// Restacked are the last heads that differ only by merges of the branch below, oldest first.
	Restacked []job.SHA `json:"restacked,omitempty"`
	// Reviewed is the last head in which a review found nothing serious.
	Reviewed job.SHA `json:"reviewed,omitempty"`
	// Exhibits are what its coders have left for reviewers, oldest first.
	Exhibits []job.Exhibit `json:"exhibits,omitempty"`
	// Findings are those of the last review, for the next to look at again.
	Findings []job.Finding `json:"findings,omitempty"`
}

// title is the one that the build gives its pull request.
func (b Build) title() string { return cmp.Or(Title(b.Title), Title(b.Brief.Title)) }

// Unfinished reports whether the build's pull request is opened as a draft.
func (b Build) Unfinished() bool { return b.Gate.Verdict == job.Failed || b.hasOpenRequirements() }

func (b Build) hasOpenRequirements() bool {
	return slices.ContainsFunc(b.Ledger, func(d job.Disposition) bool { return d.State == job.Open })
}

// Latest is the judgement of the last round, or else of the build.
func (b Build) Latest() Judgement {
	if b.Round != nil {
		return *b.Round
	}
	return Judgement{Head: b.Head, Gate: b.Gate, Ledger: b.Ledger}
}

// Judgement is how the work on a branch was last judged.
type Judgement struct {
	Head   job.SHA           `json:"head"`
	Gate   job.Gate          `json:"gate"`
	Ledger []job.Disposition `json:"ledger,omitempty"`
}

// changeBuild replaces the build, if there is one, with a changed copy.
func (s *State) changeBuild(change func(*Build)) {
	if s.Build != nil {
		build := *s.Build
		change(&build)
		s.Build = &build
	}
}
