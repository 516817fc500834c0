package testenv

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestPostgresGivesEachTestAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	kept := Postgres(t)
	if err := execute(kept, "CREATE TABLE cards (id int)"); err != nil {
		t.Fatal(err)
	}
	var dropped string
	t.Run("another", func(t *testing.T) {
		dropped = Postgres(t)
		if err := execute(dropped, "CREATE TABLE cards (id int)"); err != nil {
			t.Fatal(err)
		}
	})
	if execute(dropped, "SELECT 1") == nil {
		t.Error("the database outlived its test")
	}
}

func TestScratchPostgresDiesWithTheTestProcess(t *testing.T) {
	t.Parallel()
	if os.Getenv("DROVER_TEST_VICTIM") != "" {
		announceServerAndWait(t)
		return
	}
	if _, err := postgresPrograms(); err != nil {
		Missing(t, "PostgreSQL", "apt-get install postgresql")
	}
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "DROVER_TEST_VICTIM=1", "DROVER_TEST_POSTGRES=")
	_, inErr := victim.StdinPipe()
	stdout, outErr := victim.StdoutPipe()
	if err := errors.Join(inErr, outErr, victim.Start()); err != nil {
		t.Fatal(err)
	}
	var url, data string
	if _, err := fmt.Fscanf(bufio.NewReader(stdout), "%q %q", &url, &data); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(data); err != nil {
		t.Fatal(err)
	}

	if err := victim.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = victim.Wait()

	Eventually(t, "the server and its folder are gone", func() bool {
		_, err := os.Stat(filepath.Dir(data))
		return errors.Is(err, fs.ErrNotExist) && execute(url, "SELECT 1") != nil
	})
}

func announceServerAndWait(t *testing.T) {
	t.Helper()
	url := Postgres(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	var data string
	if err := conn.QueryRow(t.Context(), "SHOW data_directory").Scan(&data); err != nil {
		t.Fatal(err)
	}
	fmt.Printf("%q %q\n", url, data)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
