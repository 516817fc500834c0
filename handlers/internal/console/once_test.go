package console

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	anyForm   = regexp.MustCompile(`(?is)(<form\b[^>]*>).*?</form>`)
	textField = regexp.MustCompile(`<textarea|<input (?:id|name|type="(?:text|url|password)")`)
)

func TestEveryFormGetsAKeyAndKeepsItsText(t *testing.T) {
	names, _ := fs.Glob(files, "*/*.html")
	posted := 0
	for _, name := range names {
		source, _ := files.ReadFile(name)
		for _, match := range anyForm.FindAllStringSubmatch(string(source), -1) {
			form, tag := match[0], match[1]
			if strings.Contains(tag, `id="filter"`) {
				continue
			}
			posted++
			if !strings.Contains(string(withKey([]byte(form), "key")), `name="`+keyField+`"`) {
				t.Errorf(`%s: %s gets no key; give it method="post"`, name, tag)
			}
			if strings.Contains(form, `name="`+keyField+`"`) || strings.Contains(form, "formaction") {
				t.Errorf("%s: %s has a key of its own, or a second action", name, tag)
			}
			staysOnPage := strings.Contains(tag, "data-act")
			if staysOnPage && textField.MatchString(form) && (!strings.Contains(tag, ` id="`) || !strings.Contains(form, `class="problem"`)) {
				t.Errorf("%s: %s takes text, so it needs an id and a place for its problem", name, tag)
			}
		}
	}
	if posted == 0 {
		t.Error("no form was found")
	}
}

// TestEveryPostRunsOnce reads the table of routes, since a handler cannot be asked what it is made of.
func TestEveryPostRunsOnce(t *testing.T) {
	// useLink calls once itself, and signing out twice does no harm.
	runsOnce := []string{"c.act(", "show(", "c.signedIn(", "c.useLink", "c.signOut"}
	names, _ := filepath.Glob("*.go")
	routes := 0
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			entry, isEntry := node.(*ast.KeyValueExpr)
			if !isEntry || !strings.HasPrefix(types.ExprString(entry.Key), `"POST `) {
				continue
			}
			routes++
			handler := types.ExprString(entry.Value)
			if !slices.ContainsFunc(runsOnce, func(start string) bool { return strings.HasPrefix(handler, start) }) {
				t.Errorf("%s: %s would run again if it were sent again; serve it with act or show", name, handler)
			}
		}
	}
	if routes == 0 {
		t.Error("no route was found")
	}
}
