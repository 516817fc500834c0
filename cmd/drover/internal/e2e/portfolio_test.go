package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
	"github.com/drover/drover/infra/sim/hub"
)

// neighbour is a private repository in a second account.
const neighbour = "globex/lib"

func (w *world) addNeighbour() {
	must(w.hub.AddRepo(hub.Repo{Name: neighbour, Files: hub.Files{policyPath: plainPolicy}}))
	check(w.hub.Grant(neighbour, "maintainer", hub.Write))
	must(w.hub.Install("globex"))
}

// shelve files an issue in the backlog, and waits for its card.
func (w *world) shelve(repo, title, file string) {
	w.awaitIn(repo, must(w.maintainer.OpenIssue(repo, title, issueText(file), "backlog")), "is a card", inLane(board.Backlog))
}

// manager uses the client commands with one token.
type manager struct {
	*world
	token string
}

func (w *world) manager() manager { return manager{w, w.newToken("manager", access.RoleAdmin, "*")} }

func (m manager) env() []string { return []string{"DROVER_SERVER=" + m.url, "DROVER_TOKEN=" + m.token} }

// do runs a command that must succeed, and gives what it printed.
func (m manager) do(args ...string) string {
	m.Helper()
	command := start(m.T, m.env(), args...)
	if command.wait(m.T) != 0 {
		m.Fatalf("drover %q failed", args)
	}
	return command.stdout.String()
}

func (m manager) refused(reason string, args ...string) {
	m.Helper()
	command := start(m.T, m.env(), args...)
	if command.wait(m.T) == 0 {
		m.Errorf("drover %q succeeded", args)
	}
	m.expectText("the refusal", command.stderr.String(), reason)
}

// awaitEdge waits until the plan has an edge in a state, or with none until it lacks the edge.
func (w *world) awaitEdge(from, to portfolio.Name, state portfolio.State) {
	w.Helper()
	w.until(fmt.Sprintf("the edge from %s to %s is %q", from, to, state), func() bool {
		var plan portfolio.Plan
		status := w.get("/api/v1/portfolio/plan", w.apiToken, &plan)
		at := slices.IndexFunc(plan.Edges, func(edge portfolio.Edge) bool { return edge.From == from && edge.To == to })
		return status == http.StatusOK && (at < 0 && state == "" || at >= 0 && plan.Edges[at].State == state)
	})
}

func TestLinkAcrossAccountsHoldsACardBack(t *testing.T) {
	w := newWorld(t)
	w.addNeighbour()
	w.serve()
	m := w.manager()
	w.shelve(neighbour, "Secret", "lib.txt")
	w.awaitLane(w.file("a.txt"), board.Ready) // Its build is queued already.

	pair := `{"from": "acme/app#1", "to": "globex/lib#1"}`
	if status, answer := m.send(http.MethodPost, "/api/v1/links", pair); status != http.StatusCreated {
		t.Fatalf("linking: %d %s", status, answer)
	}
	status, answer := m.send(http.MethodPost, "/api/v1/links", `{"from": "globex/lib#1", "to": "acme/app#1"}`)
	w.expectText("a cycle", fmt.Sprint(status, answer), "409", `"path":["globex/lib#1","acme/app#1","globex/lib#1"]`)
	w.awaitStatus(1, "Waiting for an issue in a private repository")
	w.run(w.recording())
	w.awaitLane(w.file("b.txt"), board.InReview)
	if strings.Contains(w.prompts(), "a.txt") {
		t.Error("the card that waits was built")
	}
	w.expectText("the plan", m.do("portfolio", "plan", "acme"), "Critical path: globex/lib#1 → acme/app#1")

	check(w.maintainer.CloseNotPlanned(neighbour, 1))
	w.awaitEdge("acme/app#1", "globex/lib#1", portfolio.Dangling)
	w.awaitBlock(1, rule.BlockDependency)
	check(w.maintainer.Reopen(neighbour, 1))
	w.awaitEdge("acme/app#1", "globex/lib#1", portfolio.Blocking)
	check(w.hub.Uninstall("globex"))
	w.awaitEdge("acme/app#1", "globex/lib#1", portfolio.Unknown)
	w.awaitStatus(1, "which Drover cannot read")

	if status, answer := m.send(http.MethodDelete, "/api/v1/links", pair); status != http.StatusOK {
		t.Fatalf("unlinking: %d %s", status, answer)
	}
	w.awaitPull(1)
	for _, call := range w.hub.Calls() {
		if call.App && call.Write && !strings.HasPrefix(call.Path, "/repos/globex") && call.Route != hub.GraphQL && strings.Contains(call.Body, "globex") {
			t.Errorf("%s %s names the private repository: %s", call.Method, call.Path, call.Body)
		}
	}
}

