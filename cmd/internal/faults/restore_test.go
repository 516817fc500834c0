package faults

import (
	"context"
	"maps"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/store"
)

// backUpAndRestore takes a backup during the storm, and later puts it in the store's place.
func (w *world) backUpAndRestore() {
	w.after(w.upTo(storm/2), func() {
		restore := w.backUp()
		w.after(w.upTo(storm/2-time.Second), restore)
	})
}

func (w *world) backUp() (restore func()) {
	w.log("the operator takes a backup")
	backup := w.path + ".backup"
	w.must(store.Backup(context.Background(), w.path, backup))
	rollBack := w.oracle.backUp()
	return func() {
		w.restore(backup)
		rollBack()
	}
}

// restore tells the service nothing. It is down for longer than a write takes to show.
func (w *world) restore(backup string) {
	w.log("the operator restores the backup")
	restored, err := store.New(backup, now)
	if w.must(err); err != nil {
		return
	}
	w.store = restored
	w.dueChanged = restored.DueChanged()
	w.jobsOffered = restored.JobsOffered()
	w.restores++
	w.downUntil = now().Add(maxLanding + maxLag)
	clear(w.newest)
	for _, r := range w.replicas {
		r.crash()
	}
}

// backUp returns what takes back the part of the oracle's account that only the store has.
func (o *oracle) backUp() (rollBack func()) {
	takenAt := now()
	dailyRuns, excused, unheard := maps.Clone(o.dailyRuns), maps.Clone(o.excused), maps.Clone(o.unheard)
	saved := map[int]account{}
	for number, a := range o.accounts {
		copied := *a
		copied.rounds = maps.Clone(a.rounds)
		saved[number] = copied
	}
	oneOffs := map[job.ID]job.Attempt{}
	for id, known := range o.jobs {
		oneOffs[id] = known.live
	}
	return func() {
		o.tally["restores"]++
		for id, known := range o.jobs {
			known.live = oneOffs[id]
		}
		o.dailyRuns, o.excused, o.unheard = dailyRuns, excused, unheard
		for number, a := range o.accounts {
			was := saved[number]
			a.live, a.open, a.said = was.live, was.open, was.said
			a.runs, a.cost, a.rounds = was.runs, was.cost, map[string]int{}
			a.questions = was.questions
			maps.Copy(a.rounds, was.rounds)
			a.renewals += a.renewed - was.renewed
			a.mayReplace = a.mayReplace || was.mayReplace
			for _, said := range a.words {
				said.lost = !said.storedAt.Before(takenAt)
			}
		}
	}
}
