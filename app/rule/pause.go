package rule

import (
	"fmt"

	"github.com/drover/drover/app/forge"
)

// Pause says who holds a repository's work back, and how.
type Pause struct {
	// By is empty for a pause that is older than the record of who made it.
	By forge.Login
	// OfService is true when it holds every repository.
	OfService bool
}

// Who names whoever has paused.
func (p Pause) Who() string {
	if p.By == "" {
		return "someone"
	}
	return p.By.Spoken()
}

// NextAction is that of work which the pause holds. It gives the command that lifts this kind of pause.
func (p Pause) NextAction(repo forge.RepoName) string {
	if p.OfService {
		return fmt.Sprintf("Waiting for the operator to resume the service, which %s has paused, in the console or with `drover resume`.", p.Who())
	}
	return fmt.Sprintf("Waiting for a maintainer to resume the repository, which %s has paused, in the console or with `drover resume %s`.", p.Who(), repo)
}
