package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/app/spec"
)

// outsideWatch is the time between looks at what sends Drover no hints.
const outsideWatch = 10 * time.Minute

// maxBlockers is the most issues that one can depend on, which is GitHub's own limit. With more, its card is blocked.
//
//drover:limit issues
const maxBlockers = 50

// Blocker is an issue that a card depends on.
type Blocker struct {
	// Ref is zero for one that GitHub counts and does not show.
	Ref forge.IssueRef
	// Secret is true for one in another repository that is private, and that the
	// issue's text does not name. The status comment must not either.
	Secret bool
	// Key is zero, and State BlockerUnreadable, for one that Drover cannot read.
	Key   Key
	State BlockerState
	// ClosedAt is when it was closed or merged, if GitHub has said.
	ClosedAt time.Time
	// Native is true for one of GitHub's own dependencies.
	Native bool
	// Linked is true for one that only the store knows of, and that a pass of its own watches.
	Linked bool
	// Alias is what to call one that is Secret for another reason than a private repository.
	Alias string
	// Watched is true when hints tell of its changes.
	Watched bool
	// Card is nil for an issue that is none.
	Card *Card
	// Cycle, if this blocker waits for the card in turn, names the issues between them.
	Cycle *[]forge.IssueRef
}

// BlockerState is how a blocker stands on GitHub.
type BlockerState string

// The states of a blocker.
const (
	BlockerOpen BlockerState = "open"
	BlockerDone BlockerState = "done"
	// BlockerDropped was closed with nothing shipped.
	BlockerDropped    BlockerState = "dropped"
	BlockerUnreadable BlockerState = "unreadable"
	// BlockerMissing is an issue that is not there, in a repository that Drover can read.
	BlockerMissing BlockerState = "missing"
)

func (b Blocker) done() bool { return b.State == BlockerDone || b.Card != nil && b.Card.Lane == Done }

// blockers are those that GitHub knows of, and those that the approved text names.
func (s situation) blockers() []Blocker { return s.blockersNamedIn(s.text) }

func (s situation) blockersNamedIn(text spec.Issue) []Blocker {
	if s.Blockers != nil {
		return *s.Blockers
	}
	named := []forge.IssueRef{}
	for _, dependency := range text.DependsOn[:min(len(text.DependsOn), maxBlockers)] {
		named = append(named, forge.IssueRef{Repo: cmp.Or(forge.RepoName(dependency.Repo), s.Repo.Name), Number: dependency.Number})
	}
	if below := (forge.IssueRef{Repo: s.Repo.Name, Number: s.card.Stack.On}); below.Number != 0 && s.hasBegun() && !slices.Contains(named, below) {
		named = append(named, below)
	}
	s.lookup.missingBlockers = &named
	return nil
}

// noteBlockers remembers the blockers, if they were asked for, so that their changes make the card due.
func (d *decider) noteBlockers() {
	if d.Blockers == nil {
		return
	}
	d.card.WaitsFor = slices.Clone(d.card.Children)
	d.card.BlockerSnapshots = nil
	for _, blocker := range *d.Blockers {
		if blocker.Key != (Key{}) {
			d.card.WaitsFor = append(d.card.WaitsFor, blocker.Key)
		}
		if !blocker.Linked {
			d.card.BlockerSnapshots = append(d.card.BlockerSnapshots, blocker.snapshot())
		}
	}
}

func (s situation) blockersDone() bool {
	return !slices.ContainsFunc(s.blockers(), func(blocker Blocker) bool { return !blocker.done() })
}

// blockersKnownDone looks nothing up: it is false until a rule has needed the blockers.
func (s situation) blockersKnownDone() bool {
	return s.Blockers != nil && len(s.text.DependsOn) <= maxBlockers && s.blockersDone()
}

// awaitBlockers holds a build back until what it builds on is there.
func awaitBlockers(s approved) step {
	if s.card.Build != nil || s.card.Readied.isCurrent() {
		return pass
	}
	lane := s.restingLane()
	if readied := s.card.Readied; readied != nil && len(readied.Numbers) > 0 {
		lane = InProgress // What an earlier approval of the epic has started goes on.
	}
	isInReview := func(b Blocker) bool { return b.done() || s.stacksEarly() && b.releasesEarly() }
	next := s.awaitAll(lane, func(b Blocker) bool {
		return b.done() || b.Key == Key{Repo: s.card.Repo, Number: s.card.Stack.On} || isInReview(b) && (s.card.Stack.On != 0 || !s.needsCodeOf(b))
	})
	if next.Waiting && !s.hasBegun() && !s.awaitAll(lane, isInReview).settles() {
		next.Advice = []string{cannotStack}
	}
	return next
}

