package gate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// suiteIndent starts the further lines of a test's title in Mocha's summary.
const suiteIndent = "       "

var (
	colour = regexp.MustCompile("\x1b\\[[\\d;]*m")
	// failedTest matches a line that names a test that has failed. The name is what its groups have.
	failedTest = regexp.MustCompile(`^\s*(?:` + strings.Join([]string{
		`--- FAIL: (\S+).*`,                            // Go
		`(?:FAILED|ERROR) (\S+::\S+).*`,                // pytest
		`(?:FAIL|ERROR): (\w+) \(.*?\)( \[.*\])?.*`,    // unittest
		`test (.+) \.\.\. FAILED`,                      // Cargo
		`● (.+)`,                                       // Jest
		`FAIL +(.+ > .+)`,                              // Vitest
		`not ok \d+ (?:- )?(.+)`,                       // TAP
		`✖ (.+) \([\d.]+ms\)`,                          // Node.js
		`\d+\) (.+?)(?::| ─+)?`,                        // Mocha, RSpec, PHPUnit, ExUnit and Playwright
		`([A-Z].*#test_.+?)(?: \[.*\])?:`,              // Minitest
		`(?:Failure|Error): (test[_:].*?\([\w:]+\)).*`, // test-unit
		`\[ERROR\] +(\w+\.\w+):\d+.*`,                  // Maven
		`(.+ > .+) FAILED`,                             // Gradle
		`Failed (\S+) \[.*`,                            // .NET
		`\[  FAILED  \] (\w+\.\w+).*`,                  // GoogleTest
		`FAIL(?:ED)?: (.+?)(?: \(at line \d+\))?`,      // Automake, and many a script
	}, "|") + `)\s*$`)
	// inSuites matches how Mocha's summary numbers a test's outermost suite, and has the test itself some lines below.
	inSuites = regexp.MustCompile(`(?m)^( *\d+\) ).*[^:\r\n]\r?\n(?:` + suiteIndent + `.*\n)*?` + suiteIndent + ` *(.+:)\r?$`)
	// numberedSuite matches the first of those lines.
	numberedSuite = regexp.MustCompile(`^\S*  \d+\) .*[^:\s]\s*$`)
	// noTestName is what those lines have for a file that did not load, or as a mere heading.
	noTestName = regexp.MustCompile(`^(Test suite failed to run|Console|Failure|Error|Skipped|\S+\.[cm]?[jt]sx?)$`)
	// unbuilt is code that no test could even load.
	unbuilt = regexp.MustCompile(`\[(build|setup) failed\]|(?m:^vet: )|could not compile|error (TS|CS)\d+|errors? during collection|` +
		`\b(SyntaxError|ImportError|ModuleNotFoundError|LoadError)\b|Cannot find (module|package)|Failed to (resolve import|load url)|Test suite failed to run|` +
		`:\d+: (fatal )?error: |undefined reference to|No rule to make target|COMPILATION ERROR|Compilation failed`)
	uncovered = regexp.MustCompile(`(?i)coverage.* (threshold|not reached|less than fail-under|below the expected minimum)|threshold.* not met|does not meet.* threshold`)
)

// FailedTests names the tests that a gate's output shows to have failed.
func FailedTests(output string) []string {
	var names []string
	plain := colour.ReplaceAllString(output, "")
	for line := range strings.Lines(inSuites.ReplaceAllString(plain, "$1$2")) {
		if name := failedTestIn(line); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func failedTestIn(line string) string {
	match := failedTest.FindStringSubmatch(colour.ReplaceAllString(line, ""))
	if match == nil || strings.Contains(line, "unittest.loader._FailedTest") {
		return ""
	}
	name := strings.Join(match[1:], "")
	if noTestName.MatchString(name) {
		return ""
	}
	return name
}

// IsUnbuilt reports whether a gate's output shows code that did not compile or load, and no test that failed.
func IsUnbuilt(output string) bool {
	return unbuilt.MatchString(colour.ReplaceAllString(output, "")) && FailedTests(output) == nil
}

// MachineFault is the Cause of a failure in which no test has failed. A test may print anything.
func MachineFault(output string) string {
	if FailedTests(output) != nil {
		return ""
	}
	return Cause(output)
}

// LacksOnlyCoverage reports whether a gate's output shows too little coverage, and no other fault.
func LacksOnlyCoverage(output string) bool {
	return uncovered.MatchString(output) && !IsUnbuilt(output) && FailedTests(output) == nil
}

// Limits on what highlights keep, in bytes.
const (
	maxHighlight  = 300
	maxHighlights = job.MaxOutput / 5
)

// highlights is a writer that keeps the first lines that tell of a failure, since
// much else may be printed after them.
type highlights struct {
	line []byte
	kept []string
	size int
	// inTitle says that the last line was kept, and may be a suite's name with the test's still to come.
	inTitle bool
}

func (h *highlights) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		h.line = append(h.line, piece[:min(len(piece), maxHighlight-len(h.line))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			h.endLine()
		}
	}
	return len(p), nil
}

func (h *highlights) endLine() {
	whole := strings.TrimSuffix(strings.ToValidUTF8(string(h.line), ""), "\n")
	line := strings.TrimSpace(whole)
	h.line = h.line[:0]
	continuesTitle := h.inTitle && strings.HasPrefix(whole, suiteIndent)
	h.inTitle = false
	switch {
	case h.size+len(whole) >= maxHighlights:
		return
	case mayTell(line) && (failedTestIn(line) != "" || IsUnbuilt(line)):
		h.kept = append(h.kept, line)
		h.size += len(line) + 1
		h.inTitle = numberedSuite.MatchString(whole)
	case continuesTitle:
		h.kept[len(h.kept)-1] += "\n" + whole
		h.size += len(whole) + 1
		h.inTitle = !strings.HasSuffix(line, ":")
	}
}

// mayTell spares the patterns most lines of a long output.
func mayTell(line string) bool {
	lower := strings.ToLower(line)
	return slices.ContainsFunc([]string{"fail", "error", "not ", "●", "✖", ") ", "#test_", "vet: ", "undefined", "no rule"}, func(word string) bool {
		return strings.Contains(lower, word)
	})
}

// before puts the lines that the end of an output lacks in front of it.
func (h *highlights) before(end string) string {
	lost := slices.DeleteFunc(slices.Clone(h.kept), func(line string) bool { return strings.Contains(end, line) })
	if len(lost) == 0 {
		return end
	}
	// What is left of the limit is for a note of the runner's.
	return strings.Join(lost, "\n") + "\n[…]\n" + process.Last(end, job.MaxOutput-2*maxHighlights)
}
