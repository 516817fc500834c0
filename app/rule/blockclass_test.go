package rule

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/drover/drover/infra/testenv"
)

func TestEveryBlockClassHasARow(t *testing.T) {
	doc, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "lifecycle.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, class := range testenv.Constants[BlockClass](t) {
		if _, found := blockClasses[class]; !found {
			t.Errorf("blockClasses has no row for %s", class)
		}
		if !regexp.MustCompile("(?m)^\\|[^|]*`" + string(class) + "`").Match(doc) {
			t.Errorf("the table of blocks in docs/lifecycle.md has no row for %s", class)
		}
	}
}
