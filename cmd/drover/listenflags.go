package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/pflag"

	"github.com/drover/drover/cmd/internal/service"
)

const usualAddress = "127.0.0.1:8787"

// listenFlags say where and how the service takes requests.
type listenFlags struct{ address, cert, key string }

func (f *listenFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "listen", usualAddress, "`address` to listen on")
	flags.StringVar(&f.cert, "tls-cert", "", "`path` of a PEM certificate chain, to serve HTTPS")
	flags.StringVar(&f.key, "tls-key", "", "`path` of that certificate's private key")
}

func (f *listenFlags) listen(ctx context.Context) (net.Listener, error) {
	if (f.cert == "") != (f.key == "") {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if f.cert == "" {
		warnIfExposed(slog.Default(), listener.Addr())
		return listener, nil
	}
	certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("--tls-cert and --tls-key: %w", err), listener.Close())
	}
	return service.WithTLS(listener, certificate), nil
}

func warnIfExposed(log *slog.Logger, address net.Addr) {
	if !address.(*net.TCPAddr).IP.IsLoopback() {
		log.Warn("listening beyond this machine without TLS, so tokens travel in the clear; use --tls-cert and --tls-key, or a proxy that adds TLS", "address", address.String())
	}
}
