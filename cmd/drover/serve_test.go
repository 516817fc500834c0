package main

import (
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLocalRunnerHidesTheServicesSecrets(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir, db, key, tlsKey := filepath.Join(root, "service"), filepath.Join(root, "a.db"), filepath.Join(root, "app.pem"), filepath.Join(root, "tls.pem")
	flags := serveFlags{store: storeFlags{dir: dir + "/", url: db}, app: appFlags{privateKey: key}, listener: listenFlags{key: tlsKey}}
	config, err := flags.localRunner()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{dir, db, db + "-wal", db + "-shm"}, config.Hidden); diff != "" {
		t.Error(diff)
	}
	// Not the store's file, which the runner would open.
	if diff := cmp.Diff([]string{filepath.Join(dir, "credentials.json"), key, tlsKey}, config.Credentials); diff != "" {
		t.Error(diff)
	}
	if config.Dir != dir+"-runner" {
		t.Errorf("the runner's folder is %s, want one beside the service's", config.Dir)
	}
}

func TestWarnsOnlyBeyondLoopback(t *testing.T) {
	t.Parallel()
	for ip, want := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.7": true} {
		var log strings.Builder
		warnIfExposed(slog.New(slog.NewTextHandler(&log, nil)), &net.TCPAddr{IP: net.ParseIP(ip)})
		if got := strings.Contains(log.String(), "without TLS"); got != want {
			t.Errorf("%s: warned is %t, want %t", ip, got, want)
		}
	}
}