func TestLinkWithinAnInstallationIsGitHubsOwnDependency(t *testing.T) {
	w := newWorld(t)
	w.serve()
	m := w.manager()
	m.do("dispatch", "ACME/app", "First")
	m.do("dispatch", "https://github.com/acme/app", "Second")
	awaitNative := func(want int) {
		w.until(fmt.Sprint("GitHub has ", want, " dependencies"), func() bool {
			var blockers []github.Issue
			check(w.maintainer.Do(http.MethodGet, "/repos/acme/app/issues/2/dependencies/blocked_by", nil, &blockers))
			return len(blockers) == want
		})
		w.settle()
	}
	m.do("portfolio", "link", "https://github.com/acme/app/issues/2", "acme/app#1")
	awaitNative(1)
	m.do("portfolio", "unlink", "acme/app#2", "acme/app#1")
	awaitNative(0)
	w.awaitEdge("acme/app#2", "acme/app#1", "")

	m.do("portfolio", "link", "acme/app#2", "acme/app#1")
	awaitNative(1)
	first := must(w.maintainer.Issue(repo, 1))
	check(w.maintainer.Do(http.MethodDelete, fmt.Sprint("/repos/acme/app/issues/2/dependencies/blocked_by/", first.GetID()), nil, nil))
	w.awaitEdge("acme/app#2", "acme/app#1", "")
	w.expectText("the card", m.do("card", "acme/app#2"), "dispatched  manager[token]", "unlinked    manager[token]", "acme/app#1, on GitHub")
	w.expectText("the answer to a command", m.do("card", "acme/app#2", "cancel"), "acme/app#2: Cancelled")
}

func TestPlannedIssueIsCreatedOnceAfterItsLastBlocker(t *testing.T) {
	onBothStores(t, func(w *world) {
		w.addNeighbour()
		w.serve()
		m := w.manager()
		w.shelve(neighbour, "A card", "lib.txt")
		must(w.maintainer.OpenIssue(neighbour, "No card", ""))
		link := func(blocker int) {
			status, answer := m.send(http.MethodPost, "/api/v1/links", fmt.Sprintf(
				`{"from": "acme/app", "to": "globex/lib#%d", "dispatch": {"title": "Adopt it", "spec": %q, "idempotency_key": "adopt"}}`, blocker, issueText("a.txt")))
			if status != http.StatusCreated {
				w.Fatalf("planning: %d %s", status, answer)
			}
		}
		link(1)
		link(2)
		check(w.maintainer.Close(neighbour, 1))
		w.awaitEdge("acme/app@adopt", "globex/lib#1", portfolio.Satisfied)
		w.settle()
		if _, err := w.maintainer.Issue(repo, 1); err == nil {
			w.Fatal("the issue came before its last blocker was done")
		}

		// GitHub creates the issue, and the service dies before it hears so.
		creation := w.hub.Inject(hub.Fault{Block: true, After: true, Times: 1, Match: func(c hub.Call) bool { return c.Write && c.Path == "/repos/acme/app/issues" }})
		w.service.stop()
		w.startService("--lease", "8s")
		check(w.maintainer.Close(neighbour, 2))
		<-creation.Reached()
		w.service.kill()
		creation.Release()
		w.startService()
		if card := w.awaitLane(1, board.Ready); card.ApprovedBy != "manager[token]" {
			w.Errorf("it was approved by %q", card.ApprovedBy)
		}
		link(2)
		check(errors.Join(w.maintainer.Reopen(neighbour, 2), w.maintainer.Close(neighbour, 2)))
		w.settle()
		if _, err := w.maintainer.Issue(repo, 2); err == nil {
			w.Error("the issue was created twice")
		}
		if labels := must(w.maintainer.Labels(repo, 1)); !slices.Contains(labels, "ready") {
			w.Errorf("its labels are %q", labels)
		}
	})
}

func TestClientCommands(t *testing.T) {
	w := newWorld(t)
	w.setPolicy(plainPolicy + strictGate)
	w.serve()
	m := w.manager()
	watch := start(t, m.env(), "portfolio", "watch", "--since", "0", "--json")

	dispatch := []string{"dispatch", repo, "Add notes", "--ready", "--spec", "We need notes.\r\n", "--idempotency-key", "notes"}
	m.refused("no acceptance criteria", dispatch...)
	dispatch = append(dispatch, "--criterion", "There shall be notes.", "--file", "__notes__.md (NEW)")
	for range 2 {
		w.expectText("the dispatch", m.do(dispatch...), "Dispatched acme/app#1")
	}
	m.do("card", "acme/app#1", "BLOCK", "not", "today")
	w.expectText("the card", m.do("card", "acme/app#1"), "not today", "There shall be notes.", "__notes__.md", "manager[token]")
	w.expectText("the diff", m.do("portfolio", "diff", "--consumer", "standup"), "new", "blocked")
	w.expectText("the next diff", m.do("portfolio", "diff", "--consumer", "standup"), "Nothing has changed")
	w.expectText("the rollup", m.do("portfolio", "rollup"), "NEED A PERSON", "Add notes")
	w.expectText("the completions", m.do("__complete", "card", "acme/app#"), "acme/app#1\tAdd notes")
	m.refused("no such board", "board", "acmee")
	m.refused("unknown command", "portfolio", "rolup")

	w.settle()
	calls := w.hub.Counts()
	w.expectText("the board", m.do("board", "--blocked"), "acme/app#1")
	m.do("boards")
	m.do("portfolio", "plan")
	if after := w.hub.Counts(); after != calls {
		t.Errorf("reading took the calls to GitHub from %v to %v", calls, after)
	}

	// On the service's machine a command needs no token, and the service need not be up.
	w.service.stop()
	local := start(t, []string{"DROVER_STORE=" + w.store}, "card", "acme/app#1", "retry")
	w.startService()
	if local.wait(t) != 0 {
		t.Error("the local command failed")
	}
	w.until("the watch has gone on after the restart", func() bool { return strings.Contains(watch.stdout.String(), "unblocked") })
	var told []board.EventType
	for line := range strings.Lines(watch.stdout.String()) {
		var change query.Change
		check(json.Unmarshal([]byte(line), &change))
		told = append(told, change.Type)
	}
	if fmt.Sprint(told) != "[new blocked unblocked]" {
		t.Errorf("the watch told of %v", told)
	}
}
