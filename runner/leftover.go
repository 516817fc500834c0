package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
)

// saveLeftovers saves and names what a coder made besides its work, before the worktree goes.
func (a *attempt) saveLeftovers(ctx context.Context) error {
	if err := a.saveSideWork(ctx); err != nil {
		return err
	}
	paths, err := a.tree.LeftOut(ctx)
	if err != nil || paths == nil {
		return err
	}
	dir, err := a.tree.SetAside(paths)
	if err != nil {
		return err
	}
	a.note(fmt.Sprintf("Left out of the commit, as ignored or scratch files: %s. The runner `%s` keeps them for %d days, in `%s` of its folder.",
		codeList(paths), a.runner.config.Name, workspace.LeftOutDays, dir))
	return nil
}

func (a *attempt) saveSideWork(ctx context.Context) error {
	side, err := a.tree.SideWork(ctx)
	if err != nil || side == nil {
		return err
	}
	var branch string
	err = a.persist(ctx, func() (err error) {
		branch, err = a.tree.StrandSideWork(ctx, a.remote(), side)
		return err
	})
	if err != nil {
		return err
	}
	note := fmt.Sprintf("The coder left commits on %s that are no part of its work. They are saved on the branch `%s`.", codeList(side.Names()), branch)
	a.note(note)
	// An attempt that is stopped reports no notes. The card shows equal notes once.
	rescue := job.Rescue{Branch: branch, Note: a.runner.secrets.Redact(note)}
	if err := a.runner.service.Rescue(ctx, a.Attempt, rescue); err != nil {
		a.log.Warn("the card was not told of the rescue", "branch", branch, "error", err)
	}
	return nil
}

// codeList names the first few.
func codeList(names []string) string {
	const most = 8
	var spans []string
	for _, name := range names[:min(len(names), most)] {
		spans = append(spans, fmt.Sprintf("`%.80s`", strings.ReplaceAll(name, "`", "'")))
	}
	if len(names) > most {
		spans = append(spans, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(spans, ", ")
}
