package store_test

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/drover/drover/infra/testenv"
)

// The test runs itself again, with a small disk of its own.
func TestAFullDiskIsUnhealthyUntilThereIsRoom(t *testing.T) {
	const variable = "DROVER_TEST_SMALL_DISK"
	disk := os.Getenv(variable)
	if disk == "" {
		disk = t.TempDir()
		again := exec.CommandContext(t.Context(), testenv.Program(t, "bwrap", "install bubblewrap"),
			"--dev-bind", "/", "/", "--size", "33554432", "--tmpfs", disk, "--setenv", variable, disk, os.Args[0], "-test.run=^"+t.Name()+"$")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}

	d := newDesk(t, filepath.Join(disk, "drover.db"))
	d.OK(d.Health(t.Context()))
	ballast := filepath.Join(disk, "ballast")
	if err := os.WriteFile(ballast, make([]byte, 32<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	d.clock.Add(int64(time.Minute))
	if d.Health(t.Context()) == nil {
		t.Error("a full disk is healthy")
	}
	d.OK(os.Remove(ballast))
	d.clock.Add(int64(time.Minute))
	d.OK(d.Health(t.Context()))
}

// Hosted databases turn read-only when their disk is full.
func TestAPostgreSQLThatTakesNoWritesIsUnhealthy(t *testing.T) {
	t.Parallel()
	location, err := url.Parse(testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	if err := opened(t, location.String()).Health(t.Context()); err != nil {
		t.Fatal(err)
	}
	settings := location.Query()
	settings.Set("default_transaction_read_only", "on")
	location.RawQuery = settings.Encode()
	if opened(t, location.String()).Health(t.Context()) == nil {
		t.Error("a read-only database is healthy")
	}
}
