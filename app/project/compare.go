package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

const (
	// readAtOnce is how many items one read covers, which costs one point of GitHub's quota.
	//
	//drover:limit projects
	readAtOnce = 50
	// writeAtOnce is how many cards one write covers, which keeps it well within GitHub's ten seconds.
	//
	//drover:limit projects
	writeAtOnce = 10
)

// errOutdated asks for the Project to be read again before anything is blamed on an item.
var errOutdated = errors.New("the Project may have changed")

// comparison is an item with what GitHub has of it.
type comparison struct {
	item  *Item
	entry Entry
}

// compare reads items, writes the difference and saves them.
func (p *pass) compare(ctx context.Context, items []Item) error {
	if len(items) == 0 {
		return nil
	}
	now := p.Now()
	var all, differing []*comparison
	for n := range items {
		all = append(all, &comparison{item: &items[n]})
	}
	err := p.orBlame(all, func(batch []*comparison) error {
		found, err := p.read(ctx, batch, now)
		differing = append(differing, found...)
		return err
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(differing, writeAtOnce) {
		if err := p.orBlame(batch, func(batch []*comparison) error { return p.write(ctx, batch, now) }); err != nil {
			return err
		}
	}
	return p.Store.SaveItems(ctx, p.lease, items)
}

// orBlame splits a batch that GitHub refuses, so that one item cannot hold up the others.
func (p *pass) orBlame(batch []*comparison, try func([]*comparison) error) error {
	err := try(batch)
	refusal, refused := errors.AsType[*reconcile.Refusal](err)
	switch {
	case !refused:
		return err
	case !p.fresh:
		return errOutdated
	case len(batch) == 1:
		item := batch[0].item
		item.WriteError, item.Refusals = refusal.Message, item.Refusals+1
		p.Log.Warn("Project item refused", "card", fmt.Sprintf("%s#%d", item.Repo, item.Card.Number), "error", refusal)
		return nil
	}
	for single := range slices.Chunk(batch, 1) {
		if err := p.orBlame(single, try); err != nil {
			return err
		}
	}
	return nil
}

// read gives those of a batch that need a write, and settles the others.
func (p *pass) read(ctx context.Context, batch []*comparison, now time.Time) (differing []*comparison, err error) {
	var (
		items []Item
		gone  []due.Subject
	)
	for _, s := range batch {
		items = append(items, *s.item)
	}
	entries, err := p.GitHub.ReadEntries(ctx, p.in, p.state, items)
	if err != nil {
		return nil, err
	}
	for n, s := range batch {
		if s.entry = entries[n]; s.item.Diff(s.entry, p.state.Layout, now).Any() {
			differing = append(differing, s)
		} else {
			s.settle(now)
		}
		// Without a webhook, nothing else tells a card at rest that its issue is gone.
		if s.entry.Issue == "" && s.item.FinishedAt.IsZero() {
			gone = append(gone, due.Card(s.item.Card.Key))
		}
	}
	return differing, p.Store.MarkDue(ctx, gone...)
}

func (p *pass) write(ctx context.Context, batch []*comparison, now time.Time) error {
	var (
		absent  []*comparison
		issues  []forge.NodeID
		changes []Change
	)
	for _, s := range batch {
		if s.item.Diff(s.entry, p.state.Layout, now).Add {
			absent, issues = append(absent, s), append(issues, s.entry.Issue)
		}
	}
	added, err := p.GitHub.AddItems(ctx, p.in, p.state, issues)
	if err != nil {
		return err
	}
	for n, id := range added {
		absent[n].entry.Item = id
	}
	for _, s := range batch {
		changes = append(changes, s.item.Diff(s.entry, p.state.Layout, now))
	}
	if err := p.GitHub.ChangeItems(ctx, p.in, p.state, changes); err != nil {
		return err
	}
	for _, s := range batch {
		s.settle(now)
	}
	return nil
}

// settle notes that the Project shows the item as it should.
func (s *comparison) settle(now time.Time) {
	s.item.ID, s.item.Retired = cmp.Or(s.entry.Item, s.item.ID), s.item.expired(now)
	s.item.WriteError, s.item.Refusals = "", 0
}
