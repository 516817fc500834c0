package faults

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

// github is the repository with what GitHub does by itself: it sends webhooks,
// lists changes, lags, runs CI and works a merge queue.
type github struct {
	*boardtest.GitHub
	w *world
	// versions are its states, oldest first, as far back as a read can lag.
	versions []version
	// updates are what a list of changes tells.
	updates      []update
	limitedUntil time.Time
	// quickAt is when the quick check started on each commit.
	quickAt map[job.SHA]time.Time
	stacked stacking
}

type version struct {
	since time.Time
	*boardtest.GitHub
}

type update struct {
	at   time.Time
	hint due.Hint
}

func newGitHub(w *world) *github {
	g := &github{GitHub: boardtest.New(func() time.Time { return now().Add(w.skew) }), w: w, quickAt: map[job.SHA]time.Time{}, stacked: stacking{}}
	g.checkBase()
	g.Rules.SignedCommits, g.Queue = w.chance(0.15), w.chance(0.15)
	g.versions = []version{{GitHub: g.Snapshot()}}
	return g
}

func (g *github) latest() version { return g.versions[len(g.versions)-1] }

func (g *github) asOf(at time.Time) version {
	for _, past := range slices.Backward(g.versions) {
		if !past.since.After(at) {
			return past
		}
	}
	return g.versions[0]
}

func (g *github) numbers() []int { return slices.Sorted(maps.Keys(g.Issues)) }

// change is around every change, and sets off what follows from it. The service
// drops the echoes of most of its own.
func (g *github) change(byApp bool, do func()) {
	before := g.latest()
	do()
	g.checkBase()
	after := g.Snapshot()
	for len(g.versions) > 1 && time.Since(g.versions[1].since) > maxLag {
		g.versions = g.versions[1:]
	}
	g.versions = append(g.versions, version{now(), after})
	if before.Base != after.Base {
		g.deliver(due.Hint{About: due.AboutRepository})
	}
	for _, number := range g.numbers() {
		was, is := before.Issues[number], after.Issues[number]
		if was == nil {
			was = &boardtest.Issue{}
		}
		g.issueChanged(byApp, number, was, is)
		for i, pull := range is.Pulls {
			old := &forge.Pull{Head: pull.Head}
			if i < len(was.Pulls) {
				old = was.Pulls[i]
			}
			g.pullChanged(byApp, number, old, pull)
		}
		if head := is.Branch; head != "" && (head != was.Branch || !slices.Equal(before.Checks[head], after.Checks[head])) {
			g.commitChanged(head)
		}
	}
}

func (g *github) issueChanged(byApp bool, number int, was, is *boardtest.Issue) {
	g.moved(was.Branch, is.Branch)
	if was.Branch != is.Branch && !byApp {
		g.deliver(due.Hint{About: due.AboutRef, Branch: g.Key(number).Branch()})
	}
	if reflect.DeepEqual(&was.Issue, &is.Issue) {
		return
	}
	fresh := is.Comments[min(len(was.Comments), len(is.Comments)):]
	hint := due.Hint{About: due.AboutIssue, Number: number, Labels: is.Labels}
	if is.IsPull {
		hint.About = due.AboutPull
		hint.Author = is.Author
	}
	hint.Commanded = slices.ContainsFunc(fresh, func(comment forge.Comment) bool { return spec.MayCommand(comment.Body) })
	hint.OneOff = slices.ContainsFunc(fresh, func(comment forge.Comment) bool { return board.MayHaveOneOff(comment.Body) })
	if g.updates = append(g.updates, update{now(), hint}); !byApp {
		g.deliver(hint)
	}
}

func (g *github) pullChanged(byApp bool, number int, was, is *forge.Pull) {
	if reflect.DeepEqual(was, is) {
		return
	}
	hint := due.Hint{About: due.AboutPull, Number: is.Number, Branch: g.Key(number).Branch(), Closed: is.State != forge.PullOpen}
	if is.Number == number {
		hint.Branch = boardtest.GuestBranch(number)
	}
	if !byApp || was.Head != is.Head || hint.Closed && was.State != is.State || was.Queue.Entered && !is.Queue.Entered {
		g.deliver(hint)
	}
	if hint.Closed {
		hint.Branch = "" // The list does not have it.
	}
	g.updates = append(g.updates, update{now(), hint})
	if is.Queue.Entered && !was.Queue.Entered {
		g.w.after(g.w.upTo(90*time.Second), func() { g.workQueue(number) })
	}
}

// commitChanged starts CI on a new commit, and ends a run that has begun.
func (g *github) commitChanged(head job.SHA) {
	w := g.w
	if len(g.Checks[head]) > 0 {
		g.deliver(due.Hint{About: due.AboutCommit, Commit: head})
	}
	g.startQuickCheck(head)
	report := func(from, to forge.CheckState) {
		if ciOn(g.GitHub, head) == from {
			w.log("CI on %s: %s", head.Short(), to)
			g.change(false, func() { g.Report(head, ciCheck, to) })
		}
	}
	switch state := ciOn(g.GitHub, head); {
	case state == "" && len(g.Checks[head]) > 0: // Another check has reported, and CI has had its draw.
	case state == "" && w.chance(w.weather.BadWork/10): // It never starts.
	case state == "" && w.chance(0.3):
		w.after(w.upTo(3*time.Second), func() { report("", forge.CheckPending) })
	case state == "" || state == forge.CheckPending:
		verdict := forge.CheckPassed
		if w.chance(w.weather.BadWork) {
			verdict = forge.CheckFailed
		}
		w.after(w.upTo(15*time.Second), func() { report(state, verdict) })
	}
}

func (g *github) workQueue(number int) {
	if pull := g.Issues[number].OpenPull(); pull == nil || !pull.Queue.Entered {
		return
	} else if pull.Draft || pull.Conflicts || g.w.chance(g.w.weather.BadWork/2) {
		g.w.log("the merge queue drops #%d", number)
		g.change(false, func() { pull.Queue.Entered = false })
		return
	}
	g.w.log("the merge queue merges #%d", number)
	g.change(false, func() { g.MergePull(number) })
}

// deliver sends a webhook. GitHub does not try again when nobody answers.
func (g *github) deliver(hint due.Hint) {
	w := g.w
	hint.Installation, hint.Repo = g.Repo.Installation, g.Repo.ID
	if w.chance(w.weather.Dropped) {
		return
	}
	for again := true; again; again = w.chance(w.weather.Doubled) {
		delay := time.Second
		if w.chance(w.weather.Delayed) {
			delay = time.Minute
		}
		w.after(w.upTo(delay), func() {
			if w.anyReplica() != nil {
				w.must(w.store.Accept(context.Background(), hint))
			}
		})
	}
}
