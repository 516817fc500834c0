package board

import "github.com/drover/drover/app/forge"

// MaxLinks is the most links that one card can have.
//
//drover:limit portfolio
const MaxLinks = maxBlockers

// Link is a dependency that the store holds, so it can cross accounts and services.
type Link struct {
	// From waits for On. Either may be the Place of a filing, or of a dispatch to a remote.
	From, On Key
	// Remote is the blocker's repository as remote:owner/name, if it is on
	// another Drover. On has only a number then.
	Remote forge.RepoName
	// Seen is empty until the blocker has been looked at.
	Seen BlockerState
	// Public is true once the blocker's repository has been seen to be.
	Public bool
	// Native is true once GitHub has it as a dependency of its own.
	Native bool
	// Removed is true for one that only GitHub may still have.
	Removed bool
}

// Blocker is the link as a decision takes it, given the blocker's repository if that is stored.
func (l Link) Blocker(repo *Repo) Blocker {
	b := Blocker{Ref: forge.IssueRef{Repo: l.Remote, Number: l.On.Number}, State: l.Seen, Linked: true, Watched: true, Secret: true}
	switch {
	case repo == nil:
		b.Alias = "an issue on another Drover"
		if l.On.IsPlanned() {
			b.Alias = "work planned for another Drover"
		}
		if l.Seen == BlockerUnreadable {
			// It will be back, and nobody need be called.
			b.State = BlockerOpen
			b.Alias += " that is out of reach"
		}
	case l.On.IsPlanned():
		b.Alias = "planned work"
	default:
		b.Key = l.On
		b.Ref.Repo = repo.Name
		b.Secret = !l.Public && l.On.Repo != l.From.Repo
		if l.Seen == "" {
			b.Alias = "another issue"
		}
	}
	if b.State == "" {
		b.State = BlockerOpen
	}
	return b
}
