package runner_test

import (
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/sim/coder"
)

const below = "drover/issue-9"

// onBelow commits to the branch of the card below, after moving that to a commit.
func (w *world) onBelow(from string, files map[string]string) job.SHA {
	w.git("switch", "--quiet", "--force-create", below, from)
	defer w.git("switch", "--quiet", "main")
	return w.commit(files)
}

func stackedOn(a job.Assignment, on job.SHA, replaced ...job.SHA) job.Assignment {
	a.Order.Base = below
	a.Order.Stack = job.Stack{On: on, Trunk: "main", Replaced: replaced}
	return a
}

// stacked has a card whose branch changes a line that the card below has added.
func stacked(t *testing.T) (w *world, first job.SHA) {
	t.Parallel()
	w = newWorld(t)
	first = w.onBelow("main", map[string]string{"list": "1\n2\n3\n4\n5\n", "draft": "draft"})
	w.git("branch", "drover/issue-1", below)
	w.onBranch(map[string]string{"list": "one\n2\n3\n4\n5\n", "own": "own"})
	return w, first
}

func (w *world) squashBelow() {
	w.git("merge", "--quiet", "--squash", below)
	w.git("commit", "--quiet", "--message=Squash")
	w.git("branch", "--delete", "--force", below)
}

func (w *world) moveToMain(kind job.Kind, replaced ...job.SHA) job.Result {
	a := w.round(kind)
	a.Order.Stack.Replaced = replaced
	return w.build(a)
}

func TestABuildStartsOnTheNamedCommitOfTheCardBelow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	named := w.onBelow("main", map[string]string{"lib": "lib"})
	w.onBelow(below, map[string]string{"later": "later"})
	w.script(coder.Step{Run: "cp lib use", Say: "Done."})
	result := w.build(stackedOn(w.assignment(1), named))
	w.wantPushed(result, "A lib", "A use")
	wantEqual(t, "the base", result.Base, named)
}

func TestAfterASquashTheBranchHasItsOwnChangeAlone(t *testing.T) {
	w, first := stacked(t)
	w.git("switch", "--quiet", below)
	w.git("rm", "--quiet", "draft")
	w.onBelow(below, map[string]string{"list": "1\n2\n3\n4\nfive\n"})
	w.squashBelow()
	before := w.git("rev-parse", "drover/issue-1")

	result := w.moveToMain(job.Restack, first)
	w.wantPushed(result, "M list", "A own")
	wantEqual(t, "the list", w.git("show", "drover/issue-1:list"), "one\n2\n3\n4\nfive")
	wantEqual(t, "the parents", w.git("log", "-1", "--format=%P", "drover/issue-1"), before+" "+w.git("rev-parse", "main"))
	wantEqual(t, "the coder", result.Coder, "")
	wantEqual(t, "the head after a second restack", w.moveToMain(job.Restack, first).Head, result.Head)
}

func TestTheBranchFollowsAForcePushBelow(t *testing.T) {
	w, first := stacked(t)
	second := w.onBelow("main", map[string]string{"list": "1\n2\n3\n4\nfive\n"})
	w.wantPushed(w.build(stackedOn(w.round(job.Restack), second, first, second)), "A list", "A own")
	wantEqual(t, "what the pull request shows", w.git("diff", "--name-only", below+"...drover/issue-1"), "list\nown")
}

func TestACommitThatLeavesTheBranchBelowAndComesBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.onBelow("main", map[string]string{"lib": "lib"})
	second := w.onBelow(below, map[string]string{"more": "more"})
	w.git("branch", "drover/issue-1", below)
	w.onBranch(map[string]string{"own": "own"})
	w.wantPushed(w.build(stackedOn(w.round(job.Restack), first, second, first)), "A lib", "A own")
	w.wantPushed(w.build(stackedOn(w.round(job.Restack), second, first, second)), "A lib", "A more", "A own")
}

func TestWhatAPersonHasMergedFromBelowCountsToo(t *testing.T) {
	w, first := stacked(t)
	second := w.onBelow(below, map[string]string{"second": "second"})
	w.build(stackedOn(w.round(job.Restack), second, first, second))
	third := w.onBelow(below, map[string]string{"regretted": "regretted"})
	w.git("switch", "--quiet", "drover/issue-1")
	w.git("merge", "--quiet", "--no-edit", below)
	w.git("switch", "--quiet", "main")
	w.git("branch", "--force", below, string(second))
	w.squashBelow()
	w.wantPushed(w.moveToMain(job.Restack, second, third), "M list", "A own")
}

func TestABranchThatGitHubHasRebasedIsLeftAlone(t *testing.T) {
	w, first := stacked(t)
	w.squashBelow()
	w.git("rebase", "--quiet", "--onto", "main", string(first), "drover/issue-1")
	w.git("switch", "--quiet", "main")
	rebased := job.SHA(w.git("rev-parse", "drover/issue-1"))
	wantEqual(t, "the head", w.moveToMain(job.Restack, first).Head, rebased)
}

func TestAConflictWithTheCardBelow(t *testing.T) {
	w, first := stacked(t)
	w.onBelow("main", map[string]string{"list": "uno\n2\n3\n4\n5\n"})
	w.squashBelow()
	w.wantFailure(w.moveToMain(job.Restack, first), job.Conflict, "Merge conflict in list")

	w.script(coder.Step{Improvise: true})
	w.wantPushed(w.moveToMain(job.Resolve, first), "M list", "A own")
}

func TestWorkThatWaitedForAnAnswerOutlastsASquashBelow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.onBelow("main", map[string]string{"lib": "lib", "draft": "draft"})
	w.script(writes("begun", "begun"), says("## Question\nWhich?"))
	asking := stackedOn(w.assignment(1), first, first)
	asking.Order.MayAsk = true
	w.wantFailure(w.build(asking), job.Question, "")

	w.onBelow("main", map[string]string{"lib": "lib"})
	w.squashBelow()
	w.script(writes("ended", "ended"), says("Done."))
	next := w.assignment(1)
	next.Attempt.Job++
	next.Order.Stack.Replaced = []job.SHA{first}
	next.Checkpoints = []job.SHA{job.SHA(w.git("rev-parse", job.CheckpointRef(1)))}
	w.wantPushed(w.build(next), "A begun", "A ended")
}

func TestAnOrderCanNameItsCoder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Coders = nil
	w.withSettings("coders:\n- {name: usual, command: %q}\n- {name: best, tier: 2, command: %q}\n- {name: limited, command: %q}",
		w.coder("usual"), w.coder("best"), w.coder("limited", first(coder.Step{Error: "Rate limit reached. Try again in 2h."})))
	a := w.assignment(1)
	a.Order.Coder = "Best"
	wantEqual(t, "the coder", w.build(a).Coder, "best")

	a = w.assignment(2)
	a.Order.Coder = "limited"
	w.wantFailure(w.build(a), job.Unavailable, "limited") // No sibling takes over.
}
