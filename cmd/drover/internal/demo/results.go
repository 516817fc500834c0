package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/query"
)

// result is what became of one replayed commit.
type result struct {
	commit job.SHA
	title  string
	// work is the head of its pull request, if it got one.
	work job.SHA
	gate job.Gate
	// proof is nil if the commit got none.
	proof *job.Proof
	// redBase is true if setup or the gate failed before any change.
	redBase bool
	tests   testOutcome
	took    time.Duration
	cost    float64
	// cause says why it is held, and is empty if it was merged. The output goes with it.
	cause, output string
	remarks       []string
}

// testOutcome is what the real commit's tests made of a coder's work.
type testOutcome string

const (
	testsPassed testOutcome = "passed"
	testsFailed testOutcome = "failed"
	testsAbsent testOutcome = "none"
	testsNotRun testOutcome = "not run"
)

func (r result) isHeld() bool { return r.cause != "" }

func (r *result) hold(cause, output string) {
	r.cause = cause
	r.output = output
}

func (r *result) remark(text string) {
	if !slices.Contains(r.remarks, text) {
		r.remarks = append(r.remarks, text)
	}
}

// take keeps the latest verdict of the gate and the latest proof, and what the jobs had to do without.
func (r *result) take(run query.Run) {
	if run.Result == nil {
		return
	}
	if run.Result.Gate.Verdict != "" {
		r.gate = run.Result.Gate
	}
	r.proof = cmp.Or(run.Result.Proof, r.proof)
	for _, note := range slices.Concat(run.Result.Notes, job.RefusalNotes(run.Result.Refused, nil)) {
		r.remark(note)
	}
}

// These limits keep a row on one line, and a cause on one screen.
const (
	maxTitleCell   = 60
	maxCommandCell = 50
	maxOutputLines = 25
)

func (r result) gateCell() string {
	if r.redBase {
		return "fails on the base"
	}
	switch r.gate.Verdict {
	case "":
		return "not run"
	case job.GateNotFound:
		return "none found"
	case job.GateOff:
		return "off"
	default:
		return fmt.Sprintf("%s: %s", r.gate.Verdict, cell(r.gate.Command, maxCommandCell))
	}
}

func cell(text string, limit int) string {
	return markdown.Cut(strings.Join(strings.Fields(text), " "), limit)
}

func (w *world) showResults(played *replay, results []result) {
	if len(results) == 0 {
		return
	}
	for _, r := range results {
		w.explain(r)
		w.explainProof(r)
	}
	for _, remark := range slices.Concat(sharedRemarks(results), played.remarks) {
		w.print("%s\n", remark)
	}
	w.tabulate(results)
	merged := slices.DeleteFunc(slices.Clone(results), result.isHeld)
	w.print("\nMerged %d of %s, in a copy. Your repository is untouched.", len(merged), counted(len(played.commits), "commit"))
}

// explain gives the cause of a held commit, with the end of the output that shows it.
func (w *world) explain(r result) {
	if !r.isHeld() {
		return
	}
	w.print("%s is held: %s", r.commit.Short(), r.cause)
	var lines []string
	for line := range strings.Lines(markdown.Printable(r.output)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	for _, line := range lines[max(len(lines)-maxOutputLines, 0):] {
		w.print("  | %s", line)
	}
	w.print("")
}

// sharedRemarks says each remark once, after the commits that it is about.
func sharedRemarks(results []result) []string {
	var remarks []string
	commits := map[string][]string{}
	for _, r := range results {
		for _, remark := range r.remarks {
			if commits[remark] == nil {
				remarks = append(remarks, remark)
			}
			commits[remark] = append(commits[remark], r.commit.Short())
		}
	}
	for i, remark := range remarks {
		remarks[i] = strings.Join(commits[remark], ", ") + ": " + remark
	}
	return remarks
}

func (w *world) tabulate(results []result) {
	table := tabwriter.NewWriter(w.config.Out, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		if w.scripted { // Its work is the real commit, so the real tests need no column.
			cells = slices.Delete(cells, 5, 6)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("Commit", "Outcome", "Gate", "Old tests", "New tests", "Real tests", "Time", "Cost", "Issue")
	for _, r := range results {
		outcome := "merged"
		if r.isHeld() {
			outcome = "held"
		}
		cost := fmt.Sprintf("$%.2f", r.cost)
		if r.cost == 0 && !w.scripted {
			cost = "unreported"
		}
		oldTests, newTests := r.proofCells()
		row(r.commit.Short(), outcome, r.gateCell(), oldTests, newTests, string(r.tests), r.took.Round(time.Second).String(), cost, cell(r.title, maxTitleCell))
	}
	_ = table.Flush() // Nobody is there to be told that the output is closed.
}

// showWork says how to read what the user's coder wrote.
func (w *world) showWork(results []result) error {
	if w.scripted {
		return nil
	}
	var work []string
	for _, r := range results {
		if r.work != "" {
			work = append(work, r.work.Short())
		}
	}
	dir, err := w.hub.GitDir(w.repos[0])
	if err == nil && len(work) > 0 {
		w.print("See your coder's work with:\n\n  git -C %s show %s", quote(dir), strings.Join(work, " "))
	}
	return err
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}
