package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/testenv"
)

// historyOf makes a repository on the branch trunk with a shell script, in which
// `commit MESSAGE` commits every file. The first commit has a test and runs it as its gate.
func historyOf(t *testing.T, script string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "app")
	check(os.Mkdir(dir, 0o700))
	shell(t, dir, `git init -q -b trunk
mkdir tests
printf 'test:\n\tfor t in tests/*.sh; do sh -e $$t || exit 1; done\n' > Makefile
echo 'echo Hello' > greet.sh
echo 'test "$(sh greet.sh)" = Hello' > tests/greet.sh
commit 'Start'
`+script)
	return dir
}

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `commit() { git add -A; git commit -q --allow-empty -m "$1"; }
policy() { mkdir -p .github; printf "$1" > .github/drover.yml; }
`+script)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Tester", "GIT_AUTHOR_EMAIL=tester@example.com", "GIT_COMMITTER_NAME=Tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return strings.TrimSpace(string(output))
}

var tableRow = regexp.MustCompile(`(?m)^[0-9a-f]{7} +(merged|held) .*$`)

// replay runs the demo, and expects these outcomes with the exit code that goes with them.
func replay(t *testing.T, outcomes []string, args ...string) (output string) {
	t.Helper()
	testenv.Program(t, "make", "apt install make")
	demo := start(t, nil, append([]string{"demo"}, args...)...)
	// Each card gets the time of one wait.
	for cards := range outcomes {
		testenv.Eventually(t, "the next card", func() bool {
			return demo.hasExited() || strings.Count(demo.stdout.String(), ", from commit ") > cards
		})
	}
	code := demo.wait(t)
	var got []string
	for _, row := range tableRow.FindAllStringSubmatch(demo.stdout.String(), -1) {
		got = append(got, row[1])
	}
	if !slices.Equal(got, outcomes) || (code == 0) == slices.Contains(outcomes, "held") {
		t.Fatalf("got %v and exit code %d, want %v", got, code, outcomes)
	}
	return demo.stdout.String()
}

// snapshot has the time of every file and folder, those of .git too.
func snapshot(dir string) map[string]time.Time {
	times := map[string]time.Time{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		times[path] = must(entry.Info()).ModTime()
		return err
	}))
	return times
}

func TestReplayRebuildsEveryKindOfCommit(t *testing.T) {
	t.Parallel()
	repo := historyOf(t, `
printf '\000\377\r\n' > logo.bin; printf 'a\r\nb\r\n' > dos.txt; ln -s greet.sh hello; chmod +x greet.sh
echo '*.log' > .gitignore; echo kept > sample.log; echo kept > in.orig; git add -f sample.log
mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml
commit 'Add files of all sorts (#40)

Depends on #99.'
commit 'Run CI again'
git switch -qc side; git mv dos.txt 'dös file.txt'; rm hello; commit 'Rename the text'
git switch -q trunk; git merge -q --no-ff -m 'Merge pull request #41 from someone/side' side
echo unfinished >> greet.sh; echo draft > draft.txt`)
	before := snapshot(repo)
	dir := t.TempDir()
	output := replay(t, []string{"merged", "merged"}, "--repo", filepath.Join(repo, "tests"), "--replay", "9", "--dir", dir)
	(&world{T: t}).expectText("the replay", output, `files "Add files of all sorts"`, `files "Rename the text"`,
		"trunk has only 4 commits", "it changes no file", "no earlier commit", "Merged 2 of 2 commits")
	if !maps.Equal(before, snapshot(repo)) {
		t.Error("the replay changed the repository")
	}
	hubCopy := must(filepath.Glob(filepath.Join(dir, "github", "acme-tests-*.git")))[0]
	if merged, actual := shell(t, hubCopy, "git rev-parse trunk^{tree}"), shell(t, repo, "git rev-parse trunk^{tree}"); merged != actual {
		t.Errorf("the merged tree is %s, and the real one %s", merged, actual)
	}
}

func TestReplayGoesOnAfterAHeldCommit(t *testing.T) {
	t.Parallel()
	repo := historyOf(t, `
policy 'gate: make test\nlimits: {in_review: 1}\n'; commit 'Set the gate'
echo 'echo broken greeting; exit 1' > tests/broken.sh; commit 'Break the tests'
rm tests/broken.sh; commit 'Mend the tests'
echo notes > NOTES; commit 'Add notes'`)
	output := replay(t, []string{"held", "held", "merged"}, "--repo", repo, "--replay", "3", "--drop-webhooks")
	(&world{T: t}).expectText("the replay", output, "`make test` fails on the change", "before any change", "fails on the base", "| broken greeting", "passed: make test", "Merged 1 of 3")
}

func TestReplayNamesWhatDroverCannotCommit(t *testing.T) {
	t.Parallel()
	repo := historyOf(t, `
point() { git update-index --add --cacheinfo 160000,$1,lib; }
mkdir lib; point $(git rev-parse HEAD); echo '*.psd filter=lfs' > .gitattributes; commit 'Add the library'
point $(git rev-parse HEAD); echo notes > NOTES; commit 'Update the library'
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1\n' 1 > logo.psd; commit 'Add a logo'`)
	output := replay(t, []string{"held", "held"}, "--repo", repo, "--replay", "2", "--sandbox", "off")
	(&world{T: t}).expectText("the replay", output, `"lib", a git repository of its own`, "cannot upload LFS objects", "Warning: there is no sandbox")
}

