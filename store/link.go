package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/commands"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
)

// isLink picks a link's row, given linkArgs as the first arguments.
const isLink = `repo_id = $1 AND number = $2 AND origin = 'link' AND on_repo_id = $3 AND on_number = $4 AND on_name = $5`

func linkArgs(link board.Link, more ...any) []any {
	return append([]any{link.From.Repo, link.From.Number, link.On.Repo, link.On.Number, link.Remote}, more...)
}

// Links lists those from a card, removed ones too.
func (s *Store) Links(ctx context.Context, from board.Key) ([]board.Link, error) {
	return linksFrom(ctx, s.reader, from)
}

func linksFrom(ctx context.Context, q querier, from board.Key) ([]board.Link, error) {
	into := func(l *board.Link) []any {
		l.From = from
		return []any{&l.On.Repo, &l.On.Number, &l.Remote, &l.Seen, &l.Public, &l.Native, &l.Removed}
	}
	return all(ctx, q, into, `
		SELECT on_repo_id, on_number, on_name, seen, public, native, removed FROM edges
		WHERE repo_id = $1 AND number = $2 AND origin = 'link' ORDER BY on_repo_id, on_number, on_name`, from.Repo, from.Number)
}

// FindBlocker gives nil unless a card has a link to an issue, or to a planned card, of that name.
func (s *Store) FindBlocker(ctx context.Context, from board.Key, on portfolio.Ref) (*commands.LinkTarget, error) {
	into := func(b *commands.LinkTarget) []any {
		b.Name = on.Name()
		return []any{&b.Key.Repo, &b.Key.Number, &b.Remote}
	}
	return optional(ctx, s.reader, into, `
		SELECT e.on_repo_id, e.on_number, e.on_name FROM edges e
		LEFT JOIN repos r ON r.id = e.on_repo_id LEFT JOIN filings f ON f.id = -e.on_number LEFT JOIN outbox o ON o.id = -e.on_number
		WHERE e.repo_id = $1 AND e.number = $2 AND e.origin = 'link' AND NOT e.removed
			AND lower(coalesce(r.name, e.on_name)) = lower($3) AND (e.on_number = $4 OR coalesce(f.key, o.key) = $5)`, from.Repo, from.Number, on.Repo, on.Number, on.Key)
}

// lockLinks has links change one transaction at a time, so that two which each
// close half a cycle cannot both be made.
func (t *tx) lockLinks(ctx context.Context) error {
	_, err := t.next(ctx, "filings", 0)
	return err
}

// AddLink stores a link, unless it would close a cycle.
func (s *Store) AddLink(ctx context.Context, from board.Key, on commands.LinkTarget, by forge.Login) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		return t.addLink(ctx, from, on, by)
	})
}

// linkBetween follows a planned card whose issue has been created since it was looked up.
func (t *tx) linkBetween(ctx context.Context, from board.Key, on commands.LinkTarget) (board.Link, error) {
	link := board.Link{From: from, On: on.Key, Remote: on.Remote}
	for _, key := range []*board.Key{&link.From, &link.On} {
		table := "filings"
		if key.IsPlannedOnRemote() {
			table = "outbox"
		}
		// A remote's card has no links here, so those from a dispatch stay with its place.
		if !key.IsPlanned() || key == &link.From && key.IsPlannedOnRemote() {
			continue
		}
		var err error
		key.Number, err = one(ctx, t, itself[int], `SELECT coalesce(nullif(number, 0), -id) FROM `+table+` WHERE id = $1`, -key.Number)
		if err != nil {
			return link, err
		}
	}
	return link, nil
}

func (t *tx) addLink(ctx context.Context, from board.Key, on commands.LinkTarget, by forge.Login) error {
	link, err := t.linkBetween(ctx, from, on)
	if err != nil {
		return err
	}
	if err := t.refuseCycle(ctx, link); err != nil {
		return err
	}
	added, err := t.changed(ctx, `
		INSERT INTO edges (repo_id, number, origin, on_repo_id, on_number, on_name, seen, on_lane, ended_at)
		VALUES ($1, $2, 'link', $3, $4, $5, '', `+t.laneOf("$3", "$4")+`, coalesce((
			SELECT updated_at FROM summaries WHERE repo_id = $1 AND number = $2 AND lane IN ('done', 'cancelled')), 0))
		ON CONFLICT (repo_id, number, origin, on_repo_id, on_number, on_name) DO UPDATE SET removed = FALSE, native = FALSE, on_lane = excluded.on_lane
		WHERE edges.removed`, linkArgs(link)...)
	if err != nil || !added {
		return err
	}
	if links, err := t.liveLinks(ctx, link.From); err != nil {
		return err
	} else if links > board.MaxLinks {
		return commands.ErrTooManyLinks
	}
	if link.On.IsPlanned() {
		if err := t.noteIfDropped(ctx, link.On); err != nil {
			return err
		}
	}
	if link.From.IsPlannedOnRemote() {
		if err := t.holdDispatch(ctx, link.From); err != nil {
			return err
		}
	}
	if remote := portfolio.RemoteOf(link.Remote); remote != "" {
		if err := t.markRemote(ctx, remote); err != nil {
			return err
		}
	}
	return t.linkChanged(ctx, link.From, board.Event{Type: board.EventLinked, By: by}, on.Name)
}

