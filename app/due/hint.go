package due

import (
	"context"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

// Hint says that something may have changed on GitHub. It is never believed,
// only followed by a read, so it may be doubled, late or wrong.
type Hint struct {
	About        Topic                `json:"about"`
	Installation board.InstallationID `json:"installation"`
	Repo         board.RepoID         `json:"repo,omitempty"`
	// Number is that of an issue or a pull request.
	Number int `json:"number,omitempty"`
	// Labels are an issue's, and spare a read of one that is no card.
	Labels board.Labels `json:"labels,omitempty"`
	// Commanded is true when a comment on the issue may be a command.
	Commanded bool `json:"commanded,omitempty"`
	// Branch is a ref's name, or the head of a pull request.
	Branch string  `json:"branch,omitempty"`
	Commit job.SHA `json:"commit,omitempty"`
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
)

// Sink keeps hints. They are durable when Accept returns nil.
type Sink interface {
	Accept(ctx context.Context, hints ...Hint) error
}
