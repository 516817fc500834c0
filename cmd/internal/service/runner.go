package service

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/runner"
)

// ServeWithRunner is Serve with a runner beside it, which speaks HTTP like any
// other. The runner stops first, so that it can still hand its work in.
func (s *Service) ServeWithRunner(ctx context.Context, listener net.Listener, config runner.Config) error {
	return s.resident().serveWithRunner(ctx, listener, config)
}

func (r resident) serveWithRunner(ctx context.Context, listener net.Listener, config runner.Config) error {
	listeners := []net.Listener{listener}
	if _, isTLS := listener.(tlsListener); isTLS {
		// The certificate is for a public name, which may not lead back to this machine.
		plain, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		listeners, listener = append(listeners, plain), plain
	}
	config.Server = LocalURL(listener)

	serviceCtx, stopService := context.WithCancel(context.WithoutCancel(ctx))
	runnerCtx, stopRunner := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := r.serve(serviceCtx, listeners...)
		stopRunner()
		served <- err
	}()
	err := r.runRunner(runnerCtx, config)
	stopService()
	return errors.Join(err, <-served)
}

func (r resident) runRunner(ctx context.Context, config runner.Config) error {
	service, err := r.await(ctx)
	if service == nil {
		return err
	}
	if config.Token, err = service.localToken(ctx, config.Dir); err != nil {
		return err
	}
	return runner.Run(ctx, config)
}

// localToken keeps the runner's token in its folder: an attempt belongs to the
// token that claimed it, and must outlive a restart.
func (s *Service) localToken(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, "token")
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	if _, err := access.Authenticate(ctx, s.store, string(saved), access.RoleRunner); !errors.Is(err, access.ErrUnknownToken) {
		return string(saved), err
	}
	token, secret, err := access.NewLocalToken(time.Now())
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(path, []byte(secret), 0o600); err != nil {
		return "", err
	}
	return secret, s.store.AddToken(ctx, token)
}
