package github

import (
	"errors"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/due"
	"github.com/drover/drover/app/reconcile"
	"github.com/drover/drover/infra/sim/hub"
)

func hideAnIssue(h *hub.Hub) error {
	granted := h.Grant("acme/app", "maintainer", hub.Write)
	_, err := h.As("maintainer").OpenIssue("acme/app", "Hidden", "")
	return errors.Join(granted, err, h.SetPermissions("acme", hub.Permissions{"metadata": "read"}))
}

func TestGraphQLErrorsInsideA200(t *testing.T) {
	for name, c := range map[string]struct {
		cause              func(*hub.Hub) error
		postponed, refused bool
	}{
		"a missing issue":      {cause: func(*hub.Hub) error { return nil }},
		"a spent limit":        {cause: func(h *hub.Hub) error { return h.ExhaustRateLimit("acme", time.Hour) }, postponed: true},
		"a missing permission": {cause: hideAnIssue, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			apps, github, id := replicas(t, filepath.Join(t.TempDir(), "drover.db"))
			if err := c.cause(github); err != nil {
				t.Fatal(err)
			}
			_, err := apps[0].Children(t.Context(), board.Repo{Installation: id, Name: "acme/app"}, 1)
			_, postponed := errors.AsType[*due.Postponed](err)
			_, refused := errors.AsType[*reconcile.Refusal](err)
			if postponed != c.postponed || refused != c.refused || err != nil && !postponed && !refused {
				t.Errorf("the error is %v: postponed %v, refused %v", err, postponed, refused)
			}
			calls := github.Calls()
			if last := calls[len(calls)-1]; last.Route != hub.GraphQL || last.Status != http.StatusOK {
				t.Errorf("the last call was %s, answered %d", last.Route, last.Status)
			}
		})
	}
}
