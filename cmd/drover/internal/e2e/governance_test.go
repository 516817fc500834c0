package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

// inputs has what to send to each operation. THERE stands for a repository, and
// OWNER for its account. The walk fails for an operation that is not here.
var inputs = map[string][]string{
	"list_boards":    {`{}`, `{"account": "OWNER"}`, `{"repo": "THERE"}`, `{"repo": "mirror:THERE"}`},
	"read_board":     {`{}`, `{"recent": true, "limit": 1}`, `{"text": "classified"}`, `{"account": "OWNER"}`, `{"repo": "THERE"}`},
	"get_card":       {`{"card": "acme/app#1"}`, `{"card": "acme/app#2"}`, `{"card": "acme/app#3"}`, `{"card": "THERE#1"}`},
	"get_transcript": {`{"card": "acme/app#1"}`, `{"card": "acme/app#1", "after": "1.1.0"}`, `{"card": "THERE#1"}`},
	"try_rung":       {`{"card": "THERE#1", "rung": "attempt"}`},
	"get_trial":      {`{"trial": 1}`},
	"rollup":         {`{}`, `{"account": "OWNER"}`, `{"repo": "THERE"}`},
	"plan":           {`{}`, `{"format": "table"}`, `{"format": "mermaid"}`, `{"account": "acme"}`, `{"repo": "THERE"}`},
	"diff":           {`{}`, `{"all": true}`, `{"consumer": "standup"}`, `{"repo": "THERE"}`},
	"watch":          {`{"since": "0", "all": true}`, `{"since": "0", "repo": "THERE"}`},
	"save_cursor":    {`{"consumer": "standup", "cursor": "0"}`},
	"dispatch":       {`{"repo": "THERE", "title": "In"}`, `{"repo": "acme/app", "title": "After", "after": ["THERE#1"]}`},
	"command":        {`{"card": "THERE#1", "verb": "cancel"}`, `{"card": "acme/app#1", "verb": "retry"}`, `{"card": "acme/app#3", "verb": "retry"}`},
	"link": {
		`{"from": "acme/app#2", "to": "acme/app#1"}`, `{"from": "acme/app#3", "to": "THERE#1"}`, `{"from": "THERE#1", "to": "acme/app#3"}`,
		`{"from": "acme/app#3", "to": "THERE@later"}`, `{"from": "acme/app#3", "to": "mirror:THERE#1"}`,
		`{"from": "THERE", "to": "acme/app#3", "dispatch": {"title": "In"}}`,
	},
	"unlink":             {`{"from": "acme/app#1", "to": "THERE#1"}`, `{"from": "THERE#1", "to": "acme/app#2"}`},
	"retro":              {`{}`, `{"account": "OWNER"}`, `{"repo": "THERE"}`},
	"doctor":             {`{}`, `{"repo": "THERE"}`, `{"repo": "acme/app"}`},
	"list_routines":      {`{"repo": "THERE"}`, `{"repo": "acme/app"}`},
	"run_routine":        {`{"repo": "THERE", "name": "nightly"}`},
	"onboard":            {`{"repo": "THERE"}`},
	"propose_lessons":    {`{"repo": "THERE"}`},
	"pause":              {`{}`, `{"repo": "THERE"}`, `{"repo": "acme/app"}`},
	"resume":             {`{}`, `{"repo": "THERE"}`, `{"repo": "acme/app"}`},
	"list_accounts":      {`{}`},
	"add_account":        {`{"name": "OWNER"}`},
	"remove_account":     {`{"name": "OWNER"}`},
	"dismiss_accounts":   {`{"names": ["OWNER"]}`},
	"list_remotes":       {`{}`},
	"add_remote":         {`{"name": "other", "url": "http://127.0.0.1:0", "token": "drv_x"}`},
	"list_destinations":  {`{}`},
	"add_destination":    {`{"name": "team", "url": "http://127.0.0.1:0", "scope": ["OWNER"]}`},
	"test_destination":   {`{"name": "team"}`},
	"remove_destination": {`{"name": "team"}`},
	"remove_remote":      {`{"name": "mirror"}`},
}

// trace matches all that is the other account's, or the operator's alone.
var trace = regexp.MustCompile(`(?i)globex|classified|@later|lib\.txt|mirror`)

