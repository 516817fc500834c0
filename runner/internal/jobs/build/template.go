package build

import (
	"context"
	"maps"
	"slices"

	"github.com/drover/drover/runner/internal/prompt"
	"github.com/drover/drover/runner/internal/work"
)

// readTemplate reads the pull request template from the base, where no coder can
// have changed it. If the base has none, it is the one that GitHub offers.
func readTemplate(ctx context.Context, j *work.Job) (prompt.Template, error) {
	path := prompt.TemplatePath(slices.Sorted(maps.Keys(j.Base.Blobs)))
	if path == "" {
		return prompt.ReadTemplate(j.Order.Template), nil
	}
	files, err := j.Tree.ReadFiles(ctx, j.Tree.Base(), []string{path})
	return prompt.ReadTemplate(string(files[path])), err
}
