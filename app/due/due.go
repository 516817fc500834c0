// Package due is Drover's background work: subjects that need a look, the hints
// that make them due, and the worker that gives each one pass at a time.
package due

import (
	"errors"
	"fmt"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// Kind says what a subject is.
type Kind string

// The kinds of subject.
const (
	// KindApp is the list of the App's installations.
	KindApp          Kind = "app"
	KindInstallation Kind = "installation"
	KindRepository   Kind = "repository"
	// KindPulls is the open pull requests of an installation's cards, and KindPush
	// those of one repository after a push to their base.
	KindPulls Kind = "pulls"
	KindPush  Kind = "push"
	// KindLabels is the labels that a repository should offer.
	KindLabels Kind = "labels"
	// KindQueue is the open jobs of one repository.
	KindQueue Kind = "queue"
	KindCard  Kind = "card"
	// KindThread is the one-off jobs on an issue or a pull request.
	KindThread Kind = "thread"
	// KindLinks is the links from one card, and KindFiling an issue that is to be created.
	KindLinks  Kind = "links"
	KindFiling Kind = "filing"
	// KindRoutines is the routines of one repository, and KindBases the checks on its bases.
	KindRoutines Kind = "routines"
	KindBases    Kind = "bases"
	// KindRemote is another Drover.
	KindRemote Kind = "remote"
	// KindProjects is the GitHub Projects that show an installation's cards.
	KindProjects Kind = "projects"
	// KindPolicyCheck is a pull request that may change the policy.
	KindPolicyCheck Kind = "policy-check"
	// KindDestination is a place to which notifications go.
	KindDestination Kind = "destination"
	// KindRetention is all that the store may forget.
	KindRetention Kind = "retention"
)

// Subject is a thing that passes are made over.
type Subject struct {
	Kind Kind
	// ID is that of the installation or the repository.
	ID int64
	// Number is that of a card's issue, or of a pull request.
	Number int
}

// App is the subject from which all the others are found.
func App() Subject { return Subject{Kind: KindApp} }

// Installation is the subject for an installation and its list of repositories.
func Installation(id forge.InstallationID) Subject {
	return Subject{Kind: KindInstallation, ID: int64(id)}
}

// Repository is the subject for a repository's policy and recent changes.
func Repository(id forge.RepoID) Subject { return Subject{Kind: KindRepository, ID: int64(id)} }

// Push is the subject for a look at a repository's pull requests, after this many others since the push.
func Push(id forge.RepoID, earlierLooks int) Subject {
	return Subject{Kind: KindPush, ID: int64(id), Number: earlierLooks}
}

// Labels is the subject for a repository's labels.
func Labels(id forge.RepoID) Subject { return Subject{Kind: KindLabels, ID: int64(id)} }

// Routines is the subject for a repository's routines.
func Routines(id forge.RepoID) Subject { return Subject{Kind: KindRoutines, ID: int64(id)} }

// Bases is the subject for the checks on a repository's bases.
func Bases(id forge.RepoID) Subject { return Subject{Kind: KindBases, ID: int64(id)} }

// Queue is the subject for a repository's open jobs.
func Queue(id forge.RepoID) Subject { return Subject{Kind: KindQueue, ID: int64(id)} }

// Card is the subject for a card, or for an issue that may become one.
func Card(key board.Key) Subject {
	return Subject{Kind: KindCard, ID: int64(key.Repo), Number: key.Number}
}

// Thread is the subject for the one-off jobs on an issue or a pull request.
func Thread(key board.Key) Subject {
	return Subject{Kind: KindThread, ID: int64(key.Repo), Number: key.Number}
}

// PolicyCheck is the subject for the check of the policy that a pull request proposes.
func PolicyCheck(repo forge.RepoID, pull int) Subject {
	return Subject{Kind: KindPolicyCheck, ID: int64(repo), Number: pull}
}

// Links is the subject for the links from a card, which may be a planned one.
func Links(from board.Key) Subject {
	return Subject{Kind: KindLinks, ID: int64(from.Repo), Number: from.Number}
}

// Filing is the subject for the filing that has this place.
func Filing(place board.Key) Subject {
	return Subject{Kind: KindFiling, ID: int64(place.Repo), Number: place.Number}
}

// Repo is the repository of a subject that has one.
func (s Subject) Repo() forge.RepoID { return forge.RepoID(s.ID) }

// Key is the card of a subject that has one.
func (s Subject) Key() board.Key { return board.Key{Repo: s.Repo(), Number: s.Number} }

func (s Subject) String() string {
	if s.Number != 0 {
		return fmt.Sprintf("%s %d#%d", s.Kind, s.ID, s.Number)
	}
	return fmt.Sprintf("%s %d", s.Kind, s.ID)
}

// Lease is the sole right to make a pass over a subject.
type Lease struct {
	Subject
	// Installation is the one whose calls to GitHub the pass will make, if any.
	Installation forge.InstallationID
	Token        string
	// Failures counts the passes in a row that have failed before this one.
	Failures int
	// RepoName is that of a card's repository, for logs.
	RepoName forge.RepoName
}

// ErrLeaseLost is the answer to a pass that another has taken over.
var ErrLeaseLost = errors.New("the pass has lost its lease")

// Postponed is an error that names the time to try again, as a rate limit does.
type Postponed struct {
	Until time.Time
	Cause error
}

func (p *Postponed) Error() string {
	return fmt.Sprintf("postponed until %s: %v", p.Until.UTC().Format(time.TimeOnly), p.Cause)
}

func (p *Postponed) Unwrap() error { return p.Cause }
