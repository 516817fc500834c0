package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

// press is a command from the console or the API. It is stored when send is called.
func (b *bench) press(verb board.Verb, text string) board.Request {
	return board.Request{Key: board.RequestKey(fmt.Sprint("api/", b.Commit())), Verb: verb, Text: text, By: maintainer, MadeAt: b.now}
}

// drag is a command from the Project, which GitHub dates.
func (b *bench) drag(verb board.Verb) board.Request {
	return board.Request{Key: board.RequestKey(fmt.Sprint("drag-", b.Commit())), Verb: verb, By: maintainer, At: b.now.Add(b.skew).Truncate(time.Second)}
}

func (b *bench) send(request board.Request) { b.requests[1] = append(b.requests[1], request) }

// A word does something now, and returns what makes Drover hear of it.
type word func(*bench) (hear func())

func pressed(verb board.Verb) word {
	return func(b *bench) func() {
		request := b.press(verb, "")
		if verb == board.VerbBlock { // The text of the others would be a note, which gets a round.
			request.Text = "because"
		}
		return func() { b.send(request) }
	}
}

func dragged(verb board.Verb) word {
	return func(b *bench) func() {
		request := b.drag(verb)
		return func() { b.send(request) }
	}
}

// shown is a change to the issue that reads miss until it is heard.
func shown(change func(*bench), take func(from, into *boardtest.Issue)) word {
	return func(b *bench) func() {
		before := b.Snapshot().Issues[1]
		change(b)
		after := b.Snapshot().Issues[1]
		after.Labellings = slices.Clone(after.Labellings)
		after.Unlabellings = slices.Clone(after.Unlabellings)
		b.Issues[1].Issue = before.Issue
		return func() { take(after, b.Issues[1]) }
	}
}

func commented(command string) word {
	return shown(func(b *bench) { b.Comment(maintainer, 1, "/drover "+command) }, func(from, into *boardtest.Issue) {
		into.Comments = append(into.Comments, from.Comments[len(from.Comments)-1])
	})
}

func takeLabels(from, into *boardtest.Issue) {
	into.Labels, into.Labellings, into.Unlabellings = from.Labels, from.Labellings, from.Unlabellings
}

var (
	unlabelled = shown(func(b *bench) { b.Unlabel(maintainer, 1, "ready") }, takeLabels)
	relabelled = shown(func(b *bench) { b.Unlabel(maintainer, 1, "ready"); b.Label(maintainer, 1, "ready") }, takeLabels)
)

// sayBoth has the stop said this long after the word to proceed.
func sayBoth(b *bench, proceed, stop word, stopIs time.Duration) (hearProceed, hearStop func()) {
	if stopIs < 0 {
		hearStop = stop(b)
		b.wait(-stopIs)
		hearProceed = proceed(b)
	} else {
		hearProceed = proceed(b)
		b.wait(stopIs)
		hearStop = stop(b)
	}
	return hearProceed, hearStop
}

