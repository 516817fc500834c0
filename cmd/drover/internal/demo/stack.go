package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/infra/sim/coder"
)

// stackIssues each need the code of the one before.
var stackIssues = []issue{
	{title: "Keep a guest list", body: body("Nobody knows who is coming.\n", "guests.sh shall print each guest.", "guests.sh (new)")},
	{title: "Count the guests", body: body("The kitchen needs a number.\n", "count.sh shall print how many guests there are.", "count.sh (new)")},
	{title: "Lay the table", body: body("There are never enough plates.\n", "table.sh shall print one plate for each guest.", "table.sh (new)")},
}

var stackScript = coder.Script{
	{Match: "who is coming", Steps: []coder.Step{write("guests.sh", "echo Ada\necho Bob\n"), finish("Added guests.sh.")}},
	{Match: "kitchen needs a number", Steps: []coder.Step{write("count.sh", "sh guests.sh | wc -l\n"), {Run: "sh count.sh"}, finish("Added count.sh, which reads the guest list.")}},
	{Match: "never enough plates", Steps: []coder.Step{write("table.sh", "echo $(sh count.sh) plates\n"), {Run: "sh table.sh"}, finish("Added table.sh, which uses the count.")}},
}

// playStack has a chain of issues built before any is merged. The maintainer then squashes them from the bottom.
func (w *world) playStack(ctx context.Context, issues []issue) ([]*thread, error) {
	if issues == nil {
		return nil, nil
	}
	person := w.hub.As(maintainer)
	repo := w.repos[len(w.repos)-1]
	w.print("\nNow a stack: %s says `ready.after: review`, so each issue is built on the branch of the one before.\n", repo)
	var threads []*thread
	dependency := ""
	for _, issue := range issues {
		number, err := person.OpenIssue(repo, issue.title, dependency+issue.body, "ready")
		if err != nil {
			return nil, fmt.Errorf("file %q: %w", issue.title, err)
		}
		t := &thread{issue: issue, repo: repo, number: number}
		w.tell(t, maintainer, "%s", strings.TrimSpace(fmt.Sprintf("files %q. %s", issue.title, dependency)))
		threads = append(threads, t)
		dependency = fmt.Sprintf("Depends on #%d\n\n", number)
	}
	top := threads[len(threads)-1]
	err := until(ctx, func() (bool, error) {
		for _, t := range threads {
			if err := w.followStacked(ctx, t, top.card.PR != nil); err != nil {
				return false, err
			}
		}
		if top.card.Lane != board.Done {
			return false, nil
		}
		return w.store.Idle(ctx)
	})
	return threads, err
}

// followStacked merges a card once the whole stack is built, and Drover says that it is a person's turn.
func (w *world) followStacked(ctx context.Context, t *thread, isBuilt bool) error {
	if found, err := w.look(ctx, t); !found {
		return err
	}
	person := w.hub.As(maintainer)
	switch blocked := t.card.Blocked; {
	case t.card.Row.Summary().HasQuestion():
		return w.answerQuestion(t)
	case blocked != nil && blocked.Class.NeedsPerson():
		return w.giveUp(t, blocked.Output)
	case !t.card.NeedsPerson || t.card.PR == nil || t.merged:
		return nil
	}
	pull, err := person.Pull(t.repo, *t.card.PR)
	if err != nil || !isBuilt && !pull.GetDraft() {
		return err
	}
	w.tell(t, "GitHub", "shows pull request #%d into %s; files changed: %d", pull.GetNumber(), pull.GetBase().GetRef(), pull.GetChangedFiles())
	return w.merge(person, t)
}
