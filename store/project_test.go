package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/project"
	"github.com/drover/drover/app/reconcile"
)

var projectsSubject = due.Subject{Kind: due.KindProjects, ID: 1}

func (d *desk) setPolicy(text string) {
	lease := d.lease(due.Repository(1))
	repo, err := d.LoadRepository(d.Context(), 1)
	d.OK(err)
	repo.Policy.Own = text
	d.OK(d.SavePolicy(d.Context(), lease, repo, reconcile.Watch{}))
	d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
}

func (d *desk) dueItems(choice project.Choice, want ...int) []project.Item {
	d.Helper()
	items, err := d.DueItems(d.Context(), 1, choice, 10)
	d.OK(err)
	var numbers []int
	for _, item := range items {
		numbers = append(numbers, item.Card.Number)
	}
	if !slices.Equal(numbers, want) {
		d.Fatalf("the due items are %v, want %v", numbers, want)
	}
	return items
}

// following puts card 1 in Drover's own Project, and gives the lease of that pass.
func (d *desk) following() due.Lease {
	d.setPolicy("")
	d.OK(d.commit(board.Decision{Card: numbered(1)}))
	lease, found := d.take(projectsSubject)
	if !found || lease.Installation == 1 {
		d.Fatalf("the Project's lease is %+v, want one apart from the cards' installation", lease)
	}
	d.OK(d.SaveProject(d.Context(), lease, project.State{ID: "project", Layout: project.Layout{
		project.RoleLane: {ID: "lane", Options: map[string]string{"Ready": "ready", "Backlog": "backlog"}},
	}}))
	items := d.dueItems(project.Own, 1)
	items[0].ID = "item"
	d.OK(d.SaveItems(d.Context(), lease, items))
	return lease
}

func TestItemIsDueOnlyWhenWhatItShowsChanges(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		lease, card := d.following(), numbered(1)
		card.Title, card.Alerts = "Another title", 1
		d.OK(d.commit(board.Decision{Card: card}))
		d.dueItems(project.Own)

		card.Coder = "claude"
		d.OK(d.commit(board.Decision{Card: card}))
		read := d.dueItems(project.Own, 1)
		card.Lane = board.Done
		d.OK(d.commit(board.Decision{Card: card}))
		d.OK(d.SaveItems(d.Context(), lease, read))
		d.OK(d.SaveItems(d.Context(), lease, d.dueItems(project.Own, 1)))
		d.dueItems(project.Own)
		next, err := d.NextItemDue(d.Context(), 1, project.Own)
		if d.OK(err); next.Sub(d.now()) != 7*24*time.Hour {
			d.Errorf("the done item is next due in %s", next.Sub(d.now()))
		}

		d.setPolicy("project: 7\nbroken")
		d.dueItems(7)
		d.setPolicy("project: 7\n")
		if moved := d.dueItems(7, 1); moved[0].ID != "" {
			d.Errorf("the item keeps the id %q of another Project", moved[0].ID)
		}
		d.setPolicy("project: false\n")
		d.dueItems(7)
	})
}

func TestDragIsOneRequestAndHoldsItsItem(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.following()
		drag := func(installation forge.InstallationID, option string, ago time.Duration) due.Hint {
			return due.Hint{About: due.AboutItem, Installation: installation, Edit: due.ItemEdit{Item: "item", Field: "lane", Option: option, By: "ann", At: d.now().Add(-ago)}}
		}
		d.OK(d.Accept(d.Context(), drag(1, "backlog", time.Second), drag(1, "backlog", time.Second), drag(1, "ready", time.Minute), drag(2, "ready", 0), drag(1, "", 0)))
		stored, err := d.LoadCard(d.Context(), numbered(1).Key)
		if d.OK(err); len(stored.Requests) != 1 || stored.Requests[0].Verb != board.VerbBacklog || stored.Requests[0].By != "ann" {
			d.Fatalf("the requests are %+v, want the last drag that is this installation's and says where to", stored.Requests)
		}
		d.dueItems(project.Own)
		d.OK(d.commit(board.Decision{Card: numbered(1), Handled: []board.RequestKey{stored.Requests[0].Key}}))
		d.dueItems(project.Own, 1)
	})
}

func TestPolicyCheckIsDueOncePerHead(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for _, step := range []struct {
			hint due.Hint
			due  bool
		}{
			{due.Hint{Commit: "a"}, true}, {due.Hint{Commit: "a"}, false}, {due.Hint{}, false},
			{due.Hint{Commit: "b"}, true}, {due.Hint{Polled: true}, true}, {due.Hint{Commit: "c", Closed: true}, false},
		} {
			step.hint.About, step.hint.Installation, step.hint.Repo, step.hint.Number = due.AboutPull, 1, 1, 5
			d.OK(d.Accept(d.Context(), step.hint))
			lease, found := d.take(due.PolicyCheck(1, 5))
			if found != step.due {
				d.Fatalf("after %+v, due is %v", step.hint, found)
			} else if found {
				d.OK(d.ReleaseDue(d.Context(), lease, time.Time{}, 0))
			}
		}
	})
}
