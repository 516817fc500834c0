package board

import (
	"reflect"
	"slices"
	"testing"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/testenv"
)

func TestEveryKindOfCardHasARowAndRules(t *testing.T) {
	for _, kind := range testenv.Constants[Kind](t) {
		if kind.row().kind != kind {
			t.Errorf("kinds has no row for %s", kind)
		}
		if len(kind.rules()) == 0 {
			t.Errorf("%s has no rules", kind)
		}
	}
}

func TestEveryKindOfJobBelongsToAKindOfCard(t *testing.T) {
	for _, work := range job.Kinds() {
		cards := Kinds(func(kind Kind) bool { return kind.does(work) })
		if work.IsSideWork() != (len(cards) == 0) {
			t.Errorf("%s is among the jobs of %v; only side work is among none", work, cards)
		}
	}
}

func TestEveryCommandHasAWholeRow(t *testing.T) {
	if declared := testenv.Constants[Verb](t); !slices.Equal(declared, Verbs()) {
		t.Errorf("the constants are %v, and commandTable has %v", declared, Verbs())
	}
	for _, row := range commandTable() {
		if row.effect == 0 || (row.obey == nil) != row.verb.IsOneOff() || len(row.forms) == 0 {
			t.Errorf("%s lacks its effect, its function or a form", row.verb)
		}
		for _, form := range row.forms {
			checkForm(t, row.verb, form)
		}
	}
}

func checkForm(t *testing.T, verb Verb, form commandForm) {
	t.Helper()
	if form.help == "" {
		t.Errorf("%s has a form without help", verb)
	}
	switch button := form.button; {
	case button == nil:
	case button.Rank == 0 || button.Label == "" || button.fits == nil:
		t.Errorf("the button of %s lacks its rank, its label or the cards that it fits", verb)
	case (form.argument != "") != (button.Ask != ""):
		t.Errorf("the button of %s must ask for a text if the command takes one, and only then", verb)
	case button.Ask != "" && button.Effect == "":
		t.Errorf("the button of %s asks for a text, so it must say its effect", verb)
	}
}

// The digest is that of format 7, which cards with a checkpoint have stored.
func TestAnUpgradeKeepsCheckpoints(t *testing.T) {
	order := job.Order{
		Kind:     job.Fix,
		Brief:    job.Brief{Issue: 7, Title: "A title", Spec: "Text.", Requirements: []job.Requirement{{ID: "r1", Text: "One."}, {ID: "r2", Text: "Two."}}, Files: []string{"a", "b"}},
		Feedback: job.Feedback{Comments: []job.Comment{{ID: "c", Author: "ada", Body: "No.", DiffPlace: job.DiffPlace{Path: "a", Line: 3}}}},
	}
	if got := workOf(Job{Order: order, Heads: []job.SHA{"abc"}}); got != "75ac1b7e0c8ba62f09d617b5913dcb4922c4c18df2468eb154c2712fca5c7fd7" {
		t.Errorf("the digest is %s", got)
	}
}

func TestEveryFieldOfAPendingWriteGivesItsWriteBack(t *testing.T) {
	for field := range reflect.TypeFor[PendingWrite]().Fields() {
		if field.Type.Kind() != reflect.Pointer {
			continue
		}
		write := reflect.Zero(field.Type.Elem()).Interface().(forge.Write)
		if !pendingOf(write).is(write) {
			t.Errorf("a %T is lost", write)
		}
	}
}

func TestEveryBlockClassIsReadBackFromItsEvent(t *testing.T) {
	for _, class := range rule.BlockClasses(rule.BlockClass.IsKnown) {
		event := blockedEvent(rule.Block{Class: class, Reason: "budget: a reason"})
		if got := event.BlockClass(); got != class {
			t.Errorf("%s is read as %q", class, got)
		}
	}
	for _, other := range []Event{
		{Type: EventBlocked, Detail: "GitHub refused to create the issue: no"},
		{Type: EventFailed, Detail: "timeout: the coder took too long"},
	} {
		if got := other.BlockClass(); got != "" {
			t.Errorf("%v is read as a block of class %s", other, got)
		}
	}
}
