package testenv

import (
	"context"
	"errors"
	"net"
)

// FreeAddress finds a loopback address for a program that cannot choose its own.
// A closed connection is left lingering on it, so that for a minute the system
// gives the port only to someone who asks for it by number.
func FreeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	address := listener.Addr().String()
	client, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return "", err
	}
	server, err := listener.Accept()
	if err == nil {
		err = server.Close() // The end that closes first is the one that lingers.
	}
	return address, errors.Join(err, client.Close())
}
