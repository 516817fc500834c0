package routine

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

// ID names a routine in its repository.
type ID string

// IDOf ignores letter case, as the policy does.
func IDOf(name string) ID { return ID(strings.ToLower(name)) }

// Timer is what Drover remembers of a routine. It is stored as JSON.
type Timer struct {
	ID ID `json:"id"`
	// Title is how a routine is known again under a new name.
	Title string `json:"title"`
	// Schedule, with its zone, is the one that gave Next.
	Schedule string    `json:"schedule"`
	Next     time.Time `json:"-"`
	// Skipped is the last time that passed while the last run's issue was open.
	Skipped time.Time `json:"skipped,omitzero"`
}

// State is what the store knows of a repository's routines.
type State struct {
	Repo   board.Repo
	Timers []Timer
	// Runs has each routine's last, apart from those that were withdrawn.
	Runs map[ID]board.FiledChore
}

// Decision is all that follows from one look at a repository's routines.
type Decision struct {
	// Missing, if it is not zero, is all that counts: read how that issue stands, and decide again.
	Missing int
	Timers  []Timer
	// Renamed has the former ID of each routine that has a new one.
	Renamed map[ID]ID
	Filings []Filing
	// Again is the next time of any routine. Zero is never.
	Again time.Time
}

// Held says why no routine of a repository runs at present, if none does.
func Held(repo board.Repo) string {
	_, problems := repo.Rules()
	switch {
	case repo.Standing != board.Active:
		return "the repository is " + string(repo.Standing)
	case len(problems) > 0:
		return "the policy is invalid"
	case repo.Paused:
		return "work is paused"
	}
	return ""
}

// Decide files an issue for each routine whose time has come. However many of its times
// have passed, that is one issue, and the next time is after now. The issues are those that
// earlier decisions have found missing.
//
// Routines that are held get their timers all the same. The end of a pause looks only where there is one.
func Decide(state State, issues map[int]board.BlockerState, now time.Time) Decision {
	isHeld := Held(state.Repo) != ""
	rules, _ := state.Repo.Rules()
	decision := Decision{Renamed: map[ID]ID{}}
	dropped := slices.DeleteFunc(slices.Clone(state.Timers), func(timer Timer) bool {
		_, isListed := rules.Routine(string(timer.ID))
		return isListed
	})
	for _, routine := range rules.Routines {
		timer, isKnown := state.timerOf(routine)
		if at := slices.IndexFunc(dropped, func(old Timer) bool { return old.Title == routine.Title }); !isKnown && at >= 0 {
			timer = dropped[at]
			dropped = slices.Delete(dropped, at, at+1)
			decision.Renamed[IDOf(routine.Name)] = timer.ID
		}
		last := state.Runs[timer.ID]
		timer = timer.following(routine, now)
		if !isHeld && !now.Before(timer.Next) {
			standing, isRead := issues[last.Number]
			switch {
			case last.Number != 0 && !isRead:
				return Decision{Missing: last.Number}
			case isOpen(last, standing, now):
				timer.Skipped = timer.Next
			default:
				decision.Filings = append(decision.Filings, runAt(timer.Next, routine, rules, last))
			}
			timer.Next = routine.Next(now)
		}
		decision.Timers = append(decision.Timers, timer)
		decision.Again = rule.Sooner(decision.Again, timer.Next)
	}
	if isHeld {
		decision.Again = time.Time{} // Whatever ends that brings another look.
	}
	return decision
}

func (s State) timerOf(routine policy.Routine) (timer Timer, isKnown bool) {
	id := IDOf(routine.Name)
	at := slices.IndexFunc(s.Timers, func(timer Timer) bool { return timer.ID == id })
	if at < 0 {
		return Timer{ID: id}, false
	}
	return s.Timers[at], true
}

// TimerOf gives a routine's timer as the next look will leave it, before that files anything.
func (s State) TimerOf(routine policy.Routine, now time.Time) Timer {
	timer, _ := s.timerOf(routine)
	return timer.following(routine, now)
}

// following brings a timer in line with its routine. A new schedule counts from now, so it never fires for the past.
func (t Timer) following(routine policy.Routine, now time.Time) Timer {
	t.ID = IDOf(routine.Name)
	t.Title = routine.Title
	if schedule := routine.Schedule + " " + routine.Zone(); schedule != t.Schedule {
		t.Schedule = schedule
		t.Next = routine.Next(now)
	}
	return t
}

// isOpen goes by GitHub, which knows of a closing before the card does. An issue that it
// does not show was deleted or transferred, unless it is so new that it has no card.
func isOpen(last board.FiledChore, standing board.BlockerState, now time.Time) bool {
	if last.Number == 0 || standing == board.BlockerMissing {
		return last.Lane == "" && last.UnderWay(now)
	}
	return standing == board.BlockerOpen
}

// runAt is named and dated by its time, so that a restored store finds the issue that it has forgotten.
func runAt(at time.Time, routine policy.Routine, rules policy.Policy, last board.FiledChore) Filing {
	issue := issueOf(routine, rules, last.Number)
	issue.AskedAt = at
	return Filing{Name: nameOf("routine", string(IDOf(routine.Name)), at.UTC().Format(time.RFC3339)), Issue: issue}
}

// RunNow is a run that someone asks for. The same key gives the same name.
func RunNow(routine policy.Routine, rules policy.Policy, last board.FiledChore, by forge.Login, key string) Filing {
	issue := issueOf(routine, rules, last.Number)
	issue.By = by
	return Filing{Name: nameOf("run", string(IDOf(routine.Name)), key), Issue: issue}
}

// nameOf is a digest, because a filing's name takes fewer characters than a routine's or a branch's.
func nameOf(kind, subject, occasion string) string {
	return fmt.Sprintf("drover:%s:%.8x", kind, sha256.Sum256([]byte(subject+"\x00"+occasion)))
}

// issueOf leaves the ready label to the card, which sets it once the approval is stored.
func issueOf(routine policy.Routine, rules policy.Policy, after int) board.NewIssue {
	var labels forge.Labels
	for _, label := range routine.Labels {
		if !labels.Has(label) && !strings.EqualFold(label, rules.Labels.Ready) {
			labels = append(labels, label)
		}
	}
	// The note comes first, where it is part of no list of criteria or files.
	note := fmt.Sprintf("Drover files this for the routine `%s` in `%s`.", routine.Name, policy.Path)
	return board.NewIssue{
		Title: routine.Title, Body: strings.TrimSpace(note + "\n\n" + routine.Body), Labels: labels,
		By: forge.Policy, Approved: !labels.Has(rules.Labels.Backlog), Trigger: board.Trigger{Routine: routine.Name, After: after},
	}
}
