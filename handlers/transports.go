package handlers

import (
	"net/http"

	"github.com/drover/drover/app/catalog"
	"github.com/drover/drover/handlers/internal/a2a"
	"github.com/drover/drover/handlers/internal/api"
	"github.com/drover/drover/handlers/internal/mcp"
)

// transports are the ways in for those who hold a token.
type transports struct {
	api *api.API
	mcp *mcp.Server
	a2a *a2a.Agent
}

func registerTransports(mux *http.ServeMux, c Config) {
	d := transports{api: api.New(mux, c.UseCases, c.Tokens, c.Log), mcp: mcp.New(c.UseCases, c.Log)}
	d.a2a = a2a.New(mux, d.api.Guard, c.UseCases, c.Console.PublicURL, c.Log)
	tools := d.api.Guard(d.mcp.Handler())
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		mux.Handle(method+" "+catalog.MCPPath, tools)
	}

	offer(d, catalog.Rollup)
	offer(d, catalog.Boards)
	offer(d, catalog.Cards)
	offer(d, catalog.Card)
	offer(d, catalog.Transcript)
	offer(d, catalog.Plan)
	offer(d, catalog.Diff)
	offer(d, catalog.SaveCursor)
	offer(d, catalog.Dispatch)
	offer(d, catalog.Command)
	offer(d, catalog.TryRung)
	offer(d, catalog.Trial)
	offer(d, catalog.Link)
	offer(d, catalog.Unlink)
	offer(d, catalog.Doctor)
	offer(d, catalog.Onboard)
	offer(d, catalog.Retro)
	offer(d, catalog.ProposeLessons)
	offer(d, catalog.Routines)
	offer(d, catalog.RunRoutine)
	offer(d, catalog.Pause)
	offer(d, catalog.Resume)
	offer(d, catalog.Accounts)
	offer(d, catalog.AddAccount)
	offer(d, catalog.RemoveAccount)
	offer(d, catalog.DismissAccounts)
	offer(d, catalog.Remotes)
	offer(d, catalog.AddRemote)
	offer(d, catalog.RemoveRemote)

	api.Offer(d.api, catalog.Destinations)
	api.Offer(d.api, catalog.AddDestination)
	api.Offer(d.api, catalog.RemoveDestination)
	api.Offer(d.api, catalog.TestDestination)
}

// offer puts an operation behind every transport.
func offer[In, Out any](d transports, op catalog.Operation[In, Out]) {
	api.Offer(d.api, op)
	mcp.Offer(d.mcp, op)
	a2a.Offer(d.a2a, op)
}
