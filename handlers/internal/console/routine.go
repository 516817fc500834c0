package console

import "github.com/drover/drover/app/commands"

// runRoutine is the button Run now.
func (c *Console) runRoutine(v visit) (string, error) {
	if !v.May(v.repo()) {
		return "", errReadOnly
	}
	request := commands.RoutineRequest{Repo: v.repo(), Name: v.PostFormValue("name"), Keyed: commands.Keyed{Key: v.submission.Key}}
	run, err := c.Cases.RunRoutine(v.Context(), v.Writer(), request)
	return run.String(), err
}
