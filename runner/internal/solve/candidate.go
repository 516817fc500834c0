package solve

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/gate"
)

// Candidate is one generation, with what the tests made of it.
type Candidate struct {
	job.Candidate
	// Output is the end of what the tests printed, and Summary the coder's own account.
	Output, Summary string
	// Flawless says that the gate passes too, that no requirement is open, and that its proof needs no person.
	Flawless bool
	// Weakened says that it passes only with its own versions of the old tests. Output is then theirs.
	Weakened bool
	// Bites says that its new tests fail without the rest of it.
	Bites bool
	// Failure is why it was not tested.
	Failure *job.Failure
}

func (c Candidate) tested() bool { return c.Tests != "" }

func (c Candidate) metOutage() bool {
	return c.Failure != nil && (c.Failure.Class == job.Unavailable || c.Failure.Class == job.Infrastructure)
}

// standing orders candidates by evidence alone, the best first.
type standing int

const (
	flawless standing = iota
	passing
	// weakened comes before failing, since the issue may well ask for what the old tests forbid.
	weakened
	failing
	// unproven comes after failing, since work that hangs the tests tells the next coder nothing.
	unproven
	untested
)

func (c Candidate) standing() standing {
	switch c.Tests {
	case job.Passed:
		if c.Weakened {
			return weakened
		}
		if c.Flawless {
			return flawless
		}
		return passing
	case job.Failed:
		return failing
	case "":
		return untested
	default:
		return unproven
	}
}

// rank orders candidates by their standing, and then those that pass by their proof. Less is better.
func (c Candidate) rank() int {
	if c.Bites {
		return 2 * int(c.standing())
	}
	return 2*int(c.standing()) + 1
}

// isRed reports whether the candidate fails the tests, or the old ones.
func (c Candidate) isRed() bool { return c.Tests == job.Failed || c.Weakened }

var (
	// tally is the count with which pytest, Jest, Vitest, Cargo, Mocha, RSpec and TAP end.
	tally     = regexp.MustCompile(`\b(\d{1,6}) (?:failed|failing|failures?)\b|(?m:^[#ℹ] fail (\d{1,6})$)`)
	complaint = regexp.MustCompile(`(?im)^.*(\b(fail|failed|failure|not ok|error)\b|[✗✖×]).*$`)
)

// faults guesses how far a failure is from passing. The guess only orders
// failures, and never makes a winner.
func (c Candidate) faults() int {
	const countless = 1 << 20
	if !c.isRed() {
		return 0
	}
	if gate.IsUnbuilt(c.Output) {
		return countless
	}
	most := 0
	for _, match := range tally.FindAllStringSubmatch(c.Output, -1) {
		count, _ := strconv.Atoi(match[1] + match[2])
		most = max(most, count)
	}
	if most > 0 {
		return most
	}
	return max(len(complaint.FindAllString(c.Output, -1)), 1)
}

// noise differs between two runs of one failure: times, addresses and scratch folders.
var noise = regexp.MustCompile(`\b\d+(\.\d+)? ?([nµm]?s|seconds?)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d(\.\d+)?|0x[0-9a-f]{6,}|(/tmp|/var/folders)/\S+|\(cached\)`)

// symptom is the same for failures that are.
func (c Candidate) symptom() string {
	words := strings.Join(strings.Fields(noise.ReplaceAllString(c.Output, "")), " ")
	// A long output has been cut at its start, and noise moves that cut.
	return words[max(len(words)-job.MaxOutput/4, 0):]
}
