package testenv

import (
	"fmt"
	"testing"
)

// PostgresServer is one test's own, so the test may crash it.
type PostgresServer struct {
	t      testing.TB
	server scratchServer
}

// OwnPostgres starts a server that lasts until t ends.
func OwnPostgres(t testing.TB) *PostgresServer {
	t.Helper()
	server := needServer(t, newScratchServer, "")
	t.Cleanup(func() { _ = server.lifeline.Close() })
	return &PostgresServer{t: t, server: server}
}

// URL is that of an empty database.
func (p *PostgresServer) URL() string { return p.server.url }

// Crash stops the server at once, with no goodbye to its clients.
func (p *PostgresServer) Crash() { p.order("crash", false) }

// Start returns when the server has recovered.
func (p *PostgresServer) Start() { p.order("start", true) }

func (p *PostgresServer) order(order string, answers bool) {
	p.t.Helper()
	if _, err := fmt.Fprintln(p.server.lifeline, order); err != nil {
		p.t.Fatal(err)
	}
	Eventually(p.t, "PostgreSQL has done its "+order, func() bool { return (execute(p.URL(), "SELECT 1") == nil) == answers })
}
