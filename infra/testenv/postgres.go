package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Stores runs test once on each kind of store, in parallel. Its url is the
// path of a SQLite file that does not exist yet, or that of an empty
// PostgreSQL database.
func Stores(t *testing.T, test func(t *testing.T, url string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "drover.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}

// Postgres returns the URL of an empty database that is dropped when t ends. It
// is on the server that DROVER_TEST_POSTGRES names, or else on a scratch server
// that lives as long as the test process.
func Postgres(t testing.TB) string {
	t.Helper()
	server := postgresServer(t)
	database, err := url.Parse(server)
	if err != nil || database.Scheme == "" {
		t.Fatal("DROVER_TEST_POSTGRES must be a postgres:// URL")
	}
	name := "drover_test_" + strings.ToLower(rand.Text())
	if err := execute(server, "CREATE DATABASE "+name); err != nil {
		t.Fatalf("create a test database: %v", err)
	}
	t.Cleanup(func() {
		if err := execute(server, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	database.Path = "/" + name
	return database.String()
}

func postgresServer(t testing.TB) string {
	t.Helper()
	if server := os.Getenv("DROVER_TEST_POSTGRES"); server != "" {
		return server
	}
	return needServer(t, scratchPostgres, ", or set DROVER_TEST_POSTGRES to a server's URL").url
}

func needServer(t testing.TB, start func() (scratchServer, error), otherwise string) scratchServer {
	t.Helper()
	server, err := start()
	if errors.Is(err, errNoPostgres) {
		Missing(t, "PostgreSQL", "install it (apt-get install postgresql)"+otherwise)
	}
	if err != nil {
		t.Fatalf("start a scratch PostgreSQL: %v", err)
	}
	return server
}

// execute has a context of its own, because a test's ends before its cleanups run.
func execute(server, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
