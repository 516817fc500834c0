package history

import (
	"path"
	"regexp"
	"slices"
)

var (
	testFolder = regexp.MustCompile(`(?i)^(t|specs?|features)/|(^|/)(tests?|testdata|test[_-]\w+|[^/]+[._-]tests?|e2e|fixtures|__(tests|fixtures|snapshots|mocks)__)/`)
	testName   = regexp.MustCompile(`^(tests?\.\w+|test[_-].*|conftest\.py|.*[._-](tests?|spec)\.[\w.]+|.*\.test-d\.ts|.*(Tests?|Spec)\.\w+|.*\.(t|bats|phpt|snap))$`)
	goTest     = regexp.MustCompile(`_test\.go$|(^|/)testdata/`)
)

// isTest tells test files and their data from the code that they test, by the usual names.
func isTest(file string) bool {
	// Go has a rule of its own, and packages with names such as spec and fixtures.
	if path.Ext(file) == ".go" {
		return goTest.MatchString(file)
	}
	return testFolder.MatchString(file) || testName.MatchString(path.Base(file))
}

// HasTests reports whether the commit adds, changes or removes a test file.
func (c Commit) HasTests() bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool { return isTest(change.Path) })
}
