package board_test

import (
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/rule"
)

// calls settles the bench, and lists what people have been called for.
func (b *bench) calls() (needs []rule.Need) {
	b.settle()
	for _, event := range b.events {
		if event.Type == board.EventCalled {
			needs = append(needs, event.Call().Need)
		}
	}
	return needs
}

func TestAPersonIsCalledOnceForAMerge(t *testing.T) {
	b := inReview(t, "merge: {auto: false}")
	same(t, "the calls before CI", b.calls(), []rule.Need{rule.NeedMerge})
	for _, state := range []forge.CheckState{forge.CheckPending, forge.CheckPassed, forge.CheckPending, forge.CheckPassed} {
		b.ci(state)
		b.wait(time.Minute)
		b.settle()
	}
	b.say("/drover help")
	b.wait(72 * time.Hour)
	same(t, "the calls", b.calls(), []rule.Need{rule.NeedMerge})
}

func TestAPersonIsCalledForEachQuestion(t *testing.T) {
	b := newBench(t, "")
	b.file()
	b.ask("Nil,\nor empty?")
	same(t, "the calls", b.calls(), []rule.Need{rule.NeedAnswer})
	same(t, "the words", b.events[len(b.events)-1].Call().Words, "Nil,\nor empty?")
	b.say("What do you mean?")
	b.ask("Nil,\nor empty?")
	same(t, "the calls", b.calls(), []rule.Need{rule.NeedAnswer, rule.NeedAnswer})
}

func TestWhatMakesACauseNew(t *testing.T) {
	blockedBy := func(class rule.BlockClass, reason string) board.Card {
		return board.Card{Lane: board.Ready, Status: board.Status{Block: &rule.Block{Class: class, Reason: reason}}}
	}
	waiting := func(need rule.Need, next string) board.Card {
		return board.Card{Lane: board.InReview, Status: board.Status{Person: true, Need: need, NextAction: next}}
	}
	free := board.Card{Lane: board.Ready}
	loggedOut := blockedBy(rule.BlockAuth, "Logged out.")
	pushed := waiting(rule.NeedMerge, "")
	pushed.Evidence.Head = "next"
	offered := waiting(rule.NeedApproval, "")
	offered.Offers++
	refused := func(message string) board.Card {
		return board.Card{Lane: board.Ready, Blocks: board.Blocks{WriteError: message}}
	}
	for name, story := range map[string]struct {
		cards []board.Card
		apart time.Duration
		calls int
	}{
		"a block that passes by itself":  {[]board.Card{blockedBy(rule.BlockTransient, "Slow.")}, time.Minute, 0},
		"a block that lasts":             {[]board.Card{loggedOut, loggedOut, loggedOut}, 24 * time.Hour, 1},
		"a block that flaps all night":   {[]board.Card{loggedOut, free, loggedOut, free, loggedOut, free, loggedOut}, 4 * time.Hour, 1},
		"a block that is back next day":  {[]board.Card{loggedOut, free, loggedOut}, 24 * time.Hour, 2},
		"another reason in one class":    {[]board.Card{blockedBy(rule.BlockCI, "lint"), blockedBy(rule.BlockCI, "test")}, time.Minute, 2},
		"a refusal whose wording varies": {[]board.Card{refused("request 1"), refused("request 2")}, time.Minute, 1},
		"one of two reviewers answers":   {[]board.Card{waiting(rule.NeedReview, "ann and bo"), waiting(rule.NeedReview, "bo")}, time.Minute, 1},
		"a review and then a merge":      {[]board.Card{waiting(rule.NeedReview, ""), waiting(rule.NeedMerge, "")}, time.Minute, 2},
		"a new commit":                   {[]board.Card{waiting(rule.NeedMerge, ""), pushed}, time.Minute, 2},
		"a new deliverable":              {[]board.Card{waiting(rule.NeedApproval, ""), offered}, time.Minute, 2},
		"another action":                 {[]board.Card{waiting("", "undraft"), waiting("", "unlabel")}, time.Minute, 2},
	} {
		var was board.Card
		now := time.Unix(0, 0)
		calls := 0
		for _, card := range story.cards {
			now = now.Add(story.apart)
			decision := board.Decision{Card: card}.Calling(was, now)
			was = stored(decision.Card)
			calls += len(decision.Events)
		}
		same(t, name, calls, story.calls)
	}
}
