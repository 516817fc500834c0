package console

import (
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/query"
)

var remedyMarks = map[job.Remedy]mark{
	job.Sound:     {"In order", good},
	job.Mended:    {"Added", good},
	job.Undecided: {"Yours to decide", warning},
	job.Omitted:   {"Left out", plain},
}

// chore is the button that starts one.
func (c *Console) chore(op catalog.Operation[commands.ChoreRequest, commands.ChoreCard]) func(visit) (string, error) {
	return func(v visit) (string, error) {
		if !v.May(v.repo()) {
			return "", errReadOnly
		}
		started, err := op.Run(c.Cases, v.Context(), v.Writer(), commands.ChoreRequest{Repo: v.repo()})
		return started.String(), err
	}
}

// listedChore is the latest chore of a kind.
type listedChore struct {
	board.FiledChore
	// URL is its card's, or its issue's while it has none. It is empty without an issue.
	URL string
}

// Listed gives nil for a chore that is nil.
func (p repoPage) Listed(chore *board.FiledChore) *listedChore {
	if chore == nil {
		return nil
	}
	listed := &listedChore{FiledChore: *chore}
	if chore.Lane != "" {
		listed.URL = numberedCardPath(p.Name, chore.Number)
	} else if chore.Number != 0 {
		listed.URL = query.IssueURL(p.Repo, chore.Number)
	}
	return listed
}
