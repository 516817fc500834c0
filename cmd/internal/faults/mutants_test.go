package faults

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var mutate = flag.Bool("mutants", false, "run TestMutants, which compiles the service once for each")

// mutant is the product with one safeguard taken out.
type mutant struct {
	name, file, remove, instead string
	// breaks is the invariant that some history must then break.
	breaks string
}

var mutants = []mutant{
	{"fence", "app/dispatch/dispatch.go", "case a.Number != a.Job.Attempts:", "case false:", "fence"},
	{"expected head", "app/landing/merge.go", "Number: in.Pull.Number, Head: in.Pull.Head, Base", "Number: in.Pull.Number, Base", "evidence"},
	{"expected checks", "app/landing/next.go", "\tawaitExpected,\n", "", "evidence"},
	{"requested review", "app/landing/next.go", "\tawaitReviewers,\n", "", "evidence"},
	{"hold for old tests", "app/landing/next.go", "\tholdWeakenedTests,\n", "", "proof"},
	{"proof of each head", "app/landing/proof.go", "s.Proof.Head != in.Pull.Head || ", "", "proof"},
	{"trust in comments", "app/landing/words.go", "case in.lookup.TrustsText(text):", "case !text.Ours:", "untrusted text"},
	{"answered comments", "app/landing/delivery.go", "s.MarkAnswered(comment.ID)", "_ = comment", "(once|twice|evidence)"},
	{"trust in the thread", "app/board/thread.go", "&& lookup.TrustsText(comment.Writing)", "&& lookup.Trusts(comment.By)", "untrusted text"},
	{"screening", "app/board/screen.go", "if held == nil {", "if true {", "secrets"},
	{"revision", "app/board/revision.go", `if command.Revision == "" {`, "if true {", "untrusted text"},
	{"trust in the console", "app/board/request.go", "request.By.IsToken() || d.lookup.Trusts(request.By):", `request.Text != "" || d.lookup.Trusts(request.By):`, "untrusted text"},
	{"late note", "app/board/said.go", "order.Steering[:min(max(result.Steered, 0), len(order.Steering))]", "order.Steering", "lost word"},
	{"steered fix", "app/board/said.go", "return fix.ID == note.ID })", "return false })", "twice"},
	{"text of a retry", "app/board/said.go", "if !command.Verb.consumes(command.Text) {", "if false {", "lost word"},
	{"reply as an answer", "app/board/asking.go", "return by\n", "continue\n", "lost word"},
	{"trust in questions", "app/oneoff/hear.go", "if d.lookup.TrustsText(comment.Writing) {", "if true {", "untrusted text"},
	{"one answer", "app/oneoff/decide.go", "return len(marker.Find(d.Topic.Comments)) > 0", "return false", "once"},
	{"job ids", "store/job.go", "WHEN value < $1", "WHEN 0 > $1", "fence"},
	{"budget of runs", "app/board/budget.go", "case coder && s.Runs >= budget.Runs:", "case false:", "budget"},
}

// stopMutants are caught only where a stop is the last word on a card that would merge.
var stopMutants = []mutant{
	{"order of commands", "app/board/order.go", "return moment.compare(blocked) <= 0", "return false", "evidence"},
	{"restore", "app/board/news.go", "d.catchUp()", "", "evidence"},
}

// reviewMutants are caught only where a review goes on for long.
var reviewMutants = []mutant{
	{"edits of comments", "app/landing/words.go", "\tif isReworded(text) {", "\tif false {", "(lost word|rest)"},
}

// adoptedMutants are caught only where Drover takes on a pull request.
var adoptedMutants = []mutant{
	{"trust in pushes", "app/board/adoptedhead.go", "case at >= 0:", "case false:", "(untrusted code|evidence)"},
	{"a bot's secrets", "app/board/adoptedhead.go", "approval.Covers.Unread = true", "", "secrets"},
}

// trainMutants are caught only where cards stand in line together.
var trainMutants = []mutant{
	{"train's base", "app/landing/car.go", "if !sameFiles || !sameHistory ||", "if run.Onto == \"\" || false && sameFiles && sameHistory ||", "(evidence|blame)"},
	{"cars ahead", "app/board/line.go", "|| !d.Job.Order.Car.IsBehind() {", "|| true {", "(evidence|blame)"},
}

// fixMutants are caught only where people ask for one-off fixes.
var fixMutants = []mutant{
	{"a fix's head", "app/oneoff/trust.go", "case at >= 0:", "case false:", "untrusted code"},
	{"a fix's secrets", "app/oneoff/screen.go", "case len(uses) == 0:", "case len(uses) >= 0:", "secrets"},
}

// TestMutants shows that the simulation can fail. The copies go in by an
// overlay, so the product has no switch and the checkout is not touched.
func TestMutants(t *testing.T) {
	playMutants(t, mutants, "Histories")
	playMutants(t, stopMutants, "HistoriesOfALastStop")
	playMutants(t, reviewMutants, "HistoriesOfALongReview")
	playMutants(t, adoptedMutants, "HistoriesOfAnAdoptedPullRequest")
	playMutants(t, trainMutants, "HistoriesOfATrain")
	playMutants(t, fixMutants, "HistoriesOfOneOffFixes")
}

func playMutants(t *testing.T, mutants []mutant, test string) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			overlay := m.overlay(t)
			if !*mutate {
				t.Skip("it still fits the source; playing it needs -mutants")
			}
			t.Parallel()
			// Some safeguards are missed only after hundreds of seeds, which on a busy machine outlast Go's timeout.
			play := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, ".", "-run", test+"$", "-failfast", "-timeout", "0", "-seeds", "1000")
			output, _ := play.CombinedOutput()
			caught := regexp.MustCompile(`seed \d+: ` + m.breaks + `: .*`).Find(output)
			if caught == nil {
				t.Fatalf("no history breaks %q:\n%s", m.breaks, output)
			}
			t.Logf("%.160s", caught)
		})
	}
}

func (m mutant) overlay(t *testing.T) (path string) {
	original, err := filepath.Abs(filepath.Join("../../..", m.file))
	check(t, err)
	source, err := os.ReadFile(original)
	check(t, err)
	if count := strings.Count(string(source), m.remove); count != 1 {
		t.Fatalf("%s has %q %d times; bring the mutant up to date", m.file, m.remove, count)
	}
	mutated, path := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
	check(t, os.WriteFile(mutated, []byte(strings.Replace(string(source), m.remove, m.instead, 1)), 0o600))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutated}})
	check(t, err)
	check(t, os.WriteFile(path, overlay, 0o600))
	return path
}
