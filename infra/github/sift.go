package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
)

// A sieve reads a card's lists that anyone can add to. Of a long one it gives the
// first page, the last, and what may matter between them, and it notes where
// that is. So each page of strangers' entries costs one call, once.
type sieve struct {
	client
	canWrite func(context.Context, forge.Login) (bool, error)
	// before is what the card knew, and after what it is to know.
	before, after board.Sifted
	// skims is true for an issue that is no card, and so has nowhere to keep notes.
	// Then only a list's first and last page are read, and skimmed says if that left any out.
	skims, skimmed bool

	writers map[forge.Login]bool
}

// An entry is a comment, a review or a thread.
type entry interface {
	nodeID() forge.NodeID
	// matters is false for what only strangers have written.
	matters(context.Context, *sieve) (bool, error)
}

// A list is a connection of a node.
type list struct {
	owner                       forge.NodeID
	ownerType, field, entryType string
	// byReview is true of threads and their replies. GitHub records a review with
	// each, so nothing that matters is added while reviews, a count, stays the same.
	byReview bool
	reviews  int
}

func (l list) key() string { return string(l.owner) + " " + l.field }

type countedPage[Entry any] struct {
	connection[Entry]
	TotalCount int
}

// errShifted says that entries have come or gone before a cursor.
var errShifted = errors.New("a list of comments or reviews changed while it was read")

// sift completes a list from its first page.
func sift[Entry entry](ctx context.Context, s *sieve, l list, first connection[Entry]) ([]Entry, error) {
	if !first.PageInfo.HasNextPage {
		return first.Nodes, nil
	}
	if s.skims {
		s.skimmed = true
		if l.byReview { // Nothing in a thread makes an issue a card.
			return first.Nodes, nil
		}
		last, err := readPage[Entry](ctx, s, l, "last: 100", variables{})
		return distinct(first.Nodes, last.Nodes), err
	}
	if known, isKnown := s.before[l.key()]; isKnown && known.Reviews == l.reviews {
		rest, err := siftFrom[Entry](ctx, s, l, known)
		// GitHub may refuse a cursor whose entry is gone.
		if _, refused := errors.AsType[*reconcile.Refusal](err); !refused && !errors.Is(err, errShifted) {
			return distinct(first.Nodes, rest), err
		}
	}
	start := board.SiftedList{Cursor: first.PageInfo.cursor(), Passed: len(first.Nodes), Reviews: l.reviews}
	rest, err := siftFrom[Entry](ctx, s, l, start)
	return distinct(first.Nodes, rest), err
}

// siftFrom notes its progress page by page, so that a read that fails is not repeated whole.
func siftFrom[Entry entry](ctx context.Context, s *sieve, l list, at board.SiftedList) ([]Entry, error) {
	s.after[l.key()] = at
	entries, err := readKept[Entry](ctx, s, l, at.Kept)
	if err != nil {
		return nil, err
	}
	counted := at.Next != "" // Only then has Passed been set from the list's own total.
	for !at.Done {
		page, err := readPage[Entry](ctx, s, l, "first: 100, after: $after", variables{"after": githubv4.String(at.Cursor)})
		if err != nil {
			return nil, err
		}
		if at.Next != "" && (len(page.Nodes) == 0 || page.Nodes[0].nodeID() != at.Next) {
			return nil, errShifted
		}
		if !page.PageInfo.HasNextPage && !l.byReview {
			// A review that was begun long ago appears at its old place when it is submitted.
			if counted && page.TotalCount > at.Passed+len(page.Nodes) {
				return nil, errShifted
			}
			s.after[l.key()] = stoppedBefore(page, at)
			return append(entries, page.Nodes...), nil
		}
		kept, err := keep(ctx, s, page.Nodes)
		if err != nil {
			return nil, err
		}
		entries = append(entries, kept...)
		at.Kept = slices.Concat(at.Kept, idsOf(kept))
		if l.entryType == "IssueComment" {
			at.SkippedComments += len(page.Nodes) - len(kept)
		}
		at.Passed += len(page.Nodes)
		at.Cursor = page.PageInfo.cursor()
		at.Next = ""
		at.Done = !page.PageInfo.HasNextPage
		s.after[l.key()] = at
	}
	return entries, nil
}

// stoppedBefore leaves the cursor before the last page, where new entries will appear.
func stoppedBefore[Entry entry](last countedPage[Entry], at board.SiftedList) board.SiftedList {
	at.Passed = last.TotalCount - len(last.Nodes)
	if len(last.Nodes) > 0 {
		at.Next = last.Nodes[0].nodeID()
	}
	return at
}

func readPage[Entry entry](ctx context.Context, s *sieve, l list, bounds string, variables variables) (countedPage[Entry], error) {
	variables["id"] = string(l.owner)
	pages, err := queryEach[countedPage[Entry]](ctx, s.client, variables, []string{"node(id: $id)", "... on " + l.ownerType, l.field + "(" + bounds + ")"})
	if err != nil {
		return countedPage[Entry]{}, err
	}
	return pages[0], nil
}

// readKept leaves out the entries that have been deleted.
func readKept[Entry entry](ctx context.Context, s *sieve, l list, ids []forge.NodeID) (entries []Entry, err error) {
	for batch := range slices.Chunk(ids, 100) {
		variables := variables{}
		var selections [][]string
		for i, id := range batch {
			variables[fmt.Sprint("id", i)] = string(id)
			selections = append(selections, []string{fmt.Sprintf("node(id: $id%d)", i), "... on " + l.entryType})
		}
		found, err := queryEach[Entry](ctx, s.client, variables, selections...)
		if err != nil {
			return nil, err
		}
		entries = append(entries, slices.DeleteFunc(found, func(e Entry) bool { return e.nodeID() == "" })...)
	}
	return entries, nil
}

func keep[Entry entry](ctx context.Context, s *sieve, entries []Entry) (kept []Entry, err error) {
	for _, e := range entries {
		matters, err := e.matters(ctx, s)
		if err != nil {
			return nil, err
		}
		if matters {
			kept = append(kept, e)
		}
	}
	return kept, nil
}

func idsOf[Entry entry](entries []Entry) (ids []forge.NodeID) {
	for _, e := range entries {
		ids = append(ids, e.nodeID())
	}
	return ids
}

// distinct allows for entries that deletions have moved up to the first page.
func distinct[Entry entry](first, rest []Entry) []Entry {
	listed := idsOf(first)
	return append(first, slices.DeleteFunc(rest, func(e Entry) bool { return slices.Contains(listed, e.nodeID()) })...)
}

func (p pageInfo) cursor() string {
	if p.EndCursor == nil {
		return ""
	}
	return string(*p.EndCursor)
}
