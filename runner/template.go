package runner

import (
	"context"
	"maps"
	"slices"

	"github.com/drover/drover/runner/internal/prompt"
)

// readTemplate reads the pull request template from the base, where no coder can
// have changed it. If the base has none, it is the one that GitHub offers.
func (a *attempt) readTemplate(ctx context.Context) (prompt.Template, error) {
	path := prompt.TemplatePath(slices.Sorted(maps.Keys(a.base.blobs)))
	if path == "" {
		return prompt.ReadTemplate(a.Order.Template), nil
	}
	files, err := a.tree.ReadFiles(ctx, a.tree.Base(), []string{path})
	return prompt.ReadTemplate(string(files[path])), err
}
