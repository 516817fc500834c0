package hub_test

import (
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

func TestAForksPullRequestFollowsOnlyTheForksBranch(t *testing.T) {
	w := newWorld(t)
	check(w.DeleteMergedBranches(app))
	fork := must(w.reader.Fork(app))
	own := must(w.maintainer.Push(app, "work", "Ours", hub.Files{"a": "a"}))
	must(w.reader.Push(fork, "work", "Theirs", hub.Files{"b": "b"}))
	number := must(w.reader.OpenPull(app, "reader:work", "main", "Theirs", ""))
	head := must(w.reader.Push(fork, "work", "More", hub.Files{"c": "c"}))
	w.bot.get("R/pulls/1").has("head.sha", head, "head.label", "reader:work", "head.repo.full_name", fork)
	w.bot.get("R/git/ref/pull/1/head").has("object.sha", head)
	w.bot.get("R/activity?ref=work").has("0.after", own, "0.actor.login", "maintainer")

	// The App is not installed on the fork, which is private.
	w.bot.ask("pullRequest(number:1){isCrossRepository headRepository{name}}").says(`"headRepository":null`).says(`"isCrossRepository":true`)
	w.bot.do(404, "GET /repos/"+fork+"/activity", "")
	must(w.maintainer.Push(app, "main", "Move on", hub.Files{"d": "d"}))
	w.bot.do(403, "PUT R/pulls/1/update-branch", "{}")

	check(w.maintainer.Merge(app, number, "merge"))
	w.equal("the merged file", must(w.maintainer.File(app, "main", "c")), "c")
	w.bot.get("R/git/ref/heads/work").has("object.sha", own)
}