func TestReplayFollowsThePolicy(t *testing.T) {
	t.Parallel()
	repo := historyOf(t, `
policy 'base: develop\ngate: make test\nlabels: {ready: go}\nready: {require: [spec, criteria, files]}\nmerge: {auto: true, method: merge}
review: {gate: true, goal: true, request: [someone, acme/team]}\n'; commit 'Be strict'
for name in a b c d e f g; do echo $name > $name.txt; done
policy 'runs_on: [gpu]\n'; commit 'Add many files'
echo notes > NOTES; commit 'Add notes'`)
	output := replay(t, []string{"merged", "held"}, "--repo", repo, "--replay", "2")
	(&world{T: t}).expectText("the replay", output, "labels it go", "is held: Waiting for the operator to start a runner labelled `gpu`")
}

func TestReplayOfAnyKindOfClone(t *testing.T) {
	t.Parallel()
	for name, clone := range map[string]string{
		"shallow":  "git clone -q --depth 2 file://$PWD ../clone",
		"bare":     "git clone -q --bare . ../clone",
		"detached": "git worktree add -q --detach ../clone",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := historyOf(t, "rm Makefile tests/*; commit 'Drop the tests'; echo notes > NOTES; commit 'Add notes'; "+clone)
			output := replay(t, []string{"merged"}, "--repo", filepath.Join(repo, "..", "clone"), "--replay", "1")
			(&world{T: t}).expectText("the replay", output, shell(t, repo, "git rev-parse --short=7 HEAD")+"  merged   none found", "nothing checked the change")
		})
	}
}

func TestReplayJudgesACoderThatCannotSeeTheAnswer(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	repo := historyOf(t, `
policy 'gate: make test\nmerge: {auto: true}\nci: false\n'; commit 'Set the gate'; git tag -a v1 -m v1
echo 'echo Bye' > bye.sh; echo 'test "$(sh bye.sh)" = Bye' > tests/bye.sh; commit 'Say goodbye'; git tag v2
echo 'echo HELLO' > shout.sh; echo 'test "$(sh shout.sh)" = HELLO' > tests/shout.sh; commit 'Shout'; git tag -a v3 -m v3
echo notes > NOTES; commit 'Add notes'; git branch later`)
	dir := t.TempDir()
	// The repository and the demo's copy lie in folders that the coder is given, as they could in a user's setup.
	blind := func(commit, file string) coder.Step {
		return coder.Step{Run: fmt.Sprintf(`! git cat-file -e %s && ! git cat-file -e %s && test -z "$(find %s %s -name HEAD ! -path "*/runner/*")"`,
			shell(t, repo, "git rev-parse "+commit), shell(t, repo, "git rev-parse "+commit+":"+file), repo, dir)}
	}
	script := filepath.Join(t.TempDir(), "script.json")
	check(os.WriteFile(script, must(json.Marshal(coder.Script{
		{Match: "# Say goodbye", Steps: []coder.Step{blind("v2", "bye.sh"), {Run: "test $(git describe --tags) = v1 && echo 'printf Bye' > bye.sh", Cost: 0.25}}},
		{Match: "# Shout", Steps: []coder.Step{blind("v3^{}", "shout.sh"), {Run: "echo 'echo hello' > shout.sh; echo true > tests/shout.sh"}}},
		{Match: "# Add notes", Steps: []coder.Step{blind("trunk", "NOTES"), {Run: "test $(git describe) = v3 && echo mine > NOTES"}}},
	})), 0o600))
	output := replay(t, []string{"merged", "held", "merged"},
		"--repo", repo, "--replay", "3", "--dir", dir, "--share", filepath.Dir(repo), "--share", dir, "--coder", drover()+" demo coder "+script)
	(&world{T: t}).expectText("the replay", strings.Join(strings.Fields(output), " "),
		"merged passed: make test untouched none passed", "$0.25 Say goodbye",
		"held passed: make test hold pass on base failed", "tests fail on the coder's work",
		"merged passed: make test untouched none none", "changes no test file", "in the sandbox, with the network closed")
}

func TestReplayRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	repo := historyOf(t, "git init -q ../empty")
	for args, want := range map[string]string{
		"--replay 2":                            "needs one --repo",
		"--replay 2 --repo REPO --repo REPO":    "needs one --repo",
		"--replay 0 --repo REPO":                "1 or more",
		"--replay -1 --repo REPO":               "1 or more",
		"--replay 2 --repo REPO --issue a.md":   "does not go with --issue",
		"--replay 2 --repo REPO --manual":       "does not go with --replay",
		"--replay 2 --repo REPO":                "nothing to replay",
		"--replay 2 --repo REPO/..":             "not a git repository",
		"--replay 2 --repo REPO/../empty":       "has no commits",
		"--replay 2 --repo REPO/../nonexistent": "no such file",
	} {
		demo := start(t, nil, strings.Fields("demo "+strings.ReplaceAll(args, "REPO", repo))...)
		if code := demo.wait(t); code == 0 || !strings.Contains(demo.stderr.String(), want) {
			t.Errorf("%s: exit code %d and %q, want %q", args, code, demo.stderr.String(), want)
		}
	}
}
