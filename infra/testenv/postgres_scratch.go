package testenv

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// supervisor runs a server until its own standard input closes, which happens
// however the test process ends, and then removes the server's folder. Until
// then, each line "crash" or "start" there is carried out.
const supervisor = `
dir=$(mktemp -d "${TMPDIR:-/tmp}/drover-postgres.XXXXXX") || exit
trap 'rm -rf "$dir"' EXIT
trap '' PIPE
echo "$PASSWORD" >"$dir/password"
"$BIN/initdb" -D "$dir/data" -U drover -A md5 --pwfile "$dir/password" -E UTF8 --no-locale --no-sync || exit
start() {
	"$BIN/pg_ctl" -D "$dir/data" -l "$dir/log" -o "-h 127.0.0.1 -p $PORT -k '' -N 400 -F -c full_page_writes=off" start </dev/null ||
		{ cat "$dir/log"; exit 1; }
}
crash() { "$BIN/pg_ctl" -D "$dir/data" -m immediate stop >/dev/null 2>&1; }
start
while read -r order; do "$order"; done
crash
`

var errNoPostgres = errors.New("PostgreSQL is not installed")

type scratchServer struct {
	url string
	// lifeline is held so that it is never collected, and so never closed.
	lifeline io.WriteCloser
}

var scratchPostgres = sync.OnceValues(newScratchServer)

func newScratchServer() (server scratchServer, err error) {
	bin, err := postgresPrograms()
	if err != nil {
		return server, err
	}
	// Another process can take the port between choosing it and listening on it.
	for range 3 {
		if server, err = startPostgres(bin); err == nil {
			break
		}
	}
	return server, err
}

// PostgresPrograms returns the folder that holds initdb, postgres and psql.
func PostgresPrograms(t testing.TB) string {
	t.Helper()
	bin, err := postgresPrograms()
	if err != nil {
		Missing(t, "PostgreSQL", "install it")
	}
	return bin
}

// postgresPrograms returns the folder that holds initdb and pg_ctl.
func postgresPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(debian) == 0 {
		return "", errNoPostgres
	}
	return filepath.Dir(debian[len(debian)-1]), nil
}

func startPostgres(bin string) (scratchServer, error) {
	port, err := freePort()
	if err != nil {
		return scratchServer{}, err
	}
	owner, err := postgresOwner()
	if err != nil {
		return scratchServer{}, err
	}
	password := rand.Text()
	var output bytes.Buffer
	cmd := exec.CommandContext(context.Background(), "/bin/sh", "-c", supervisor)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "BIN=" + bin, "PORT=" + port, "PASSWORD=" + password}
	if owner == nil { // Root's own TMPDIR may be closed to the owner.
		cmd.Env = append(cmd.Env, "TMPDIR="+os.TempDir())
	}
	cmd.Stdout, cmd.Stderr = &output, &output
	// A session of its own keeps Ctrl-C from ending the supervisor before it has tidied up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: owner}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return scratchServer{}, err
	}
	if err := cmd.Start(); err != nil {
		return scratchServer{}, err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()

	url := "postgres://drover:" + password + "@127.0.0.1:" + port + "/postgres?sslmode=disable"
	for deadline := time.Now().Add(patience); execute(url, "SELECT 1") != nil; {
		select {
		case err := <-exited:
			return scratchServer{}, fmt.Errorf("%w\n%s", err, &output)
		case <-time.After(50 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			return scratchServer{}, errors.Join(errors.New("it never answered"), lifeline.Close())
		}
	}
	return scratchServer{url, lifeline}, nil
}

// postgresOwner returns who is to run the server in place of root, whom
// PostgreSQL refuses, and nil for any other user.
func postgresOwner() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	owner, err := user.Lookup("postgres")
	if err != nil {
		if owner, err = user.Lookup("nobody"); err != nil {
			return nil, err
		}
	}
	uid, uidErr := strconv.ParseUint(owner.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(owner.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func freePort() (string, error) {
	address, err := FreeAddress(context.Background())
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(address)
	return port, err
}
