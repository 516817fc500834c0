package research

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// Refine has a coder read the base, and draft what a thin issue lacks.
func Refine(ctx context.Context, j *work.Job) error {
	co, err := j.ReadOnlyCheckout(ctx)
	if err != nil {
		return err
	}
	talk := co.Converse(ctx, prompt.Task{Repo: j.Repo.Name, Order: j.Order}.Refine())
	defer talk.Close()

	form := work.Form[*job.Draft]{Name: "draft", Again: prompt.Malformed, Read: func(reply []string) (*job.Draft, error) {
		draft, err := prompt.ReadDraft(reply)
		if err != nil {
			return nil, err
		}
		return draft, asError(append(draft.Problems(j.Order.MaxFiles), missingPaths(co, draft.Files, nil)...))
	}}
	j.Result.Draft, err = form.Ask(ctx, talk, "")
	return err
}

// missingPaths is the part of the Ready gate that needs the repository. Those that
// other work adds first count as there.
func missingPaths(co *work.Checkout, files []job.File, added []string) (problems []string) {
	for _, file := range files {
		if file.New || slices.Contains(added, file.Path) {
			continue
		}
		if work.Matches(os.DirFS(co.Tree.Dir()), strings.TrimSuffix(file.Path, "/")) == nil {
			problems = append(problems, fmt.Sprintf("%.200q does not exist. Correct the path, or mark it new.", file.Path))
		}
	}
	return problems
}

// asError is nil for no problems, and otherwise has one on each line.
func asError(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "\n"))
}
