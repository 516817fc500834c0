package board

import "github.com/drover/drover/app/forge"

// Origin says where a dependency is written down.
type Origin string

// The origins of dependencies.
const (
	FromText   Origin = "text"
	FromGitHub Origin = "github"
	// FromLink is one that was made through the API, and that the store holds.
	FromLink Origin = "link"
)

// BlockerSnapshot is how one of a card's blockers stood on GitHub at the last look.
type BlockerSnapshot struct {
	// Repo is zero for one that Drover cannot read, and Name empty for one that
	// GitHub does not even name.
	Key
	Name   forge.RepoName `json:"name,omitempty"`
	Origin Origin         `json:"origin"`
	State  BlockerState   `json:"state"`
}

func (b Blocker) snapshot() BlockerSnapshot {
	snapshot := BlockerSnapshot{Key: Key{Repo: b.Key.Repo, Number: b.Ref.Number}, Name: b.Ref.Repo, Origin: FromText, State: b.State}
	if b.Native {
		snapshot.Origin = FromGitHub
	}
	return snapshot
}
