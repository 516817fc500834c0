package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// facts lists all that a type declares, and which of that a caller must supply.
func facts(d *ast.Definition) (all []string, mandatory map[string]string) {
	all, mandatory = []string{fmt.Sprint(d.Name, " is ", d.Kind)}, map[string]string{}
	add := func(parent, fact string, t *ast.Type, fallback *ast.Value, input bool) string {
		fact = fmt.Sprintf("%s: %s", fact, t)
		if fallback != nil && fallback.Kind != ast.NullValue {
			fact += " = " + fallback.String()
		} else if input && t.NonNull {
			mandatory[fact] = parent
		}
		all = append(all, fact)
		return fact
	}
	for _, name := range slices.Concat(d.Interfaces, d.Types) {
		all = append(all, d.Name+" goes with "+name)
	}
	for _, value := range d.EnumValues {
		all = append(all, d.Name+"."+value.Name)
	}
	for _, f := range d.Fields {
		field := add(all[0], d.Name+"."+f.Name, f.Type, f.DefaultValue, d.Kind == ast.InputObject)
		for _, a := range f.Arguments {
			add(field, d.Name+"."+f.Name+"("+a.Name+")", a.Type, a.DefaultValue, true)
		}
	}
	return all, mandatory
}

func departures(t *testing.T, subset string) (found []string) {
	t.Helper()
	testenv.NPM(t, graphQLFile)
	github, err := loadSchema()
	if err != nil {
		t.Fatal(err)
	}
	for name, d := range gqlparser.MustLoadSchema(&ast.Source{Input: subset}).Types {
		if github.Types[name] == nil {
			found = append(found, "GitHub has no "+name)
			continue
		}
		ours, _ := facts(d)
		theirs, mandatory := facts(github.Types[name])
		for _, fact := range ours {
			if !slices.Contains(theirs, fact) {
				found = append(found, "not so on GitHub: "+fact)
			}
		}
		for fact, parent := range mandatory {
			if slices.Contains(ours, parent) && !slices.Contains(ours, fact) {
				found = append(found, "GitHub requires "+fact)
			}
		}
	}
	return found
}

func TestHubSchemaIsASubsetOfGitHubs(t *testing.T) {
	for _, d := range departures(t, hub.Schema) {
		t.Error(d)
	}
}

func TestSubsetCheckCanFail(t *testing.T) {
	for _, tc := range []struct{ old, changed, want string }{
		{"isPrivate: Boolean!", "isPrivate: Boolean", "not so on GitHub: Repository.isPrivate"},
		{"isPrivate:", "isSecret:", "not so on GitHub: Repository.isSecret"},
		{"issue(number: Int!)", "issue(number: ID!)", "not so on GitHub: Repository.issue(number)"},
		{"issue(number: Int!)", "issue", "GitHub requires Repository.issue(number)"},
		{"CONFLICTING", "CLASHING", "not so on GitHub: MergeableState.CLASHING"},
		{"PullRequestChangedFile", "ChangedFile", "GitHub has no ChangedFile"},
	} {
		found := strings.Join(departures(t, strings.ReplaceAll(hub.Schema, tc.old, tc.changed)), "\n")
		if !strings.Contains(found, tc.want) {
			t.Errorf("with %s: want %q, got %q", tc.changed, tc.want, found)
		}
	}
}
