package job

// Limits on a Proof. A runner cuts to them, and the service cuts again.
const (
	// MaxProofList bounds each list of files, tests or notices.
	MaxProofList = 50
	// MaxProofText bounds a test's name, a notice's detail and a reason, in bytes.
	MaxProofText = 300
)

// ProofOptions is what a runner is told about proofs. The zero value is the default.
type ProofOptions struct {
	Off bool `json:"off,omitempty"`
	// TestFiles are patterns for the tests and fixtures that no convention finds.
	TestFiles []string `json:"test_files,omitempty"`
	// Doubted is that of the pull request's last Proof.
	Doubted []string `json:"doubted,omitempty"`
}

// Proof is what a runner has established about the tests of one head. No word of a coder's is in it.
type Proof struct {
	Head    SHA      `json:"head" doc:"The commit that it is about."`
	Base    SHA      `json:"base" doc:"Where the head forks from the base branch. The change is the difference between the two."`
	Old     OldTests `json:"old" doc:"Whether the old tests still hold."`
	New     NewTests `json:"new" doc:"Whether the new tests fail without the change."`
	Notices []Notice `json:"notices,omitempty" doc:"What else deserves a look, the weightiest first."`
	Doubted []string `json:"doubted,omitempty" doc:"The files of old tests that any round has weakened in answer to red checks. The gate cannot vouch for them."`
}

// NeedsPerson reports whether the change must not merge by itself.
func (p Proof) NeedsPerson() bool { return p.Old.Outcome == OldBroken || p.Old.Outcome == OldUnchecked }

// OldTests is how the base's tests, fixtures and gate configuration fare against the new code.
type OldTests struct {
	Outcome       OldOutcome `json:"outcome" doc:"untouched, hold, broken, excused by the issue, or unchecked."`
	LacksCoverage bool       `json:"lacks_coverage,omitempty" doc:"They hold although the gate failed, since it only wanted more coverage."`
	Added         []string   `json:"added,omitempty" doc:"Those of the files that the base lacks, which were taken out for the run."`
	TestRun
}

// OldOutcome says whether the old tests hold.
type OldOutcome string

// The outcomes of the old tests.
const (
	// OldUntouched is a change that leaves them as they are. Nothing was run.
	OldUntouched OldOutcome = "untouched"
	// OldHold is a gate that passes with the base's versions put back.
	OldHold OldOutcome = "hold"
	// OldBroken is a gate that passes only with the change's versions.
	OldBroken OldOutcome = "broken"
	// OldExcused is like OldBroken, but it takes only files that the brief lists to make the gate pass.
	OldExcused OldOutcome = "excused"
	// OldUnchecked is a change to them on which there is no verdict. Reason says why.
	OldUnchecked OldOutcome = "unchecked"
)

// NewTests is how the change's tests fare on the base, without the rest of the change.
type NewTests struct {
	Outcome NewOutcome `json:"outcome" doc:"fail or no-build if they bite. Otherwise pass, none, only-tests or unchecked."`
	TestRun
}

// NewOutcome says whether the new tests bite.
type NewOutcome string

// The outcomes of the new tests.
const (
	// NewNone is a change that adds or changes no test. Nothing was run.
	NewNone NewOutcome = "none"
	// NewFail is a gate that fails on the base, as it should.
	NewFail NewOutcome = "fail"
	// NewDoNotBuild is one that fails because the tests do not compile or load there.
	NewDoNotBuild NewOutcome = "no-build"
	// NewPass is a gate that passes on the base too. That is right for a refactoring.
	NewPass NewOutcome = "pass"
	// NewOnly is a change of nothing but tests, so there is no rest to leave out. Nothing was run.
	NewOnly NewOutcome = "only-tests"
	// NewUnchecked is new tests on which there is no verdict. Reason says why.
	NewUnchecked NewOutcome = "unchecked"
)

// Bite reports whether the tests notice that the rest of the change is missing.
func (o NewOutcome) Bite() bool { return o == NewFail || o == NewDoNotBuild }

// TestRun is a run of the gate on a mixture of the base's files and the change's.
type TestRun struct {
	Files     []string `json:"files,omitempty" doc:"The files that were swapped, or would have been."`
	MoreFiles int      `json:"more_files,omitempty" doc:"Counts further such files, past the limit."`
	Failed    []string `json:"failed,omitempty" doc:"The tests that failed, as far as the gate's output shows them."`
	Unbuilt   bool     `json:"unbuilt,omitempty" doc:"The tests did not compile or load."`
	Output    string   `json:"output,omitempty" doc:"The end of what a gate that did not pass has printed."`
	Reason    string   `json:"reason,omitempty" doc:"Completes the sentence 'There is no verdict, because …'."`
}

// RedChange is the Reason of a run that says nothing, since the gate fails without any file swapped.
const RedChange = "the gate does not pass on the change itself"

// Notice is something in a change that deserves a look. It holds nothing back.
type Notice struct {
	Kind   NoticeKind `json:"kind" doc:"flaky, skipped, removed, inseparable, no-test, suppressed, dependency, unlisted or was-red."`
	Path   string     `json:"path,omitempty" doc:"The file. It is absent for the whole change."`
	Line   int        `json:"line,omitempty" doc:"The line in the head's file. It is absent for the whole file."`
	Detail string     `json:"detail,omitempty" doc:"Plain text from the repository, such as the line or the dependency's name."`
}

// NoticeKind says what a Notice is about.
type NoticeKind string

// The kinds of notice, the weightiest first.
const (
	// FlakyGate is a gate that both failed and passed on one tree. Detail names the tests, if it can.
	FlakyGate NoticeKind = "flaky"
	// SkippedTest is a new marker that skips a test, or that runs one alone.
	SkippedTest NoticeKind = "skipped"
	// RemovedTest is a test, named by Detail, that the change has in no file any more.
	RemovedTest NoticeKind = "removed"
	// Inseparable is a source file with changed tests that could not be told from its code.
	Inseparable NoticeKind = "inseparable"
	// NoTest is a change of code that adds or changes no test.
	NoTest NoticeKind = "no-test"
	// SuppressedLint is a new comment or attribute that silences a linter or a type checker.
	SuppressedLint NoticeKind = "suppressed"
	// NewDependency is a package that a manifest did not name before.
	NewDependency NoticeKind = "dependency"
	// UnlistedFile is code beyond the files that the brief lists, if it lists any.
	UnlistedFile NoticeKind = "unlisted"
	// RedOnTheWay is a gate that failed on an earlier commit of the job. Detail names the tests, if it can.
	RedOnTheWay NoticeKind = "was-red"
)
