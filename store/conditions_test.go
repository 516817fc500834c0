package store_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/rule"
)

func TestSQLNamesNoKindOrClass(t *testing.T) {
	var names []string
	for _, kind := range job.Kinds() {
		names = append(names, string(kind))
	}
	for _, kind := range board.Kinds(func(board.Kind) bool { return true }) {
		names = append(names, string(kind))
	}
	for _, class := range rule.BlockClasses(func(rule.BlockClass) bool { return true }) {
		names = append(names, string(class))
	}
	literal := regexp.MustCompile(`\b(kind|blocked) *(=|<>|IN) *[('][^)\n]*?\b(` + strings.Join(names, "|") + `)'`)
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if found := literal.Find(source); found != nil && !strings.HasSuffix(file, "_test.go") {
			t.Errorf("%s has %s; take the condition from conditions.go", file, found)
		}
	}
}
