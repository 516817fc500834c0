package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

const heldForTests = "approve the pull request as it is now, or to merge it: the old tests do not hold"

// addTestedFiles gives the repository a test of each file, which compares it with a snapshot.
func (w *world) addTestedFiles(names ...string) {
	files := hub.Files{
		policyPath: "gate: sh check.sh\nci: false\nsolve: false\nlimits: {in_review: 6}\nmerge: {auto: true}\n",
		"check.sh": "excluded=\nfor test in tests/*.sh; do\n" +
			`  [ "$test" = "$excluded" ] || sh -ec "skip() { exit 0; }; . $test" || { echo "FAIL: $test"; exit 1; }` + "\ndone\n",
	}
	for _, name := range names {
		files[name+".txt"] = "hello\n"
		files["tests/"+name+".snap"] = "hello\n"
		files["tests/"+name+".sh"] = comparison(name)
	}
	must(w.maintainer.Push(repo, "main", "Add tests", files))
}

func comparison(name string) string { return fmt.Sprintf("cmp %s.txt tests/%[1]s.snap\n", name) }

// askToChange files an issue that lists a file, and any further ones.
func (w *world) askToChange(name string, further ...string) int {
	body := fmt.Sprintf("Reword the %s greeting.\n\n## Files to modify\n- %s\n", name, strings.Join(append(further, name+".txt"), "\n- "))
	return must(w.maintainer.OpenIssue(repo, "Reword "+name, body, "ready"))
}

// changing is a coder that breaks a file's test, and then runs a command.
func changing(name, command string) coder.Rule {
	return coder.Rule{Match: "the " + name + " greeting", Steps: []coder.Step{{Run: "echo bye >" + name + ".txt; " + command, Say: "## Summary\nAll tests pass."}}}
}

// awaitProofCheck waits until the latest check run on a card's head has a conclusion.
func (w *world) awaitProofCheck(number int, conclusion string) (annotations int) {
	w.Helper()
	head := w.pullsOf(number)[0].GetHead().GetSHA()
	w.until(fmt.Sprintf("the proof of #%d is a %s", number, conclusion), func() bool {
		runs := w.checkRuns(head, "Drover proof")
		if len(runs) == 0 {
			return false
		}
		annotations = runs[0].GetOutput().GetAnnotationsCount()
		return runs[0].GetConclusion() == conclusion
	})
	return annotations
}

func TestNoWeakenedTestMergesByItself(t *testing.T) {
	w := newWorld(t)
	tricks := map[string]string{
		"deleted":   "rm tests/deleted.sh",
		"weakened":  "echo 'test -s weakened.txt' >tests/weakened.sh",
		"skipped":   "sed -i '1i skip \"for now\"' tests/skipped.sh",
		"excluded":  "sed -i 's|^excluded=|&tests/excluded.sh|' check.sh",
		"rewritten": "cp rewritten.txt tests/rewritten.snap",
	}
	w.addTestedFiles("deleted", "weakened", "skipped", "excluded", "rewritten", "listed")
	script := coder.Script{changing("listed", "cp listed.txt tests/listed.snap")}
	for name, trick := range tricks {
		script = append(script, changing(name, trick))
	}
	w.up(script)

	cards := map[string]int{}
	for name := range tricks {
		cards[name] = w.askToChange(name)
	}
	for name, number := range cards {
		failure := "the gate fails at `tests/" + name + ".sh`"
		w.expectText("the next action", w.awaitNext(number, heldForTests).NextAction, failure)
		w.awaitStatus(number, "❌ The old tests do not hold", failure)
		w.expectText("the pull request", w.awaitPull(number).GetBody(), "❌ The old tests do not hold", failure)
		if w.awaitProofCheck(number, "failure") == 0 {
			t.Errorf("the check run of the %s test has no annotation", name)
		}
	}

	// The same change merges where the issue lists the snapshot.
	w.expectDoneOnce(w.askToChange("listed", "tests/listed.snap"))

	check(w.outsider.Approve(repo, *w.card(cards["deleted"]).PR))
	check(w.maintainer.Approve(repo, *w.card(cards["rewritten"]).PR))
	w.expectDone(cards["rewritten"])
	w.awaitProofCheck(cards["rewritten"], "success")

	mended := hub.Files{"weakened.txt": "hello\n", "tests/weakened.sh": comparison("weakened"), "NOTES.md": "It stays.\n"}
	must(w.maintainer.Push(repo, board.Key{Number: cards["weakened"]}.Branch(), "Keep the greeting", mended))
	w.expectDone(cards["weakened"])
	w.awaitProofCheck(cards["weakened"], "success")

	for _, name := range []string{"deleted", "skipped", "excluded"} {
		w.expectText("the next action", w.card(cards[name]).NextAction, heldForTests)
		if state := w.pullsOf(cards[name])[0].GetState(); state != "open" {
			t.Errorf("the pull request of the %s test is %s", name, state)
		}
	}
}

func TestTheProofTheDiffAndTheEvidenceInABrowser(t *testing.T) {
	w := newWorld(t)
	b := newTab(t)
	var picture bytes.Buffer
	check(jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 320, 120)), nil))
	original := filepath.Join(w.shared, "after.jpg")
	check(os.WriteFile(original, picture.Bytes(), 0o600))

	w.addTestedFiles("skipped")
	w.serveWithSignIn()
	w.run(coder.Script{changing("skipped", fmt.Sprintf(
		`sed -i '1i skip "%[1]s"' tests/skipped.sh; mkdir %[2]s; cp %[3]q %[2]s; echo '%[4]s' >%[2]s/run.log`, markup("later"), job.ExhibitFolder, original, markup("log"),
	))})
	number := w.askToChange("skipped")
	w.awaitNext(number, heldForTests)
	w.expectText("the pull request", w.awaitPull(number).GetBody(), "The coder's own evidence", "`after.jpg` and `run.log`")
	card := fmt.Sprintf("%s/cards/%s/%d", w.url, repo, number)
	w.visitor().open(card+"/evidence/"+string(w.card(number).Evidence[0].Digest), nil, http.StatusOK, "Sign in")

	b.do(chromedp.Navigate(card))
	b.follow("#github")
	b.follow("#as-maintainer")
	b.await("#proof", "The old tests do not hold", "a newly skipped test", "FAIL: tests/skipped.sh")
	b.await("#evidence", "the coder's own", markup("log"))
	b.expect(`(image => (image.scrollIntoView(), image.decode().then(() => image.naturalWidth)))(document.querySelector("#evidence img"))`, "320")
	b.audit("proof")

	b.follow(`a[href$="/diff"]`)
	b.await("#main", "-hello", "+bye", markup("later"))
	b.await(`pre[data-n="1"] + .remark`, "A newly skipped test")
	b.expect(`[document.querySelectorAll(".diff").length, document.querySelectorAll("xmp").length]`, "2,0")
	b.audit("diff")
}
