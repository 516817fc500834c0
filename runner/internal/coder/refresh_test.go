package coder

import (
	"slices"
	"testing"

	"github.com/drover/drover/runner/internal/limit"
	"github.com/drover/drover/runner/internal/sandbox"
)

func TestAJobsLimitsCannotKillARefresh(t *testing.T) {
	c, home := atHome(t, Spec{Preset: "codex"}, map[string]string{".codex/auth.json": "{}"})
	job := sandbox.View{Limits: limit.NewWatcher(limit.Limits{}, home)}
	view := c.refreshView(Options{View: job})
	if view.Limits != nil || !slices.Contains(view.Write, home+"/.codex") {
		t.Errorf("the view is %+v", view)
	}
}
