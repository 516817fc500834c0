package console

import (
	"context"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/health"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/session"
	"github.com/drover/drover/app/setup"
)

const markup = `"'><xmp>`

// fill gives every exported field a value, and every text markup, so that a
// template takes the branches that only rare states reach.
func fill(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(markup)
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int, reflect.Int64:
		value.SetInt(2)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if field.IsExported() || field.Anonymous {
				fill(inner)
			}
		}
	default:
	}
}

type someGitHub struct{}

func (someGitHub) Site() setup.Site { return setup.Site{Web: "https://github.invalid"} }

func (someGitHub) DefaultBranch(context.Context, board.Repo) (string, error) { return "main", nil }

func (someGitHub) Patches(context.Context, board.Repo, int, int) (forge.Patches, error) {
	return forge.Patches{}, nil
}

func expectText[Page any](t *testing.T, pages templates, name string, adjust ...func(*Page)) {
	framed := frame[Page]{Viewer: viewer{session.Session{Kind: session.Operator}}}
	fill(reflect.ValueOf(&framed.Page).Elem())
	for _, change := range adjust {
		change(&framed.Page)
	}
	var page strings.Builder
	if err := pages[name].Execute(&page, framed); err != nil {
		t.Error(err)
	} else if strings.Contains(page.String(), "<xmp") || !strings.Contains(page.String(), "&lt;xmp&gt;") {
		t.Errorf("the page %s does not show its texts as text", name)
	}
}

func TestEveryTextOnEveryPageStaysText(t *testing.T) {
	pages := parseTemplates((&Console{Now: time.Now, Health: &health.Health{GitHub: someGitHub{}}}).functions())
	expectText[needsPage](t, pages, "needs")
	for _, isList := range []bool{false, true} {
		expectText(t, pages, "board", func(p *boardPage) { p.IsList, p.IsEmpty = isList, false })
	}
	expectText[cardPage](t, pages, "card")
	expectText(t, pages, "card", func(p *cardPage) { p.Evidence[0].Type = job.PlainText })
	expectText[diffPage](t, pages, "diff")
	for _, kind := range []job.EntryKind{job.StepEntry, job.PromptEntry, job.MessageEntry, job.PlanEntry, job.ToolEntry, job.DiffEntry} {
		expectText(t, pages, "attempt", func(p *attemptPage) {
			p.Transcript.Passages[0].Entry = job.Entry{Kind: kind, Text: markup + "\n+" + markup}
		})
	}
	expectText[portfolioPage](t, pages, "portfolio")
	expectText[runnersPage](t, pages, "runners")
	expectText[notificationsPage](t, pages, "notifications")
	expectText[destinationPage](t, pages, "destination")
	expectText(t, pages, "destination", func(p *destinationPage) { p.Added = nil })
	expectText[tokenPage](t, pages, "token")
	expectText[reposPage](t, pages, "repos")
	expectText[repoPage](t, pages, "repo")
	expectText[doctorPage](t, pages, "doctor")
	expectText[accountsPage](t, pages, "accounts")
	expectText[startPage](t, pages, "start")
	expectText(t, pages, "start", func(p *startPage) { p.Coder, p.Card = nil, nil })
	expectText[signInPage](t, pages, "signin")
	expectText[refusalPage](t, pages, "refusal")
}

func TestASearchIsToldInTriesAsInThePullRequest(t *testing.T) {
	var run attempt
	run.Result = &job.Result{Search: &job.Search{Chosen: 3, Generations: 4, Rung: job.BestOfKRung}}
	var facts strings.Builder
	err := parseTemplates((&Console{Now: time.Now}).functions())["card"].ExecuteTemplate(&facts, "attempt-facts", run)
	if err != nil || !strings.Contains(facts.String(), "try 3 of 4, from the rung best-of-k") {
		t.Errorf("got %s, %v", &facts, err)
	}
}

func TestACancelledNeighbourIsShownAsCancelled(t *testing.T) {
	withdrawn := query.Neighbour{Node: portfolio.Node{Card: "acme/app@v2", Lane: board.Cancelled}, State: portfolio.Satisfied}
	var list strings.Builder
	err := parseTemplates((&Console{Now: time.Now}).functions())["card"].ExecuteTemplate(&list, "neighbours", []query.Neighbour{withdrawn})
	if err != nil || !strings.Contains(list.String(), "acme/app@v2 · cancelled") {
		t.Errorf("got %s, %v", &list, err)
	}
}
