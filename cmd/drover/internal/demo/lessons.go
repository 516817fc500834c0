package demo

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/cmd/internal/service"
	"github.com/drover/drover/infra/drover"
	"github.com/drover/drover/infra/sim/coder"
)

// lessonsScript learns from the two cards on which the maintainer had to ask for a test.
var lessonsScript = coder.Script{{Match: "## Lessons to draft", Steps: []coder.Step{{
	Teach: []coder.Lesson{{Text: "Give each new script a test of the same name in `tests/`, which `sh test.sh` runs.", ShownBy: "a test"}},
	Cost:  0.05,
}}}}

// playLessons has the maintainer ask for lessons from the story so far, and merge them.
func (w *world) playLessons(ctx context.Context) error {
	t := &thread{repo: w.repos[0]}
	w.print("\nLast, the retro: a coder reads what was sent back in %s, and drafts lines for its AGENTS.md.\n", t.repo)
	w.tell(t, maintainer, "runs: drover retro %s --propose", t.repo)
	api := drover.Client{URL: service.LocalURL(w.listener), Token: w.apiToken}
	var chore commands.ChoreCard
	err := until(ctx, func() (done bool, err error) {
		chore, err = drover.Call(ctx, api, catalog.ProposeLessons, commands.ChoreRequest{Repo: forge.RepoName(t.repo)})
		return chore.State != commands.ChorePending, err
	})
	if err != nil {
		return fmt.Errorf("propose lessons: %w", err)
	}
	if chore.State == commands.ChoreNeedless { // A real coder may have needed no round.
		w.tell(t, "Drover", "%s", chore)
		return nil
	}
	card, err := chore.Card.Parse()
	if err != nil {
		return err
	}
	t.number = card.Number
	return until(ctx, func() (bool, error) {
		if err := w.followLessons(ctx, t); err != nil || t.card.Lane != board.Done {
			return false, err
		}
		return w.store.Idle(ctx)
	})
}

func (w *world) followLessons(ctx context.Context, t *thread) error {
	if found, err := w.look(ctx, t); !found {
		return err
	}
	if blocked := t.card.Blocked; blocked != nil && blocked.Class.NeedsPerson() {
		return w.giveUp(t, blocked.Output)
	}
	if t.card.PR == nil || t.merged {
		return nil
	}
	for _, seen := range t.card.Checkup {
		if seen.State == job.Mended {
			w.tell(t, "Drover", "proposes: %s", seen.Text)
		}
	}
	person := w.hub.As(maintainer)
	pull, err := person.Pull(t.repo, *t.card.PR)
	if err != nil {
		return err
	}
	if err := lint(w, t, pull.GetHead().GetSHA()); err != nil {
		return err
	}
	if err := person.Approve(t.repo, pull.GetNumber()); err != nil {
		return err
	}
	return w.merge(person, t)
}
