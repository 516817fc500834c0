package runner

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// refine has a coder read the base, and draft what a thin issue lacks.
func (a *attempt) refine(ctx context.Context) error {
	b, err := a.readingRoom(ctx)
	if err != nil {
		return err
	}
	talk := b.converse(ctx, prompt.Task{Repo: a.Repo.Name, Order: a.Order}.Refine())
	defer talk.close()

	a.result.Draft, err = form[*job.Draft]{name: "draft", again: prompt.Malformed, read: func(reply []string) (*job.Draft, error) {
		draft, err := prompt.ReadDraft(reply)
		if err != nil {
			return nil, err
		}
		return draft, asError(append(draft.Problems(a.Order.MaxFiles), b.missingPaths(draft.Files, nil)...))
	}}.ask(ctx, talk, "")
	return err
}

// missingPaths is the part of the Ready gate that needs the repository. Those that
// other work adds first count as there.
func (b *bench) missingPaths(files []job.File, added []string) (problems []string) {
	for _, file := range files {
		if file.New || slices.Contains(added, file.Path) {
			continue
		}
		if found, _ := fs.Glob(os.DirFS(b.tree.Dir()), literal.Replace(strings.TrimSuffix(file.Path, "/"))); found == nil {
			problems = append(problems, fmt.Sprintf("%.200q does not exist. Correct the path, or mark it new.", file.Path))
		}
	}
	return problems
}

// literal leaves only * special, since brackets are common in the names of routes.
var literal = strings.NewReplacer(`[`, `\[`, `?`, `\?`, `\`, `\\`)
