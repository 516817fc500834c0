package console

import (
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/steer"
)

var remedyMarks = map[job.Remedy]mark{job.Sound: {"In order", good}, job.Mended: {"Added", good}, job.Undecided: {"Yours to decide", warning}}

// chore is the button that starts one.
func (c *Console) chore(op catalog.Operation[steer.Chore, steer.ChoreCard]) func(visit) (string, error) {
	return func(v visit) (string, error) {
		if !v.May(v.repo()) {
			return "", errReadOnly
		}
		started, err := op.Run(c.Cases, v.Context(), v.Writer(), steer.Chore{Repo: v.repo()})
		return started.String(), err
	}
}
