package testenv

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const bouncerSettings = `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = md5
auth_file = %s
pool_mode = session
`

// PgBouncer returns the URL of an empty database behind a pooler in session mode.
func PgBouncer(t *testing.T) string {
	t.Helper()
	program := Program(t, "pgbouncer", "install the package pgbouncer, and put /usr/sbin on PATH")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	database, err := url.Parse(Postgres(t))
	must(err)
	address, err := FreeAddress(t.Context())
	must(err)
	host, port, err := net.SplitHostPort(address)
	must(err)

	dir := t.TempDir()
	users := filepath.Join(dir, "users")
	password, _ := database.User.Password()
	must(os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", database.User.Username(), password), 0o600))
	settings := fmt.Sprintf(bouncerSettings, database.Hostname(), database.Port(), host, port, users)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n" // It will not run as root.
	}
	must(os.WriteFile(filepath.Join(dir, "settings"), []byte(settings), 0o600))

	alive, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	pooler := exec.CommandContext(alive, program, filepath.Join(dir, "settings"))
	pooler.Stderr = t.Output()
	t.Cleanup(func() {
		stop()
		_ = pooler.Wait() // It was killed.
	})
	must(pooler.Start())
	database.Host = address
	Eventually(t, "PgBouncer answers", func() bool { return execute(database.String(), "SELECT 1") == nil })
	return database.String()
}
