package surprises

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/testenv"
)

func TestAWaitThatGitHubDoesNotExplainGoesToAPerson(t *testing.T) {
	for name, classic := range map[string]bool{"classic protection": true, "a ruleset": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, autoMerge)
			check(w.hub.SetRules(repo, "main", hub.Rules{Classic: classic, Restricted: true, Bypass: []string{"maintainer"}}))
			w.propose()
			w.green()
			w.expectHeld("a rule of `main`")
			for n := range 3 { // A busy base must not keep starting the wait afresh.
				w.expectComments("@maintainer", 0)
				must(w.maintainer.Push(repo, "main", "More", hub.Files{fmt.Sprint(n): "\n"}))
				w.pass(5 * time.Minute)
			}
			w.expectHeld("restricts who can push to `main`")
			w.expectComments("@maintainer", 1)
			check(w.maintainer.Merge(repo, w.pull, "squash"))
			w.expectMerged()
		})
	}
}

func TestThrottledWritesAreNotLost(t *testing.T) {
	for name, quirks := range map[string]hub.Quirks{"too quickly": {TooQuick: true}, "abuse": {Abuse: true}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, byHand)
			w.propose()
			w.poll(2)
			w.hub.SetQuirks(quirks)
			must(w.maintainer.Comment(repo, w.issue, "/drover dance"))
			w.poll(2)
			w.hub.SetQuirks(hub.Quirks{})
			w.pass(5 * time.Minute)
			w.poll(1)
			w.expectComments("dance", 1)
			w.expectComments("GitHub refused", 0)
		})
	}
}

func TestIdleRepositoriesCostNoMoreOnTheFreePlan(t *testing.T) {
	testenv.Costly(t)
	t.Parallel()
	paid, free := idleCost(t, false), idleCost(t, true)
	t.Logf("three polls of 20 repositories cost %+v on a paid plan, and %+v on the free plan", paid, free)
	if free.Reads > paid.Reads || free.Writes > paid.Writes {
		t.Error("the free plan costs more")
	}
}

func idleCost(t *testing.T, free bool) hub.Counts {
	w := emptyWorld(t)
	var names []string
	for n := range 20 {
		names = append(names, fmt.Sprint("acme/app", n))
		w.addRepo(hub.Repo{Name: names[n], FreePlan: free, Files: hub.Files{policy.Path: byHand}})
	}
	w.install()
	for _, name := range names {
		w.proposeIn(name)
	}
	// The labels are created a few at a time.
	for range 20 {
		writes := w.hub.Counts().Writes
		w.pass(10 * time.Minute)
		if w.hub.Counts().Writes == writes {
			break
		}
	}
	w.poll(2)
	for _, name := range names {
		if _, card, err := w.db.FindCard(t.Context(), forge.RepoName(name), w.issue); card.Lane != board.InReview {
			t.Fatalf("the card of %s is in %q (%v)", name, card.Lane, err)
		}
	}
	before := w.hub.Counts()
	w.poll(3)
	return w.hub.Counts().Since(before)
}

func (w *world) expectOnBoard(issues []int) {
	w.Helper()
	for _, number := range issues {
		shown := false
		for _, item := range must(w.maintainer.ProjectItems(repo, number)) {
			shown = shown || slices.Contains(slices.Collect(maps.Values(item.Values)), "P2")
		}
		if !shown {
			w.Fatalf("#%d has no values on Drover's Project", number)
		}
	}
}

func TestProjectWritesAreSplit(t *testing.T) {
	for name, most := range map[string]int{"as GitHub's tools do": 0, "after a timeout": 5} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.hub.SetQuirks(hub.Quirks{MostMutations: most})
			var issues []int
			for range 10 {
				issues = append(issues, must(w.maintainer.OpenIssue(repo, "Some day", "", "backlog")))
			}
			w.poll(4)
			w.expectOnBoard(issues)
		})
	}
}

func TestAnItemOnAHiddenProjectHoldsNothingUp(t *testing.T) {
	w := newWorld(t, "")
	number := must(w.maintainer.OpenIssue(repo, "Some day", "", "backlog"))
	secret := must(w.maintainer.CreateProject("acme", "Secret"))
	var ids struct {
		Organization struct{ ProjectV2 struct{ ID string } }
	}
	check(w.maintainer.GraphQL(fmt.Sprintf(`{organization(login:"acme"){projectV2(number:%d){id}}}`, secret), nil, &ids))
	check(w.maintainer.GraphQL(fmt.Sprintf(`mutation{addProjectV2ItemById(input:{projectId:%q,contentId:%q}){clientMutationId}}`,
		ids.Organization.ProjectV2.ID, must(w.maintainer.Issue(repo, number)).GetNodeID()), nil, nil))
	w.hub.HideProject("acme", secret)
	w.poll(4)
	w.expectOnBoard([]int{number})
}
