package service

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// shutdownGrace is how long requests get to finish at shutdown.
//
//drover:limit service
const shutdownGrace = 10 * time.Second

type tlsListener struct{ net.Listener }

// WithTLS makes a listener serve HTTPS.
func WithTLS(listener net.Listener, certificate tls.Certificate) net.Listener {
	return tlsListener{tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})}
}

// LocalURL is where programs on this machine reach a listener.
func LocalURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if _, isTLS := listener.(tlsListener); isTLS {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

// resident is a process that stays up.
type resident struct {
	handler http.Handler
	// begin comes before the first request.
	begin func(ctx context.Context) error
	// await gives the service once there is one, and nil if ctx ends first.
	await func(ctx context.Context) (*Service, error)
	// work is the background work. It lasts as long as ctx.
	work     func(ctx context.Context) error
	stopping chan struct{}
}

func (s *Service) resident() resident {
	return resident{
		handler: s.Handler, stopping: s.stopping, begin: s.store.CatchUp,
		await: func(context.Context) (*Service, error) { return s, nil },
		work: func(ctx context.Context) error {
			s.work(ctx)
			return nil
		},
	}
}

func (s *Service) work(ctx context.Context) {
	var listening sync.WaitGroup
	listening.Go(func() { s.store.Listen(ctx, s.log) })
	s.Worker.Run(ctx)
	listening.Wait()
}

// Serve is the resident service. When ctx ends it takes no more requests, and
// lets those under way and the running passes finish.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	return s.resident().serve(ctx, listener)
}

func (r resident) serve(ctx context.Context, listeners ...net.Listener) error {
	if err := r.begin(ctx); err != nil {
		for _, listener := range listeners {
			err = errors.Join(err, listener.Close())
		}
		return err
	}
	server := &http.Server{Handler: r.handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return r.work(ctx) })
	for _, listener := range listeners {
		group.Go(func() error {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	group.Go(func() error {
		<-ctx.Done()
		close(r.stopping)
		graceCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if server.Shutdown(graceCtx) != nil {
			return server.Close()
		}
		return nil
	})
	return group.Wait()
}
