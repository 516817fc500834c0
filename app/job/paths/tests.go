package paths

import (
	"path"
	"regexp"
	"slices"
)

var (
	testFolder = regexp.MustCompile(`(?i)^(t|specs?|benches)/|^features/(support|steps|step_definitions)/|` +
		`(^|/)(tests?|testdata|testthat|testsuite|test[_-]\w+|[^/]+[._-]tests?|e2e|cypress|fixtures|snapshots|goldens?|__\w*(tests?|fixtures|snapshots|mocks)__)/|` +
		`(^|/)src/(\w+(?-i:Test)|testFixtures)/|(^|/)\w+(?-i:Tests)/`)
	// caseName is a file that a test framework finds and runs.
	caseName = regexp.MustCompile(`^(tests?\.\w+|test[_-].*|.*[._-](tests?|spec|unittest|cy)\.[\w.]+|.*\.test-d\.ts|.*(Tests?|Spec|[a-z]IT)\.\w+|.*\.(t|bats|phpt|feature))$`)
	// supportName is a file that only tests use.
	supportName = regexp.MustCompile(`^(conftest\.py|spec_helper\.\w+|.*\.(snap|snapshot|golden|ambr)|.*\.(approved|verified)\.\w+)$`)
	// shipped is where the JVM's and Ruby's layouts keep code, whatever its name is.
	shipped = regexp.MustCompile(`(^|/)src/main/(java|kotlin|scala|groovy)/|(^|/)(lib|app)/(.*/)?test(_\w+)?\.rb$`)
	// Go has a rule of its own, and packages with names such as spec and fixtures.
	goTest = regexp.MustCompile(`_test\.go$|(^|/)(testdata|tests?|e2e|test(utils?|helpers?|env|lib|support))/`)
)

// IsTest tells tests, with their helpers and their data, from the code that they
// test. It goes by the usual names, and by a policy's further patterns.
func IsTest(file string, patterns []string) bool {
	if slices.ContainsFunc(patterns, func(pattern string) bool { return Covers(pattern, file) }) {
		return true
	}
	if path.Ext(file) == ".go" {
		return goTest.MatchString(file)
	}
	return testFolder.MatchString(file) || IsTestCase(file) && !shipped.MatchString(file) || supportName.MatchString(path.Base(file))
}

// IsTestCase reports whether a test file is named as one that holds tests, unlike a helper or a fixture.
func IsTestCase(file string) bool { return caseName.MatchString(path.Base(file)) }
