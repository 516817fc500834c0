package due

import (
	"context"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

// Hint says that something may have changed on GitHub. It is never believed,
// only followed by a read, so it may be doubled, late or wrong.
type Hint struct {
	About        Topic                `json:"about"`
	Installation forge.InstallationID `json:"installation"`
	Repo         forge.RepoID         `json:"repo,omitempty"`
	// Number is that of an issue or a pull request.
	Number int `json:"number,omitempty"`
	// Labels and Author spare a read of what is no card. Only a pull request has an Author.
	Labels forge.Labels `json:"labels,omitempty"`
	Author forge.Login  `json:"author,omitempty"`
	// Commanded is true when a comment may be a command.
	Commanded bool `json:"commanded,omitempty"`
	// OneOff is true when one on the issue or the pull request may ask for a one-off job.
	OneOff bool `json:"one_off,omitempty"`
	// Branch is a ref's name, or the head of a pull request.
	Branch string  `json:"branch,omitempty"`
	Commit job.SHA `json:"commit,omitempty"`
	// SamePolicy is true for a push to the default branch that has left the policy file alone.
	SamePolicy bool `json:"same_policy,omitempty"`
	// Closed is true for a pull request that is, and Polled when a list showed that
	// it has changed, but not how.
	Closed bool     `json:"closed,omitempty"`
	Polled bool     `json:"polled,omitempty"`
	Edit   ItemEdit `json:"edit,omitzero"`
}

// ItemEdit is what someone did to an item of a Project. Who that was cannot be
// read from GitHub again, so this part of a hint is believed.
type ItemEdit struct {
	Item forge.NodeID `json:"item"`
	// Field is empty when the whole item was archived, restored or deleted.
	Field forge.NodeID `json:"field,omitempty"`
	// Option is the id of a single select's new value.
	Option string      `json:"option,omitempty"`
	By     forge.Login `json:"by,omitempty"`
	At     time.Time   `json:"at,omitzero"`
}

// Topic says what a hint is about.
type Topic string

// The topics of hints.
const (
	AboutInstallation Topic = "installation"
	// AboutRepository is a change of its default branch, where the policy is.
	AboutRepository Topic = "repository"
	AboutIssue      Topic = "issue"
	AboutPull       Topic = "pull"
	AboutRef        Topic = "ref"
	AboutCommit     Topic = "commit"
	AboutItem       Topic = "item"
)

// Sink keeps hints. They are durable when Accept returns nil.
type Sink interface {
	Accept(ctx context.Context, hints ...Hint) error
}
