package hub_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/drover/drover/infra/sim/hub"
)

// Every test here runs under conformance. TestMain adds that together they must
// take every route, mutation and event to a success, so that none goes unchecked.
func TestMain(m *testing.M) {
	code := m.Run()
	whole := !slices.ContainsFunc([]string{"test.run", "test.skip", "test.list"}, func(name string) bool { return flag.Lookup(name).Value.String() != "" })
	if missed := walked.missed(); code == 0 && whole && len(missed) > 0 {
		fmt.Println("FAIL: no test walks", strings.Join(missed, ", "))
		code = 1
	}
	os.Exit(code)
}

var (
	schema = gqlparser.MustLoadSchema(&ast.Source{Input: hub.Schema})
	walked walk
)

type walk struct{ seen sync.Map }

func (w *walk) follow(cfg *hub.Config) {
	exchange, delivery := cfg.OnExchange, cfg.OnDelivery
	cfg.OnExchange = func(x hub.Exchange) {
		if x.Status < 400 && !strings.Contains(string(x.Response), `"errors":`) {
			w.seen.Store(x.Method+" "+x.Route, true)
			for _, f := range schema.Mutation.Fields {
				if strings.Contains(x.Body, "{"+f.Name+"(") {
					w.seen.Store(f.Name, true)
				}
			}
		}
		if exchange != nil {
			exchange(x)
		}
	}
	cfg.OnDelivery = func(d hub.Delivery) {
		w.seen.Store(eventName(d), true)
		if delivery != nil {
			delivery(d)
		}
	}
}

func eventName(d hub.Delivery) string { return strings.TrimSuffix(d.Event+"."+d.Action, ".") }

var events = map[string]string{
	"installation": "created deleted suspend unsuspend new_permissions_accepted", "installation_repositories": "added removed",
	"repository": "renamed transferred archived unarchived", "label": "created edited deleted", "push": "", "status": "",
	"issues": "opened edited labeled unlabeled assigned unassigned closed reopened deleted transferred", "issue_comment": "created edited deleted",
	"issue_dependencies": "blocked_by_added blocked_by_removed blocking_added blocking_removed",
	"sub_issues":         "sub_issue_added sub_issue_removed parent_issue_added parent_issue_removed",
	"pull_request": "opened edited synchronize labeled unlabeled closed reopened ready_for_review converted_to_draft " +
		"review_requested review_request_removed enqueued dequeued",
	"pull_request_review": "submitted dismissed", "pull_request_review_comment": "created edited",
	"pull_request_review_thread": "resolved unresolved", "merge_group": "checks_requested destroyed",
	"check_run": "created completed requested_action", "check_suite": "requested completed",
	"projects_v2_item": "created edited archived restored deleted",
}

func (w *walk) missed() []string {
	all := hub.Routes()
	for _, f := range schema.Mutation.Fields {
		all = append(all, f.Name)
	}
	for event, actions := range events {
		for action := range strings.SplitSeq(actions, " ") {
			all = append(all, eventName(hub.Delivery{Event: event, Action: action}))
		}
	}
	return slices.DeleteFunc(all, func(name string) bool {
		_, seen := w.seen.Load(name)
		return seen
	})
}