// entangle makes acme/app#1 wait for globex/lib#1, which waits for acme/app#2;
// and acme/app#3 for a cancelled card there, and for planned work.
func entangle(m manager) {
	m.shelve(neighbour, "Classified work", "lib.txt")
	m.shelve(neighbour, "Classified and dropped", "lib.txt")
	check(m.maintainer.Label(neighbour, 1, "ready"))
	m.awaitIn(neighbour, 1, "is built", inLane(board.InReview))
	for i := range 3 {
		m.shelve(repo, "Own work", fmt.Sprint(i, ".txt"))
	}
	m.do("dispatch", neighbour, "Classified plan", "--idempotency-key", "later", "--after", "acme/app#2")
	for _, pair := range [][2]string{{"acme/app#1", "globex/lib#1"}, {"globex/lib#1", "acme/app#2"}, {"acme/app#3", "globex/lib#2"}, {"acme/app#3", "globex/lib@later"}} {
		m.do("portfolio", "link", pair[0], pair[1])
	}
	m.do("card", "globex/lib#2", "cancel")
	m.do("card", "acme/app#1", "ready")
	m.do("card", "acme/app#3", "ready")
	m.awaitBlock(3, rule.BlockDependency)
	m.do("pause", neighbour)
	m.do("portfolio", "remote", "add", "mirror", m.url, "--remote-token", m.apiToken)
	m.settle()
}

func TestTokenForOneAccountFindsNoTraceOfAnother(t *testing.T) {
	w := newWorld(t)
	// It is public, so Drover names its cards in what it writes, and only the scope hides them.
	w.addRepo(neighbour, map[string]string{policyPath: plainPolicy})
	must(w.hub.Install("globex"))
	w.up(w.recording())
	everywhere := w.manager()
	entangle(everywhere)
	confined := manager{w, w.newToken("confined", access.RoleAdmin, "acme")}
	before := everywhere.do("portfolio", "diff", "globex", "--all")

	for _, transport := range everywhere.transports() {
		for _, name := range transport.operations {
			if len(inputs[name]) == 0 {
				t.Errorf("%s offers %s, for which the walk has no input", transport.name, name)
			}
			for _, input := range inputs[name] {
				at := func(owner string) string {
					return strings.NewReplacer("THERE", owner+"/lib", "OWNER", owner).Replace(input)
				}
				answer := transport.ask(confined, name, at("globex"))
				if trace.MatchString(answer) {
					t.Errorf("%s, %s %s: %s", transport.name, name, input, answer)
				}
				if at("globex") != input && answer != transport.ask(confined, name, at("nobody")) {
					t.Errorf("%s, %s %s tells an account that is hidden from one that does not exist: %s", transport.name, name, input, answer)
				}
			}
		}
		for _, name := range []string{"list_boards", "read_board", "get_card", "rollup", "plan", "diff", "retro", "list_remotes"} {
			if answer := transport.ask(everywhere, name, inputs[name][0]); !trace.MatchString(answer) {
				t.Errorf("%s, %s: there is no trace to hide in %s", transport.name, name, answer)
			}
		}
		transport.checkRoles(w)
		transport.checkSizeLimit(confined)
	}

	var rollup query.Rollup
	w.get("/api/v1/portfolio/rollup", confined.token, &rollup)
	if got := fmt.Sprint(rollup.Totals, len(rollup.Boards), rollup.Remotes); got != "{{1 2 0 0 0 0} 1 1 1} 1 []" {
		t.Errorf("the counts are %s", got)
	}
	_, cycle := confined.send(http.MethodPost, "/api/v1/links", inputs["link"][0])
	w.expectText("a cycle through the other account", cycle, `["acme/app#2","acme/app#1","…","acme/app#2"]`)
	w.settle()
	if after := everywhere.do("portfolio", "diff", "globex", "--all"); after != before {
		t.Errorf("the walk has changed the other account:\n%s", after)
	}
	for _, path := range []string{"/", "/healthz", "/metrics", "/api/v1/openapi.json", "/.well-known/agent-card.json", "/api/v1/none"} {
		if _, answer := confined.send(http.MethodGet, path, ""); strings.Contains(answer, "globex") {
			t.Errorf("%s: %s", path, answer)
		}
	}
}
