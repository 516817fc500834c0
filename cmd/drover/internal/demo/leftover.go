package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// leaveWork files issues that nobody sees through, so that the console has
// cards in every lane, and something that needs its reader.
func (w *world) leaveWork(ctx context.Context) error {
	var errs []error
	person, app, lib := w.hub.As(maintainer), w.repos[0], w.repos[len(w.repos)-1]
	file := func(repo, title, text string, labels ...string) int {
		number, err := person.OpenIssue(repo, title, text, labels...)
		errs = append(errs, err)
		return number
	}
	after := func(number int) string { return fmt.Sprintf("\nDepends on %s#%d\n", app, number) }

	version := file(app, "Print the version", body("Bug reports never say which greeter they are about.\n", "version.sh shall print the version.", "version.sh (new)"), "ready")
	languages := file(app, "Greet people in their own language", body(
		"Everyone is greeted in English, whatever `LANG` says. Start with **French** and **German**, and keep English for the rest.\n",
		"When LANG starts with fr or de, the greeter shall use that language.\n- If the language is unknown, the greeter shall use English.",
		"greet.sh\n- tests/languages.sh (new)"), "ready")
	farewell := file(app, "Translate the farewell", body("The farewell should match the greeting.\n"+after(languages), "When LANG starts with fr, bye.sh shall print Au revoir.", "bye.sh"), "ready")
	file(app, "List the languages in the README", body("Nobody can guess which there are.\n"+after(farewell), "The README shall list each language.", "README.md"), "ready")
	file(lib, "Pass the guest's language on", body("Guests choose a language when they book.\n"+after(languages), "welcome.sh shall hand LANG to the greeter.", "welcome.sh"), "ready")
	file(app, "Make it faster", "It feels slow.\n", "ready")
	file(app, "Add colour to the greeting", body("Terminals can do better than grey.\n", "The greeter shall print the name in bold.", "greet.sh"), "backlog")
	file(lib, "Compare MIT and Apache", "We need to choose a licence.\n\n## Acceptance criteria\n- The comparison shall recommend one.\n", "task", "ready")

	licence := file(lib, "Add a licence", body("Others cannot use this without one.\n", "The project shall have a licence.", "LICENSE.md (new)"))
	_, err := person.Comment(lib, licence, "/drover ready\n/drover block We have yet to choose between MIT and Apache.")
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	return w.passCI(ctx, portfolio.Ref{Repo: forge.RepoName(app), Number: version})
}

// passCI leaves a pull request waiting for its review.
func (w *world) passCI(ctx context.Context, ref portfolio.Ref) error {
	var card query.Card
	err := until(ctx, func() (_ bool, err error) {
		if card, err = w.cards.Card(ctx, access.Operator(), query.CardQuery{Card: ref.Name()}); errors.Is(err, query.ErrNoCard) {
			return false, nil
		}
		return card.PR != nil || card.Blocked != nil, err
	})
	if err != nil || card.PR == nil {
		return err
	}
	return w.hub.ReportCheck(string(ref.Repo), board.Key{Number: ref.Number}.Branch(), hub.Check{Name: lintCheck, Conclusion: "success"})
}

// leftoverScript keeps one coder at work for some minutes, so that there is a transcript to watch.
var leftoverScript = coder.Script{
	{Match: "which greeter they are about", Steps: []coder.Step{write("version.sh", "echo 1.0.0\n"), finish("Added version.sh.")}},
	{Match: "It feels slow", Steps: []coder.Step{{Say: "The greeter is one line of shell, and takes a millisecond. I found nothing to make faster."}}},
	{Match: "need to choose a licence", Steps: []coder.Step{{Say: "## Requirements\n- r1: done\n\n## Deliverable\n\nTake **MIT**: this is one line of shell.\n\n" +
		"| | MIT | Apache 2.0 |\n|---|---|---|\n| Length | a few paragraphs | several pages |\n| Express patent grant | no | yes |\n"}}},
	{Match: "greeted in English", Steps: slices.Concat(
		[]coder.Step{
			{Plan: []string{"Choose the word by LANG", "Test French, German and an unknown language", "Run the tests"}},
			{Say: "`greet.sh` has one fixed word. A `case` on the start of `LANG` covers both languages, and leaves English as the default."},
			write("greet.sh", "case $LANG in\n  fr*) word=Bonjour ;;\n  de*) word=Hallo ;;\n  *) word=Hello ;;\nesac\necho \"$word, ${1:-world}\"\n"),
			write("tests/languages.sh", "test \"$(LANG=fr_FR sh greet.sh Ada)\" = 'Bonjour, Ada'\ntest \"$(LANG=de_DE sh greet.sh Ada)\" = 'Hallo, Ada'\n"),
			{Say: "Now the tests. Being a script, I take my time, so that you can watch."},
		},
		slices.Repeat([]coder.Step{{Run: "sh test.sh && sleep 20"}}, 30),
		[]coder.Step{{Say: "## Requirements\n- r1: done\n- r2: done\n\n## Summary\nThe word now follows LANG.\n", Cost: 0.42}},
	)},
}
