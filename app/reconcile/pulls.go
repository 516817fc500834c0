package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
)

// Watched is an unblocked card that is being built or reviewed, or one whose
// block can end on GitHub without a hint.
type Watched struct {
	Key board.Key
	// Seen is zero without an open pull request.
	Seen Seen
}

// PullsStore is the store as the passes over digests need it.
type PullsStore interface {
	// WatchedCards lists an installation's, or with a repository that is not zero only its own.
	WatchedCards(ctx context.Context, installation forge.InstallationID, repo forge.RepoID) ([]Watched, error)
	// MarkDueAt is for looks that nobody is known to be waiting for.
	MarkDueAt(ctx context.Context, at time.Time, subjects ...due.Subject) error
}

// PullsHost is GitHub as the passes over digests need it.
type PullsHost interface {
	// Digests gives one for each card, as its pull request is now.
	Digests(ctx context.Context, installation forge.InstallationID, cards []Watched) ([]Digest, error)
}

// Pulls makes the passes that find the changes which GitHub lists nowhere: checks,
// statuses, resolved threads and conflicts. They read digests, many in a call, so that
// only the cards that have changed cost a pass of their own.
type Pulls struct {
	Store  PullsStore
	GitHub PullsHost
	// Interval is the least time between polls.
	Interval time.Duration
	Now      func() time.Time
}

const (
	// timePerCard is the least time for each card in review between two polls of the pull requests. That spaces out the
	// polls of over 500 cards, so that they never take half the quota.
	//
	//drover:limit service
	timePerCard = 60 * time.Millisecond
	// staleAfter is how long a card in review goes unread before it gets a pass anyway. Nothing else shows a change to a
	// person's access or to the wording of a ruleset.
	//
	//drover:limit service
	staleAfter = 10 * time.Minute
	// refreshGap is the least time between two such passes, whatever their cards.
	refreshGap = 30 * time.Second
	// mergeLooks is how often GitHub is asked about conflicts after a push, before each card asks for itself.
	mergeLooks = 4
)

// PollPass looks at all the pull requests of an installation, however many repositories they are in.
func (p *Pulls) PollPass(ctx context.Context, lease due.Lease) (time.Time, error) {
	cards, err := p.Store.WatchedCards(ctx, lease.Installation, 0)
	if err != nil {
		return time.Time{}, err
	}
	interval := max(p.Interval, time.Duration(len(cards))*timePerCard)
	unseen := slices.DeleteFunc(slices.Clone(cards), func(card Watched) bool { return card.Seen.Sum != "" })
	stale := p.stalest(cards, max(int(interval/refreshGap), 1))
	if err := p.mark(ctx, slices.Concat(unseen, stale)); err != nil {
		return time.Time{}, err
	}
	return p.Now().Add(interval), p.compare(ctx, lease.Installation, cards, 0)
}

// PushPass looks at a repository's pull requests after a push to their base. The
// subject's number counts the looks before this one.
func (p *Pulls) PushPass(ctx context.Context, lease due.Lease) (time.Time, error) {
	cards, err := p.Store.WatchedCards(ctx, lease.Installation, lease.Repo())
	if err != nil {
		return time.Time{}, err
	}
	// The push has made the others due.
	cards = slices.DeleteFunc(cards, func(card Watched) bool { return !card.Seen.IgnoresBase })
	return time.Time{}, p.compare(ctx, lease.Installation, cards, lease.Number)
}

// compare marks the cards whose digests have changed. GitHub works out conflicts only
// once it is asked, and no webhook follows, so it is asked again after growing pauses.
func (p *Pulls) compare(ctx context.Context, installation forge.InstallationID, cards []Watched, earlierLooks int) error {
	cards = slices.DeleteFunc(cards, func(card Watched) bool { return card.Seen.Sum == "" })
	digests, err := p.GitHub.Digests(ctx, installation, cards)
	if err != nil {
		return err
	}
	looks := earlierLooks + 1
	var changed []Watched
	var unsettled []due.Subject
	for i, card := range cards {
		unknown := digests[i].Merge == "" && card.Seen.IgnoresBase
		switch {
		case card.Seen.isOutdatedBy(digests[i]), unknown && looks == mergeLooks:
			changed = append(changed, card)
		case unknown:
			unsettled = append(unsettled, due.Push(card.Key.Repo, looks))
		}
	}
	if err := p.mark(ctx, changed); err != nil {
		return err
	}
	pause := time.Second << (2 * earlierLooks)
	return p.Store.MarkDueAt(ctx, p.Now().Add(pause), slices.Compact(unsettled)...)
}

// stalest gives those that have gone longest without a pass, if that is long.
func (p *Pulls) stalest(cards []Watched, most int) []Watched {
	since := p.Now().Add(-staleAfter)
	stale := slices.DeleteFunc(slices.Clone(cards), func(card Watched) bool { return card.Seen.Sum == "" || card.Seen.At.After(since) })
	slices.SortStableFunc(stale, func(a, b Watched) int { return a.Seen.At.Compare(b.Seen.At) })
	return stale[:min(len(stale), most)]
}

func (p *Pulls) mark(ctx context.Context, cards []Watched) error {
	var subjects []due.Subject
	for _, card := range cards {
		subjects = append(subjects, due.Card(card.Key))
	}
	return p.Store.MarkDueAt(ctx, p.Now(), subjects...)
}
