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

// LocalURL is where programs on this machine reach a listener.
func LocalURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

// ServeWithRunner is Serve with a runner beside it, which speaks HTTP like any
// other. The runner stops first, so that it can still hand its work in.
func (s *Service) ServeWithRunner(ctx context.Context, listener net.Listener, config runner.Config) (err error) {
	config.Server = LocalURL(listener)
	if config.Token, err = s.localToken(ctx, config.Dir); err != nil {
		return errors.Join(err, listener.Close())
	}
	serviceCtx, stopService := context.WithCancel(context.WithoutCancel(ctx))
	runnerCtx, stopRunner := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := s.Serve(serviceCtx, listener)
		stopRunner()
		served <- err
	}()
	err = runner.Run(runnerCtx, config)
	stopService()
	return errors.Join(err, <-served)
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
	token, secret, err := access.NewToken("local", access.RoleRunner, access.Everywhere(), time.Now())
	if err != nil {
		return "", err
	}
	token.Name += "-" + string(token.Hash[:6]) // Replicas each have their own.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(path, []byte(secret), 0o600); err != nil {
		return "", err
	}
	return secret, s.store.AddToken(ctx, token)
}