func TestTheLatestWordWins(t *testing.T) {
	testenv.Slow(t)
	pairs := map[string]struct{ proceed, stop word }{
		"retry by comment, block by console":   {commented("retry"), pressed(board.VerbBlock)},
		"retry by console, block by comment":   {pressed(board.VerbRetry), commented("block because")},
		"ready by comment, backlog by console": {commented("ready"), pressed(board.VerbBacklog)},
		"ready by comment, backlog by drag":    {commented("ready"), dragged(board.VerbBacklog)},
		"ready by console, backlog by comment": {pressed(board.VerbReady), commented("backlog")},
		"ready by console, backlog by drag":    {pressed(board.VerbReady), dragged(board.VerbBacklog)},
		"ready by drag, backlog by drag":       {dragged(board.VerbReady), dragged(board.VerbBacklog)},
		"ready by drag, backlog by comment":    {dragged(board.VerbReady), commented("backlog")},
		"ready by drag, label off":             {dragged(board.VerbReady), unlabelled},
		"ready by console, label off":          {pressed(board.VerbReady), unlabelled},
		"label on, backlog by console":         {relabelled, pressed(board.VerbBacklog)},
		"label on, block by console":           {relabelled, pressed(board.VerbBlock)},
	}
	for name, pair := range pairs {
		skews := []time.Duration{0}
		if strings.Contains(name, "console") { // Only its words are dated by the service.
			skews = append(skews, 10*time.Minute, -10*time.Minute)
		}
		for _, skew := range skews {
			for _, stopIs := range []time.Duration{10 * time.Second, 0, -10 * time.Second} {
				for _, heard := range []string{"together", "stop first", "stop last"} {
					t.Run(fmt.Sprintf("%s/skew %v/stop at %v/%s", name, skew, stopIs, heard), func(t *testing.T) {
						b := inReview(t, autoMerge)
						b.wait(time.Hour)
						b.skew = skew
						hearProceed, hearStop := sayBoth(b, pair.proceed, pair.stop, stopIs)
						first, second := hearProceed, hearStop
						if heard == "stop first" {
							first, second = second, first
						}
						b.wait(5 * time.Second)
						first()
						if heard != "together" {
							b.settle()
							b.wait(20 * time.Second)
						}
						second()
						b.settle()
						b.ci(forge.CheckPassed)
						b.settle()
						// A label that turns out to be off is believed, whenever it came off.
						labelIsOff := strings.HasSuffix(name, "label off") && heard == "stop last"
						same(t, "merged", len(b.Merges) == 1, stopIs < 0 && !labelIsOff)
					})
				}
			}
		}
	}
}

func TestWordsThatCameOneWayKeepTheirOrderWithinASecond(t *testing.T) {
	for name, words := range map[string][]word{
		"comments": {commented("block because"), commented("retry")},
		"console":  {pressed(board.VerbBlock), pressed(board.VerbRetry)},
	} {
		t.Run(name, func(t *testing.T) {
			b := inReview(t, autoMerge)
			b.skew = time.Minute
			for _, say := range words {
				say(b)()
			}
			b.ci(forge.CheckPassed)
			b.expect(board.Done, "", "merged")
		})
	}
}

func TestAnOverruledCommandIsAnswered(t *testing.T) {
	b := inReview(t, autoMerge)
	hear := commented("retry")(b)
	b.wait(10 * time.Second)
	b.send(b.press(board.VerbBlock, "Not yet."))
	b.settle()
	hear()
	b.expect(board.InReview, rule.BlockManual, "Not yet.")
	same(t, "answers", len(b.comments(1, "was blocked after this")), 1)
}

func TestABlockOutlastsAClosedIssue(t *testing.T) {
	b := inReview(t, autoMerge)
	b.say("/drover block Not yet.")
	b.SetOpen(1, false)
	b.settle()
	b.SetOpen(1, true)
	b.ci(forge.CheckPassed)
	b.expect(board.InReview, rule.BlockManual, "Not yet.")
}

func TestAStrangersEditAfterAConsoleApprovalVoidsItOnAFastClock(t *testing.T) {
	b := newBench(t, "")
	b.wait(time.Hour)
	b.skew = -10 * time.Minute
	b.Open(outsider, "Add a.txt", boardtest.Text("a.txt"), "backlog")
	b.settle()
	b.send(b.press(board.VerbReady, ""))
	b.wait(5 * time.Second)
	b.Edit(outsider, 1, poison)
	b.expect(board.Backlog, rule.BlockApproval, "after it was approved")
}

func TestAVerdictIsNotForWhatCameAfterIt(t *testing.T) {
	for _, late := range []bool{false, true} {
		b := newBench(t, "")
		b.file("task")
		b.claim(1)
		hear := commented("approve")(b)
		b.wait(10 * time.Second)
		b.report(1, job.Result{Deliverable: "Nobody has read this."})
		if late {
			b.settle()
		}
		hear()
		b.expect(board.InReview, "", "read the deliverable")
	}
}