// awaitMergeOfBlockers keeps a dependent that was released early from landing first.
func awaitMergeOfBlockers(s proposed) step {
	next := s.awaitAll(InReview, Blocker.done)
	if s.card.Stack.On != 0 && next.Block == nil {
		return s.awaitMergeOfStack()
	}
	return next
}

// awaitAll waits for the blockers that are not cleared, and passes if there are none.
func (s situation) awaitAll(lane Lane, cleared func(Blocker) bool) step {
	if len(s.text.DependsOn) > maxBlockers {
		reason := fmt.Sprintf("The issue depends on more than %d others.", maxBlockers)
		return blocked(lane, rule.Block{Class: rule.BlockDependency, Reason: reason}, "Waiting for someone with write access to name fewer.")
	}
	waiting := slices.DeleteFunc(slices.Clone(s.blockers()), cleared)
	if len(waiting) == 0 {
		return pass
	}
	next := s.waitOn(lane, waiting)
	if slices.ContainsFunc(waiting, func(b Blocker) bool { return !b.Watched }) {
		next = next.until(s.now.Add(outsideWatch))
	}
	if slices.ContainsFunc(waiting, func(b Blocker) bool { return b.Ref == forge.IssueRef{} }) && s.was.Shown().Block == nil {
		next = next.until(s.now.Add(forge.SettleTime)) // GitHub's count may only be lagging behind its list.
	}
	return next
}

// waitOn names the blockers. It blocks the card if one of them can never be done.
func (s situation) waitOn(lane Lane, blockers []Blocker) step {
	var names []string
	for _, blocker := range blockers {
		name := s.nameOf(blocker)
		names = append(names, name)
		switch {
		case blocker.Cycle != nil:
			return blocked(lane, rule.Block{Class: rule.BlockCycle, Reason: "The dependencies go round in a circle: " + s.cyclePath(blocker) + "."},
				"Waiting for someone with write access to remove one of them.")
		case blocker.State == BlockerUnreadable:
			return blocked(lane, rule.Block{Class: rule.BlockDependency, Reason: fmt.Sprintf("The card depends on %s, which Drover cannot read.", name)},
				"Waiting for someone with write access to correct or remove the dependency, or to install the App on its repository.")
		case blocker.State == BlockerMissing:
			return blocked(lane, rule.Block{Class: rule.BlockDependency, Reason: fmt.Sprintf("The card depends on %s, which does not exist.", name)},
				"Waiting for someone with write access to remove the dependency.")
		case blocker.State == BlockerDropped:
			return blocked(lane, rule.Block{Class: rule.BlockDependency, Reason: fmt.Sprintf("The card depends on %s, which was closed as not planned.", name)},
				"Waiting for someone with write access to reopen it, or to remove the dependency.")
		}
	}
	next := wait(lane, "Waiting for %s, on which it depends, to be done.", prose.Enumerate(names))
	next.Waiting = true
	return next
}

func (s situation) nameOf(blocker Blocker) string {
	if blocker.Secret || blocker.Ref == (forge.IssueRef{}) {
		return cmp.Or(blocker.Alias, "an issue in a private repository")
	}
	return s.short(blocker.Ref)
}

func (s situation) short(ref forge.IssueRef) string {
	if strings.EqualFold(string(ref.Repo), string(s.Repo.Name)) {
		ref.Repo = ""
	}
	return ref.String()
}

// cyclePath names no issue beyond the blocker that is in another repository,
// which may be one that the card's readers cannot see.
func (s situation) cyclePath(blocker Blocker) string {
	self := s.short(forge.IssueRef{Repo: s.Repo.Name, Number: s.card.Number})
	if blocker.Key == s.card.Key {
		return self + " → " + self
	}
	path := []string{self, s.nameOf(blocker)}
	for _, ref := range *blocker.Cycle {
		visible := ref.Repo == s.Repo.Name || !blocker.Secret && strings.EqualFold(string(ref.Repo), string(blocker.Ref.Repo))
		path = append(path, s.nameOf(Blocker{Ref: ref, Secret: !visible}))
	}
	return strings.Join(append(path, self), " → ")
}
