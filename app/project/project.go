// Package project shows the cards in GitHub Projects. It follows them: a card's
// commit marks its item, and a pass of the Project's own writes the difference,
// so no card ever waits for the Projects API.
package project

import (
	"context"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Title is that of the Project and of the view that Drover creates.
const Title = "Drover"

// Granted reports whether an installation lets Drover write to its Projects.
func Granted(in board.Installation) bool {
	level := in.Permissions["organization_projects"]
	return level != "" && level != board.ReadAccess
}

// Unreachable is what a personal account is told.
const Unreachable = "GitHub lets no App reach a personal account's Projects, so the cards are shown in none. Everything else works."

// Choice is the Project that a policy asks for: its number, or Own.
type Choice int

// Own is the Project that Drover creates.
const Own Choice = 0

// Project is a Project as GitHub has it.
type Project struct {
	ID     forge.NodeID
	Number int
	URL    string
	Closed bool
	Fields []Field
	// Boards gives the number of a board view by the field that is its columns.
	Boards map[forge.NodeID]int
}

// BoardURL leads to the view of the lanes, if there is one.
func (p Project) BoardURL(layout Layout) (url string, found bool) {
	view, found := p.Boards[layout[RoleLane].ID]
	if !found {
		return p.URL, false
	}
	return fmt.Sprintf("%s/views/%d", p.URL, view), true
}

// State is what Drover remembers of one choice of an installation's. It is
// stored as JSON.
type State struct {
	Choice Choice       `json:"choice"`
	ID     forge.NodeID `json:"id,omitempty"`
	Number int          `json:"number,omitempty"`
	URL    string       `json:"url,omitempty"`
	Layout Layout       `json:"layout,omitempty"`
	// Viewed is the lane field that has had a board view. One that a person
	// deletes is not made again.
	Viewed forge.NodeID `json:"viewed,omitempty"`

	// ProjectSentAt and ViewSentAt are the intents to create what GitHub would
	// gladly create twice.
	ProjectSentAt time.Time `json:"project_sent_at,omitzero"`
	ViewSentAt    time.Time `json:"view_sent_at,omitzero"`

	// ReadAgainAt is when the Project is next read. Until then Layout or WriteError holds.
	ReadAgainAt time.Time `json:"read_again_at,omitzero"`
	AuditedAt   time.Time `json:"audited_at,omitzero"`
	// WriteError says why the Project cannot be used, and Strikes how often in a row.
	WriteError string `json:"trouble,omitempty"`
	Strikes    int    `json:"strikes,omitempty"`
	// Told is true once a personal account has been told Unreachable.
	Told bool `json:"told,omitempty"`
}

// Finder is GitHub as Find needs it. Each method gives nil for no Project.
type Finder interface {
	ReadProject(ctx context.Context, in board.Installation, number int) (*Project, error)
	// OwnProject finds the oldest that the App has created, whatever its title now.
	OwnProject(ctx context.Context, in board.Installation) (*Project, error)
}

// Find reads the chosen Project, or gives nil if there is none.
func (s State) Find(ctx context.Context, github Finder, in board.Installation) (*Project, error) {
	if s.Choice != Own {
		return github.ReadProject(ctx, in, int(s.Choice))
	}
	if s.Number != 0 {
		if found, err := github.ReadProject(ctx, in, s.Number); err != nil || found != nil {
			return found, err
		}
	}
	return github.OwnProject(ctx, in)
}
