package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
)

// word is something that the maintainer has said to a card, by any way.
type word struct {
	verb board.Verb
	text string
	key  board.RequestKey
	// at is the true time, which neither the service nor GitHub need know.
	at time.Time
	// comment is set for one in a comment, and storedAt once the store has one as a request.
	comment  forge.CommentID
	storedAt time.Time
	// isOneOff is true on a pull request that may have been handed back, whose card then does not hear it.
	isOneOff bool
	// restores counts those before it was stored.
	restores int
	// lost is true for a request that a restore has taken out of the store, and shown
	// while the status comment is by a pass that knew of it.
	lost, shown bool
}

func (o *oracle) says(number int, command string) *word {
	verb, text, _ := strings.Cut(command, " ")
	said := &word{verb: board.Verb(verb), text: text, at: now(), restores: o.w.restores}
	o.of(number).words = append(o.of(number).words, said)
	return said
}

// isKnownTo reports whether a pass had any way to know of the word.
func (w *word) isKnownTo(pass *call, issue *boardtest.Issue) bool {
	switch {
	case w.comment != 0:
		return slices.ContainsFunc(issue.Comments, func(comment forge.Comment) bool { return comment.ID == w.comment })
	case w.lost:
		return w.shown
	}
	return !w.storedAt.IsZero() && w.storedAt.Before(pass.loadedAt)
}

// isStopped reports whether the pass could know of a stop that no later word has lifted.
func (o *oracle) isStopped(pass *call, number int, issue *boardtest.Issue) bool {
	words := o.of(number).words
	for i, stop := range words {
		withdraws := stop.verb == board.VerbBacklog && issue.Parent == 0 // An epic can approve it again.
		if stop.verb != board.VerbBlock && !withdraws || !stop.isKnownTo(pass, issue) {
			continue
		}
		lifts := func(later *word) bool {
			// After a restore Drover asks whether the card was stopped, and a retry says that it may go on.
			return later.verb == board.VerbReady || later.verb == board.VerbRetry && (!withdraws || later.restores > stop.restores)
		}
		if !slices.ContainsFunc(words[i+1:], lifts) {
			return true
		}
	}
	return false
}

// statusShown is a pass's status comment reaching GitHub.
func (o *oracle) statusShown(pass *call, number int) {
	for _, said := range o.of(number).words {
		if said.restores == pass.restores {
			said.shown = !said.storedAt.IsZero() && said.storedAt.Before(pass.loadedAt)
		}
	}
}

// press is the maintainer in the console, who reads a card and a little later gives a command.
func (w *world) press(number int, command string) {
	_, seen, err := w.store.Peek(context.Background(), w.github.Key(number))
	if w.must(err); seen == nil {
		return
	}
	if command == "ready" && w.chance(0.5) {
		w.sayings++
		words := fmt.Sprint(poison, w.sayings)
		w.act(outsider, number, "slips in "+words, func() { w.github.Edit(outsider, number, w.github.Issues[number].Body+"\n"+words) })
	}
	w.after(w.upTo(10*time.Second), func() { w.submit(*seen, command) })
}

// submit is the console's command on a card as it was seen.
func (w *world) submit(seen board.Card, command string) {
	if w.anyReplica() == nil {
		return
	}
	number := seen.Number
	w.log("maintainer, in the console on #%d: %s", number, command)
	verb, text, _ := strings.Cut(command, " ")
	request := board.Request{Verb: board.Verb(verb), Text: text, By: maintainer, MadeAt: now()}
	if request.Verb == board.VerbReady || request.Verb == board.VerbApprove {
		request.Revision = seen.Revision()
	}
	code := poisonedCode(w.github.Issues[number], seen.Adoption.Head)
	w.oracle.commanded(number, command, append(code, poisons.FindAllString(seen.Title+"\n"+seen.Text(), -1)...))
	w.oracle.tally["console commands"]++
	w.request(number, request, w.oracle.says(number, command))
}

// drag is the maintainer on the Project. Only a webhook tells of it, which may be late.
func (w *world) drag(number int, verb board.Verb) {
	w.log("maintainer drags #%d to %s", number, verb)
	request := board.Request{Verb: verb, By: maintainer, At: now().Add(w.skew).Truncate(time.Second)}
	w.oracle.commanded(number, string(verb), poisonsIn(w.github.Issues[number]))
	said := w.oracle.says(number, string(verb))
	w.after(w.upTo(30*time.Second), func() {
		if w.anyReplica() != nil {
			w.log("the drag of #%d to %s arrives", number, verb)
			w.request(number, request, said)
		}
	})
}

func (w *world) request(number int, request board.Request, said *word) {
	w.sayings++
	request.Key = board.RequestKey(fmt.Sprint("request-", w.sayings))
	said.key = request.Key
	said.storedAt = now()
	said.restores = w.restores
	w.must(w.store.AddRequest(context.Background(), w.github.Key(number), request))
}

// changeMind is the maintainer who lets a card go on and soon stops it, or the reverse, each by any way.
func (w *world) changeMind(number int) {
	say := func(command string) {
		ways := []func(){func() { w.command(maintainer, number, command) }, func() { w.press(number, command) }}
		if verb := board.Verb(command); verb == board.VerbReady || verb == board.VerbBacklog {
			ways = append(ways, func() { w.drag(number, verb) })
		}
		oneOf(w.schedule, ways...)()
	}
	words := oneOf(w.schedule, []string{"retry", "block wait"}, []string{"ready", "backlog"})
	if w.chance(0.3) {
		slices.Reverse(words)
	}
	say(words[0])
	w.after(w.upTo(oneOf(w.schedule, time.Second, 10*time.Second)), func() { say(words[1]) })
}
