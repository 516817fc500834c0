package landing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

// ProofLine is one thing that a proof has found. Every surface shows the same lines.
type ProofLine struct {
	Tone Tone   `json:"tone" enum:"good,plain,warning,bad" doc:"Whether it is good news."`
	Text string `json:"text" doc:"Plain text, with code spans."`
}

// Tone says how a line should strike a reviewer.
type Tone string

// The tones.
const (
	Good    Tone = "good"
	Plain   Tone = "plain"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

var toneSigns = map[Tone]string{Good: "✅", Plain: "➖", Warning: "⚠️", Bad: "❌"}

// String gives the line with its sign.
func (l ProofLine) String() string { return toneSigns[l.Tone] + " " + l.Text }

// ProofLines words a proof in three lines at most: the old tests, the new tests, and what else deserves a look.
func ProofLines(proof job.Proof) []ProofLine {
	lines := []ProofLine{oldTestsLine(proof.Old), newTestsLine(proof)}
	if remarks := summarizeNotices(proof.Notices); remarks != "" {
		lines = append(lines, ProofLine{Warning, "Worth a look: " + remarks + "."})
	}
	return lines
}

// ListProof adds those lines to a page.
func ListProof(page *prose.Page, proof job.Proof) {
	var rows []string
	for _, line := range ProofLines(proof) {
		rows = append(rows, line.String())
	}
	page.List(rows)
}

func oldTestsLine(old job.OldTests) ProofLine {
	switch files := swappedFiles(old.TestRun); old.Outcome {
	case job.OldUntouched:
		return ProofLine{Good, "The old tests are untouched."}
	case job.OldHold:
		if old.LacksCoverage {
			return ProofLine{Good, fmt.Sprintf("The old tests hold: %s, the gate only wants more coverage.", withOldFiles(old))}
		}
		return ProofLine{Good, fmt.Sprintf("The old tests hold: the gate passes %s.", withOldFiles(old))}
	case job.OldBroken:
		return ProofLine{Bad, "The old tests do not hold. " + brokenTests(old)}
	case job.OldExcused:
		if old.Reason != "" {
			return ProofLine{Warning, fmt.Sprintf("It changes %s, as the issue allows. The old tests gave no verdict, because %s.", files, reasonOf(old.TestRun))}
		}
		return ProofLine{Warning, "The old tests do not hold, but the issue lists the files that had to change. " + brokenTests(old)}
	default:
		return ProofLine{Bad, fmt.Sprintf("It changes %s, and the old tests gave no verdict, because %s.", files, reasonOf(old.TestRun))}
	}
}

// brokenTests is a sentence that names them, as far as the gate's output did.
func brokenTests(old job.OldTests) string {
	switch with := withOldFiles(old); {
	case old.Unbuilt:
		return prose.Sentence(with + ", they do not build")
	case len(old.Failed) > 0:
		return prose.Sentence(with + ", the gate fails at " + prose.Quoted(old.Failed))
	default:
		return prose.Sentence(with + ", the gate fails")
	}
}

// withOldFiles says what was put back for the old tests, and what was taken out.
func withOldFiles(old job.OldTests) string {
	restored := slices.DeleteFunc(slices.Clone(old.Files), func(file string) bool { return slices.Contains(old.Added, file) })
	switch {
	case len(old.Added) == 0:
		return "with the base's " + swappedFiles(old.TestRun)
	case old.MoreFiles > 0:
		return "without the changes to " + swappedFiles(old.TestRun)
	case len(restored) == 0:
		return "without the new " + prose.Quoted(old.Added)
	}
	return "with the base's " + prose.Quoted(restored) + ", and without the new " + prose.Quoted(old.Added)
}

func newTestsLine(proof job.Proof) ProofLine {
	switch added := proof.New; added.Outcome {
	case job.NewNone:
		return ProofLine{Plain, "There are no new tests."}
	case job.NewFail:
		if bitesOnlyByRewriting(proof) {
			return ProofLine{Plain, fmt.Sprintf("Only what it rewrote fails without the change: %s.", prose.Quoted(added.Failed))}
		}
		return ProofLine{Good, fmt.Sprintf("The new tests bite: they fail without the change, at %s.", cmp.Or(prose.Quoted(added.Failed), swappedFiles(added.TestRun)))}
	case job.NewDoNotBuild:
		return ProofLine{Good, "The new tests need the change: without it they do not build, so none of them ran."}
	case job.NewPass:
		// A change that breaks old tests is no refactoring of what they test.
		if proof.Old.Outcome == job.OldBroken && !proof.Old.Unbuilt {
			return ProofLine{Warning, "The changed tests pass without the change too, so they do not check it."}
		}
		return ProofLine{Warning, "The new tests pass without the change too, which is right only for a refactoring."}
	case job.NewOnly:
		return ProofLine{Plain, "It changes only tests, so there is no other code to try them without."}
	default:
		return ProofLine{Warning, fmt.Sprintf("The new tests gave no verdict without the change, because %s.", reasonOf(added.TestRun))}
	}
}

// bitesOnlyByRewriting reports whether the tests that fail on the base are old ones that do not hold.
// A rewritten snapshot always does that, so it is nothing in the change's favour.
func bitesOnlyByRewriting(proof job.Proof) bool {
	isOther := func(name string) bool { return !slices.Contains(proof.Old.Failed, name) }
	return proof.Old.Outcome == job.OldBroken && len(proof.New.Failed) > 0 && !slices.ContainsFunc(proof.New.Failed, isOther)
}

func swappedFiles(run job.TestRun) string {
	if run.MoreFiles > 0 {
		return prose.Counted(len(run.Files)+run.MoreFiles, "test file")
	}
	return cmp.Or(prose.Quoted(run.Files), "tests")
}

func reasonOf(run job.TestRun) string {
	return cmp.Or(strings.TrimSuffix(run.Reason, "."), "the runner does not say why")
}

// noticeWords names one notice of each kind, and several.
var noticeWords = map[job.NoticeKind]struct{ one, several string }{
	job.FlakyGate:      {"a flaky gate", "a flaky gate"},
	job.SkippedTest:    {"a newly skipped test", "newly skipped tests"},
	job.RemovedTest:    {"a removed test", "removed tests"},
	job.Inseparable:    {"tests that could not be run apart from their code", "tests that could not be run apart from their code"},
	job.NoTest:         {"code without any test", "code without any test"},
	job.SuppressedLint: {"a suppressed lint", "suppressed lints"},
	job.NewDependency:  {"a new dependency", "new dependencies"},
	job.UnlistedFile:   {"a file that the issue does not list", "files that the issue does not list"},
	job.RedOnTheWay:    {"a gate that was red on the way", "a gate that was red on the way"},
}

// namedInLine bounds a name in the one line of notices. The check run has it whole.
const namedInLine = 60

// summarizeNotices has a clause for each kind, in the notices' own order.
func summarizeNotices(notices []job.Notice) string {
	var kinds []job.NoticeKind
	names := map[job.NoticeKind][]string{}
	for _, notice := range notices {
		if !slices.Contains(kinds, notice.Kind) {
			kinds = append(kinds, notice.Kind)
		}
		if name := subjectOf(notice); name != "" {
			names[notice.Kind] = append(names[notice.Kind], markdown.Cut(name, namedInLine))
		}
	}
	var clauses []string
	for _, kind := range kinds {
		clause := nameOfKind(kind, len(names[kind]))
		if len(names[kind]) > 0 {
			clause += " (" + prose.Quoted(names[kind]) + ")"
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, "; ")
}

// subjectOf is what a reviewer knows a notice by: a test or a package by its name, and a marker by its file.
func subjectOf(notice job.Notice) string {
	if slices.Contains([]job.NoticeKind{job.FlakyGate, job.RemovedTest, job.NewDependency, job.RedOnTheWay}, notice.Kind) {
		return cmp.Or(notice.Detail, notice.Path)
	}
	return notice.Path
}

// nameOfKind falls back on the kind itself, since a newer runner may have further kinds.
func nameOfKind(kind job.NoticeKind, count int) string {
	if count > 1 {
		return cmp.Or(noticeWords[kind].several, string(kind))
	}
	return cmp.Or(noticeWords[kind].one, string(kind))
}
