package hub_test

import (
	"testing"

	"github.com/drover/drover/infra/sim/hub"
)

func TestUpdateRefsMovesABranchOnlyFromWhereItIsExpected(t *testing.T) {
	w := newWorld(t)
	first := must(w.maintainer.Push(app, "work", "First", hub.Files{"a": "a"}))
	second := must(w.maintainer.Push(app, "work", "Second", hub.Files{"b": "b"}))
	repository := w.bot.get("R").at("node_id")
	rewind := func(before string, force bool) answer {
		return w.bot.attempt(`mutation{updateRefs(input:{repositoryId:%q,refUpdates:[{name:"refs/heads/work",beforeOid:%q,afterOid:%q,force:%t}]}){clientMutationId}}`,
			repository, before, first, force)
	}

	rewind(first, true).says("is not at the expected commit")
	rewind(second, false).says("not a fast forward")
	w.bot.get("R/git/ref/heads/work").has("object.sha", second)

	rewind(second, true).has("errors", "null")
	w.bot.get("R/git/ref/heads/work").has("object.sha", first)
}
