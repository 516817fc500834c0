package hub_test

import (
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

// chain opens pull requests 1 to 3, each into the branch of the one before.
func (w *world) chain() {
	base := "main"
	for _, branch := range []string{"a", "b", "c"} {
		w.bot.do(201, "POST R/git/refs", `{"ref":"refs/heads/%s","sha":%q}`, branch, must(w.maintainer.Commit(app, base)).GetSHA())
		must(w.maintainer.Push(app, branch, "Add "+branch, hub.Files{branch + ".txt": branch}))
		must(w.maintainer.OpenPull(app, branch, base, "Add "+branch, ""))
		base = branch
	}
}

func TestWhatBecomesOfAPullRequestWhoseBaseIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.chain()
	check(w.maintainer.Merge(app, 1, "squash"))
	check(w.maintainer.DeleteBranch(app, "a"))
	w.bot.get("R/pulls/2").has("state", "closed", "base.ref", "a")
	w.bot.ask(`pullRequest(number:2){timelineItems(last:1,itemTypes:[BASE_REF_DELETED_EVENT]){nodes{__typename ... on BaseRefDeletedEvent{id createdAt actor{login}}}}}`).says("BaseRefDeletedEvent")
	w.bot.do(422, "PATCH R/pulls/2", `{"state":"open"}`)
	w.bot.do(422, "PATCH R/pulls/2", `{"base":"main"}`)
}

func TestTheSettingThatDeletesMergedBranchesMovesPullRequests(t *testing.T) {
	w := newWorld(t)
	check(w.DeleteMergedBranches(app))
	w.chain()
	check(w.maintainer.Merge(app, 1, "squash"))
	w.bot.do(404, "GET R/branches/a", "")
	w.bot.get("R/pulls/2").has("state", "open", "base.ref", "main", "changed_files", "2")
}

func TestGitHubsOwnStacks(t *testing.T) {
	w := newWorld(t)
	w.chain()
	w.fails(w.maintainer.Stack(app, 1, 3), "invalid")
	check(w.maintainer.Stack(app, 1, 2, 3))
	w.bot.get("R/pulls/2").has("stack.position", "2", "stack.base.ref", "main")
	w.bot.do(422, "PATCH R/pulls/2", `{"base":"main"}`).says("part of a stack")
	w.bot.do(403, "PUT R/pulls/1/merge", `{}`).says("asynchronous")

	result := func(request string) answer {
		return w.bot.get("R/pulls/2/merge-async/" + w.bot.do(202, "PUT R/pulls/2/merge-async", "%s", request).at("details.uuid"))
	}
	result(`{"sha":"0000000000000000000000000000000000000001"}`).has("status", "failed")
	result(`{"merge_method":"squash"}`).has("status", "merged")
	w.bot.get("R/pulls/1").has("merged", "true")
	w.bot.get("R/pulls/3").has("base.ref", "main", "changed_files", "1", "commits", "1")

	w.bot.do(204, "POST R/stacks/1/unstack", "")
	w.bot.do(200, "PUT R/pulls/3/merge", `{}`)
}
