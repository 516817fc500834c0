package testenv

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"
)

// Asleep gives another URL of a database. The first connection to it starts a
// wait, and none is served before that is over, as when Aurora wakes.
func Asleep(t testing.TB, database string, wait time.Duration) string {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	host, wake := address.Host, sync.OnceFunc(func() { time.Sleep(wait) })
	serve := func(client net.Conn) {
		defer client.Close()
		wake()
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	address.Host = listener.Addr().String()
	return address.String()
}
