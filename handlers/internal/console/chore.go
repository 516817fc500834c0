package console

import (
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/job"
)

var remedyMarks = map[job.Remedy]mark{job.Sound: {"In order", good}, job.Mended: {"Added", good}, job.Undecided: {"Yours to decide", warning}}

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
