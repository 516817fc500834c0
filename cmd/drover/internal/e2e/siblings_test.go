package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

// addPrivate adds a repository with one file, which these people read.
func (w *world) addPrivate(name, text string, readers ...string) {
	must(w.hub.AddRepo(hub.Repo{Name: name, Files: hub.Files{"secret.txt": text}}))
	for _, reader := range readers {
		check(w.hub.Grant(name, reader, hub.Read))
	}
}

func (w *world) addSubmodule(path, name string) {
	clone := w.TempDir()
	const script = `git clone -q "$1" . && git config -f .gitmodules submodule.it.path "$2" && git config -f .gitmodules submodule.it.url "$3" &&
		git add .gitmodules && git update-index --add --cacheinfo "160000,$4,$2" &&
		git -c user.name=a -c user.email=a@example.com commit -qm "Add a submodule" && git push -q`
	commit := must(w.maintainer.Commit(name, "main")).GetSHA()
	add := exec.CommandContext(w.Context(), "sh", "-c", script, "sh", w.maintainer.CloneURL(repo), path, "../../"+name+".git", commit)
	add.Dir = clone
	if out, err := add.CombinedOutput(); err != nil {
		w.Fatalf("%v: %s", err, out)
	}
}

func TestACoderReadsSiblings(t *testing.T) {
	w := newWorld(t)
	testenv.NeedSandbox(t)
	check(w.hub.SetVisibility(repo, hub.Private))
	w.addPrivate("acme/lib", "the library's text", "maintainer", "triager")
	w.addPrivate("acme/payroll", "salaries", "maintainer")
	w.addSubmodule("vendor", "acme/lib")
	w.setPolicy("project: false\nproof: false\nsolve: false\nsiblings: [lib, payroll]\ngate: test -e vendor/secret.txt && test ! -e ../siblings\n")

	const lib = "../siblings/acme/lib"
	checks := strings.Join([]string{
		"! touch " + lib + "/written", "test ! -e ../siblings/acme/payroll",
		"! git -C " + lib + " fetch", "! git -C vendor fetch",
		"! grep -rqi -e ghs_ -e extraheader ../siblings .git /proc/self/environ",
	}, " && ")
	copyLib := coder.Step{Run: "cat " + lib + "/secret.txt >copy.txt"}
	record := coder.Step{Record: w.promptFile()}
	w.up(coder.Script{
		{Match: "Add trusted.txt", Steps: []coder.Step{record, {Run: checks + " && " + copyLib.Run}}},
		{Match: "Add strangers.txt", Steps: []coder.Step{{Run: "test ! -e ../siblings && test ! -e vendor/secret.txt && touch blind.txt"}}},
		{Match: "Add late.txt", Steps: []coder.Step{copyLib, record, {WaitFor: filepath.Join(w.shared, "go")}, {Say: "It has the library's text."}}},
	})

	// The coder has the sibling, and the gate only the submodule.
	trusted := w.file("trusted.txt")
	w.awaitLane(trusted, board.InReview)
	w.expectOnBranch(trusted, "copy.txt")
	if w.awaitPull(trusted).GetDraft() {
		t.Error("the gate did not pass")
	}
	w.expectText("the prompt", w.prompts(), "acme/lib is in `", "/siblings/acme/lib`")
	w.awaitStatus(trusted, "acme/payroll", "someone who can read this repository cannot", "give them access to both")

	transcript := func(scope ...string) string {
		var page query.Transcript
		token := w.newToken(fmt.Sprint("reader-", len(scope)), access.RoleRead, scope...)
		if status := w.get("/api/v1/transcript?card="+url.QueryEscape(fmt.Sprint(repo, "#", trusted)), token, &page); status != http.StatusOK {
			t.Fatalf("the transcript gives %d", status)
		}
		return fmt.Sprint(page.Entries)
	}
	w.expectText("the transcript", transcript(repo, "acme/lib"), "checking out a sibling")
	if narrow := transcript(repo); !strings.Contains(narrow, "outside your scope") || strings.Contains(narrow, "checking out") {
		t.Errorf("a token for one repository reads %s", narrow)
	}

	strangers := must(w.triager.OpenIssue(repo, "Add strangers.txt", "Please."))
	w.later()
	check(w.maintainer.Label(repo, strangers, "ready"))
	w.awaitStatus(strangers, "acme/lib", "such work reads no private repository")
	w.until("the stranger's work is pushed", func() bool { return w.hasFile(board.Key{Number: strangers}.Branch(), "blind.txt") })

	// The repository becomes public under a coder that has read the sibling.
	late := w.file("late.txt")
	w.awaitPrompt("Add late.txt")
	check(w.hub.SetVisibility(repo, hub.Public))
	w.release()
	// The block ends the job, so a result that has not come by then is refused.
	card := w.awaitBlock(late, rule.BlockStranded)
	w.expectText("the block", card.Blocked.Reason, "`acme/lib`", "no longer sure")
	w.awaitStatus(late, "It is kept on the runner")
	refs := must(exec.CommandContext(t.Context(), "git", "-C", must(w.hub.GitDir(repo)), "for-each-ref", "--format=%(refname)").Output())
	shown := fmt.Sprintf("%s %+v %+v", w.botComments(late, ""), *card.Blocked, card.Attempts[0].Result)
	if strings.Contains(shown, "library's text") || strings.Contains(string(refs), fmt.Sprint("issue-", late)) || strings.Contains(string(refs), fmt.Sprint("wip/", late)) {
		t.Errorf("the refs are\n%s\nand the card shows %s", refs, shown)
	}
	w.until("the runner has no sibling left", func() bool {
		return len(must(filepath.Glob(filepath.Join(w.dir, "box", "*", "*", "siblings")))) == 0
	})
}
