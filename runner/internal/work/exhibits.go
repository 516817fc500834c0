package work

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/runner/internal/process"
)

// takeExhibits puts what the coder has left for reviewers in the result, and notes what is left out.
// If it has left nothing, those of the candidate that it built on stay.
func (co *Checkout) takeExhibits() {
	names, err := co.Tree.ExhibitNames()
	if err != nil {
		co.Note(fmt.Sprintf("The coder's evidence is left out, because `%s` is no folder that can be read.", job.ExhibitFolder))
	}
	if len(names) == 0 {
		return
	}
	if len(names) > job.MaxExhibits {
		co.Note(fmt.Sprintf("Only the first %d files of the coder's evidence are taken.", job.MaxExhibits))
		names = names[:job.MaxExhibits]
	}
	co.Result.Exhibits = nil
	for _, name := range names {
		exhibit, err := co.readExhibit(name)
		if err != nil {
			co.noteLeftOut(name, err)
			continue
		}
		co.Result.Exhibits = append(co.Result.Exhibits, exhibit)
	}
}

// readExhibit masks the secrets in a log, and keeps its end. An image cannot be masked.
func (co *Checkout) readExhibit(name string) (job.Exhibit, error) {
	content, err := co.Tree.ReadExhibit(name)
	if err != nil {
		return job.Exhibit{}, err
	}
	secrets := co.Host.Secrets
	if raw := string(content); job.IsText(content) {
		// Colours go first, since one could stand in the middle of a secret.
		text := secrets.Redact(markdown.Printable(raw))
		content = []byte(process.Last(co.relative(text), job.MaxExhibitLog))
	} else if secrets.Redact(raw) != raw {
		return job.Exhibit{}, errors.New("it contains a secret that the runner knows")
	}
	return job.NewExhibit(markdown.Cut(secrets.Redact(strings.ToValidUTF8(name, "")), job.MaxExhibitName), content)
}

// SendExhibits hands their content to the service, if the work has been delivered.
// The result does without any that does not arrive.
func (j *Job) SendExhibits(ctx context.Context) {
	taken := j.Result.Exhibits
	j.Result.Exhibits = nil
	if j.Result.Failure != nil || !j.Order.Kind.Pushes() {
		return
	}
	for _, exhibit := range taken {
		if exhibit.Content == nil {
			j.noteLeftOut(exhibit.Name, errors.New("the runner was restarted"))
			continue
		}
		if err := j.Host.Service.Exhibit(ctx, j.Attempt, exhibit.Content); err != nil {
			j.noteLeftOut(exhibit.Name, fmt.Errorf("the service did not take it: %w", err))
			continue
		}
		j.Result.Exhibits = append(j.Result.Exhibits, exhibit)
	}
}

func (j *Job) noteLeftOut(name string, why error) {
	j.Note(fmt.Sprintf("The coder's evidence %s is left out, because %v.", markdown.Code(name), why))
}
