package work

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/workspace"
)

// saveLeftovers saves and names what a coder made besides its work, before the worktree goes.
func (j *Job) saveLeftovers(ctx context.Context) error {
	if err := j.saveSideWork(ctx); err != nil {
		return err
	}
	paths, err := j.Tree.LeftOut(ctx)
	if err != nil || paths == nil {
		return err
	}
	dir, err := j.Tree.SetAside(paths)
	if err != nil {
		return err
	}
	j.Note(fmt.Sprintf("Left out of the commit, as ignored or scratch files: %s. The runner `%s` keeps them for %d days, in `%s` of its folder.",
		codeList(paths), j.Host.Name, workspace.LeftOutDays, dir))
	return nil
}

func (j *Job) saveSideWork(ctx context.Context) error {
	side, err := j.Tree.SideWork(ctx)
	if err != nil || side == nil {
		return err
	}
	var branch string
	err = j.persist(ctx, func() (err error) {
		branch, err = j.Tree.StrandSideWork(ctx, j.remote(), side)
		return err
	})
	if err != nil {
		return err
	}
	note := fmt.Sprintf("The coder left commits on %s that are no part of its work. They are saved on %s.", codeList(side.Names()), job.Place(branch))
	j.Note(note)
	// An attempt that is stopped reports no notes. The card shows equal notes once.
	rescue := job.Rescue{Branch: branch, Note: j.Host.Secrets.Redact(note)}
	if err := j.Host.Service.Rescue(ctx, j.Attempt, rescue); err != nil {
		j.Log.Warn("the card was not told of the rescue", "branch", branch, "error", err)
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
