package dispatch

import (
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

func TestAHeldJobMovesNoBranch(t *testing.T) {
	order := job.Order{Kind: job.Build, Brief: job.Brief{Issue: 1}, Base: "main", Branch: "drover/issue-1", Untrusted: true}
	attempt := Attempt{Number: 1, Job: board.Job{Card: board.Key{Number: 1}, State: board.Running, Attempts: 1, Order: order, Heads: []job.SHA{""}}}
	for ref, want := range map[string]bool{
		"refs/drover/wip/1":                         true,
		"refs/drover/staged/1":                      true,
		"refs/drover/stranded/issue-1-x":            true,
		"refs/drover/stranded/issue-2-x":            false,
		"refs/heads/drover/issue-1":                 false,
		"refs/heads/stranded/issue-1-x":             false,
		"refs/heads/refs/drover/stranded/issue-1-x": false,
		"refs/tags/stranded/issue-1-x":              false,
	} {
		if err := attempt.allow(RefUpdate{Ref: ref, New: "abc"}); (err == nil) != want {
			t.Errorf("a push to %s is answered with %v", ref, err)
		}
	}
}

func TestAJobOnSomeoneElsesPullRequestMovesNoBranch(t *testing.T) {
	order := job.Order{Kind: job.Fix, Brief: job.Brief{Issue: 1}, Base: "main", Branch: "topic", Guest: &job.Guest{Author: "pat"}}
	attempt := Attempt{Number: 1, Job: board.Job{Card: board.Key{Number: 1}, State: board.Running, Attempts: 1, Order: order, Heads: []job.SHA{"old"}}}
	for ref, want := range map[string]bool{
		"refs/drover/wip/1":         true,
		"refs/drover/staged/1":      true,
		"refs/drover/staged/2":      false,
		"refs/heads/topic":          false,
		"refs/heads/main":           false,
		"refs/heads/drover/issue-1": false,
	} {
		if err := attempt.allow(RefUpdate{Ref: ref, Old: "old", New: "new"}); (err == nil) != want {
			t.Errorf("a push to %s is answered with %v", ref, err)
		}
	}
}

func TestAOneOffFixPushesOnlyItsOwnRefs(t *testing.T) {
	order := job.Order{Kind: job.OneOffFix, Brief: job.Brief{Issue: 1}, Base: "main", Branch: "proposed-1", Guest: &job.Guest{}, Topic: &job.Topic{OneOff: "x"}}
	attempt := Attempt{Number: 1, Job: board.Job{State: board.Running, Attempts: 1, Order: order, Heads: []job.SHA{"old"}}}
	for ref, want := range map[string]bool{
		"refs/drover/wip/1-x":    true,
		"refs/drover/staged/1-x": true,
		"refs/drover/staged/1":   false,
		"refs/drover/wip/1":      false,
		"refs/heads/proposed-1":  false,
		"refs/heads/main":        false,
	} {
		if err := attempt.allow(RefUpdate{Ref: ref, Old: "old", New: "new"}); (err == nil) != want {
			t.Errorf("a push to %s is answered with %v", ref, err)
		}
	}
}
