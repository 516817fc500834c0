package gate

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/secret"
)

var auto = job.Commands{Setup: job.Auto, Gate: job.Auto}

func scripts(list string) []byte { return []byte(`{"scripts": {` + list + `}}`) }

func TestVerdicts(t *testing.T) {
	for line, want := range map[job.Command]job.Verdict{
		"true": job.Passed, "sleep 200 & true": job.Passed, "seq 100000; false": job.Failed, "exit 139": job.Failed,
		"exit 137": job.NoVerdict, "kill $$": job.NoVerdict, "sleep 200": job.NoVerdict,
	} {
		t.Run(string(line), func(t *testing.T) {
			t.Parallel()
			sh := Shell{Dir: t.TempDir(), Env: process.Environment(), Start: process.Start, Secrets: new(secret.Set), Timeout: time.Minute}
			if line == "sleep 200" {
				sh.Timeout = 50 * time.Millisecond
			}
			got, err := Resolve(job.Commands{Gate: line}, nil).Judge(t.Context(), sh)
			if err != nil || got.Verdict != want || len(got.Output) > job.MaxOutput {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestASuiteOfMochasIsNoFailedTest(t *testing.T) {
	const summary = "  2 failing\n\n  1) sums\n       of integers\n         adds:\n     Error: no\n      at a.js:7\n\n  2) is alone:\n     Error: no\n"
	for name, printed := range map[string]string{
		"a list of tests": "  2) is alone\n  sums\n    of integers\n      1) adds\n      ✔ halves\n\n" + summary,
		"dots":            "  !.!\n\n" + summary,
		"CRLF":            strings.ReplaceAll(summary, "\n", "\r\n"),
		"colour":          strings.ReplaceAll(summary, "  1) ", "\x1b[0m  1) "),
	} {
		for _, line := range []job.Command{"cat printed; false", "cat printed; seq 5000; false"} {
			got, err := Resolve(job.Commands{Gate: line}, nil).Judge(t.Context(), commit{"printed": printed}.shell(t))
			failed := slices.Sorted(slices.Values(FailedTests(got.Output)))
			if err != nil || !slices.Equal(failed, []string{"adds", "is alone"}) {
				t.Errorf("%s, with %q: got %q, %v", name, line, failed, err)
			}
		}
	}
}

func TestFailedTestsAreNamedWhateverIsPrintedAfterThem(t *testing.T) {
	for printed, want := range map[string]string{
		"    --- FAIL: TestAdd/zero (0.00s)":                                      "TestAdd/zero",
		"FAILED tests/test_a.py::test_add - assert 1 == 2":                        "tests/test_a.py::test_add",
		"FAIL: test_add (test_a.Sums.test_add)":                                   "test_add",
		"ERROR: test_add (test_a.Sums.test_add) [zero]":                           "test_add [zero]",
		"  1) Failure:\nSumTest#test_add [test/sum_test.rb:4]:":                   "SumTest#test_add",
		"Failure: test_add(SumTest)":                                              "test_add(SumTest)",
		"test tests::adds ... FAILED":                                             "tests::adds",
		"  \x1b[1m● sums › adds\x1b[22m":                                          "sums › adds",
		" FAIL  src/a.test.ts > sums > adds":                                      "src/a.test.ts > sums > adds",
		"  1) a.spec.js:3:1 › adds ──────":                                        "a.spec.js:3:1 › adds",
		"not ok 3 - adds\r":                                                       "adds",
		"[ERROR]   SumTest.adds:12 expected: <2>":                                 "SumTest.adds",
		"FAIL\tapp [build failed]":                                                "",
		"ERROR: test_a (unittest.loader._FailedTest.test_a)\nImportError: no add": "",
	} {
		sh := commit{"printed": printed + "\n"}.shell(t)
		got, err := Resolve(job.Commands{Gate: "cat printed; seq 5000; false"}, nil).Judge(t.Context(), sh)
		if err != nil || strings.Join(FailedTests(got.Output), "|") != want || IsUnbuilt(got.Output) != (want == "") || len(got.Output) > job.MaxOutput {
			t.Errorf("%q gave %q, %v", printed, FailedTests(got.Output), err)
		}
	}
}