// noteIfDropped tells a new link that its planned blocker has failed or was withdrawn.
// No later pass would, because none looks at such a blocker.
func (t *tx) noteIfDropped(ctx context.Context, place board.Key) error {
	return t.resight(ctx, board.BlockerDropped, `on_repo_id = $2 AND on_number = $3 AND (
		SELECT state FROM filings WHERE id = $4 UNION ALL SELECT state FROM outbox WHERE id = $4) IN ('failed', 'withdrawn')`,
		place.Repo, place.Number, -place.Number)
}

func (t *tx) liveLinks(ctx context.Context, from board.Key) (int, error) {
	return one(ctx, t, itself[int], `SELECT count(*) FROM edges WHERE repo_id = $1 AND number = $2 AND origin = 'link' AND NOT removed`, from.Repo, from.Number)
}

// linkChanged records who made or removed a link, and has its dependent looked at.
func (t *tx) linkChanged(ctx context.Context, from board.Key, event board.Event, to portfolio.Name) error {
	name, err := t.nameOf(ctx, from)
	if err != nil {
		return err
	}
	if err := t.mark(ctx, due.Links(from), prompt); err != nil {
		return err
	}
	if err := t.markDependent(ctx, from); err != nil {
		return err
	}
	event.Detail = fmt.Sprintf("%s → %s", name, to)
	return t.record(ctx, from, event)
}

// markDependent marks an issue whether it is a card or not, since its first pass may be under way.
func (t *tx) markDependent(ctx context.Context, key board.Key) error {
	if key.IsPlanned() {
		return t.mark(ctx, due.Filing(key), prompt)
	}
	return t.mark(ctx, due.Card(key), first)
}

func (t *tx) nameOf(ctx context.Context, key board.Key) (portfolio.Name, error) {
	if key.IsPlannedOnRemote() {
		out, err := one(ctx, t, outgoingColumns, outgoingByID, -key.Number)
		return out.Card().Name(), err
	}
	ref, err := one(ctx, t, func(r *portfolio.Ref) []any { return []any{&r.Repo, &r.Key} },
		`SELECT name, coalesce((SELECT key FROM filings WHERE id = $2), '') FROM repos WHERE id = $1`, key.Repo, -key.Number)
	ref.Number = key.Number
	return ref.Name(), err
}

// refuseCycle reads only what the blocker waits for, at any remove and of any origin.
func (t *tx) refuseCycle(ctx context.Context, link board.Link) error {
	edges, err := all(ctx, t, func(l *board.Link) []any { return []any{&l.From.Repo, &l.From.Number, &l.On.Repo, &l.On.Number} }, `
		WITH RECURSIVE reached (repo_id, number) AS (
			SELECT CAST($1 AS BIGINT), CAST($2 AS BIGINT)
			UNION
			SELECT e.on_repo_id, e.on_number FROM reached r JOIN edges e ON e.repo_id = r.repo_id AND e.number = r.number WHERE NOT e.removed
		)
		SELECT e.repo_id, e.number, e.on_repo_id, e.on_number
		FROM reached r JOIN edges e ON e.repo_id = r.repo_id AND e.number = r.number WHERE NOT e.removed`, link.On.Repo, link.On.Number)
	if err != nil {
		return err
	}
	waitsFor := map[board.Key][]board.Key{}
	for _, edge := range edges {
		waitsFor[edge.From] = append(waitsFor[edge.From], edge.On)
	}
	way := portfolio.Path(waitsFor, link.On, link.From)
	if way == nil {
		return nil
	}
	cycle := &commands.CycleError{}
	for _, key := range slices.Insert(way, 0, link.From) {
		name, err := t.nameOf(ctx, key)
		if err != nil {
			return err
		}
		cycle.Path = append(cycle.Path, name)
	}
	return cycle
}

// RemoveLink leaves a removed link behind, which a pass deletes once GitHub has no copy.
func (s *Store) RemoveLink(ctx context.Context, from board.Key, on commands.LinkTarget, by forge.Login) (origins []board.Origin, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := t.lockLinks(ctx); err != nil {
			return err
		}
		link, err := t.linkBetween(ctx, from, on)
		if err != nil {
			return err
		}
		const between = `repo_id = $1 AND number = $2 AND on_repo_id = $3 AND on_number = $4 AND (on_repo_id <> 0 OR on_name = $5)`
		origins, err = all(ctx, t, itself[board.Origin], `SELECT origin FROM edges WHERE NOT removed AND `+between, linkArgs(link)...)
		if err != nil || len(origins) == 0 || slices.Equal(origins, []board.Origin{board.FromText}) {
			return err
		}
		if err := t.exec(ctx, `DELETE FROM edges WHERE origin <> 'text' AND `+between, linkArgs(link)...); err != nil {
			return err
		}
		err = t.exec(ctx, `
			INSERT INTO edges (repo_id, number, origin, on_repo_id, on_number, on_name, seen, removed)
			VALUES ($1, $2, 'link', $3, $4, $5, '', TRUE)`, linkArgs(link)...)
		if err != nil {
			return err
		}
		if err := t.withdrawUnlinked(ctx, link.From); err != nil {
			return err
		}
		return t.linkChanged(ctx, link.From, board.Event{Type: board.EventUnlinked, By: by}, on.Name)
	})
	return origins, err
}
