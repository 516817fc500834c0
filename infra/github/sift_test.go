package github

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// flooded is a card with a pull request, on which a stranger and a maintainer write.
type flooded struct {
	*testing.T
	app                  *App
	hub                  *hub.Hub
	repo                 board.Repo
	card                 board.Card
	stranger, maintainer *hub.Person
}

const floodedRepo = "acme/app"

func newFlooded(t *testing.T) *flooded {
	t.Parallel()
	apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
	f := &flooded{T: t, app: apps[0], hub: github, stranger: github.As("stranger"), maintainer: github.As("maintainer")}
	repos, err := f.app.Repositories(t.Context(), id)
	f.ok(err)
	f.ok(github.Grant(floodedRepo, "maintainer", hub.Write))
	f.ok(github.Grant(floodedRepo, "stranger", hub.Read))
	f.repo = repos[0]
	number, err := f.maintainer.OpenIssue(floodedRepo, "Add a.txt", "We need it.")
	f.ok(err)
	f.card = board.Card{Key: board.Key{Repo: f.repo.ID, Number: number}, Lane: board.InReview}
	_, err = f.maintainer.Push(floodedRepo, f.card.Branch(), "Add it", hub.Files{"a.txt": "a\n"})
	f.ok(err)
	f.card.Pull, err = f.maintainer.OpenPull(floodedRepo, f.card.Branch(), "main", "Add it", "")
	f.ok(err)
	return f
}

func (f *flooded) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *flooded) comment(who *hub.Person, number, times int, text string) (ids []int64) {
	for range times {
		id, err := who.Comment(floodedRepo, number, text)
		f.ok(err)
		ids = append(ids, id)
	}
	return ids
}

// read keeps the notes on the card, as a pass does, and counts the calls.
func (f *flooded) read() (reading reconcile.Reading, calls int) {
	f.Helper()
	before := len(f.hub.Calls())
	reading, err := f.app.ReadCard(f.Context(), f.repo, f.card, "")
	f.ok(err)
	f.card.Sifted = reading.Sifted
	return reading, len(f.hub.Calls()) - before
}

// expect reads twice, and wants the maintainer's words both times, cheaply the second.
func (f *flooded) expect(maxCalls int, want ...string) {
	f.Helper()
	for _, again := range []bool{false, true} {
		reading, calls := f.read()
		if got := maintainersWords(reading); !slices.Equal(got, want) {
			f.Errorf("the maintainer has said %q, want %q", got, want)
		}
		if again && calls > maxCalls {
			f.Errorf("reading again took %d calls, want at most %d", calls, maxCalls)
		}
	}
}

func maintainersWords(reading reconcile.Reading) (words []string) {
	note := func(text forge.Writing) {
		if text.By == "maintainer" && text.Body != "" {
			words = append(words, text.Body)
		}
	}
	for _, comment := range slices.Concat(reading.Issue.Comments, reading.Pull.Comments) {
		note(comment.Writing)
	}
	for _, review := range slices.Concat(reading.Pull.Opinions, reading.Pull.Remarks) {
		note(review.Writing)
	}
	for _, thread := range reading.Pull.Threads {
		for _, comment := range thread.Comments {
			note(comment.Writing)
		}
	}
	return words
}

func TestAFloodOfCommentsIsReadOnceAndHidesNoCommand(t *testing.T) {
	testenv.Slow(t)
	f := newFlooded(t)
	noise := f.comment(f.stranger, f.card.Number, 1500, "/drover retry")
	f.comment(f.maintainer, f.card.Number, 1, "/drover block Wait.")
	f.comment(f.stranger, f.card.Number, 1501, "/drover retry")
	f.expect(3, "/drover block Wait.")

	// Deletions must not move a new command behind the cursor.
	f.comment(f.maintainer, f.card.Number, 1, "/drover cancel")
	for _, id := range noise[200:210] {
		f.ok(f.stranger.DeleteComment(floodedRepo, id))
	}
	f.comment(f.stranger, f.card.Number, 150, "+1")
	f.expect(3, "/drover block Wait.", "/drover cancel")

	f.comment(f.stranger, f.card.Pull, 150, "+1")
	deleted := f.comment(f.maintainer, f.card.Pull, 2, "Mind the cache.")
	f.comment(f.stranger, f.card.Pull, 300, "+1")
	f.expect(5, "/drover block Wait.", "/drover cancel", "Mind the cache.", "Mind the cache.")
	f.ok(f.maintainer.DeleteComment(floodedRepo, deleted[0]))
	f.expect(5, "/drover block Wait.", "/drover cancel", "Mind the cache.")

	f.comment(f.maintainer, f.card.Number, 1, "/drover ready")
	f.card = board.Card{Key: f.card.Key}
	reading, calls := f.read()
	if words := maintainersWords(reading); !reading.Skimmed || !slices.Contains(words, "/drover ready") || calls > 4 {
		t.Errorf("an issue that is no card gives %q in %d calls", words, calls)
	}
}

func TestAFloodOfReviewsAndThreadsIsReadOnceAndHidesNoReviewer(t *testing.T) {
	testenv.Slow(t)
	f := newFlooded(t)
	flood := func(from int) {
		for n := range 250 {
			f.ok(f.stranger.Review(floodedRepo, f.card.Pull, "Hm.", hub.LineComment{Path: "a.txt", Line: 1, Body: fmt.Sprint("Thread ", from+n)}))
		}
	}
	flood(0)
	f.ok(f.maintainer.Review(floodedRepo, f.card.Pull, "Not yet.", hub.LineComment{Path: "a.txt", Line: 1, Body: "Rename it."}))
	flood(250)
	f.expect(6, "Not yet.", "Rename it.") // The card, two people, the last reviews, and what is kept of two lists.

	// A reply in a thread that was passed over, and then buried among other replies.
	comments, err := f.maintainer.ReviewComments(floodedRepo, f.card.Pull)
	f.ok(err)
	passed := comments[150]
	if !strings.HasPrefix(passed.GetBody(), "Thread") {
		t.Fatalf("the comment is %q", passed.GetBody())
	}
	for n := range 400 {
		f.ok(f.stranger.Reply(floodedRepo, f.card.Pull, passed.GetID(), "Again."))
		if n == 200 {
			f.ok(f.maintainer.Reply(floodedRepo, f.card.Pull, passed.GetID(), "They are right."))
		}
	}
	f.expect(7, "Not yet.", "They are right.", "Rename it.")
}
