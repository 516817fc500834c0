package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/drover/drover/app/job"
)

// readyTimeout is for a service whose order gives none.
const readyTimeout = time.Minute

// launch starts a service, and waits until it is ready.
func (s *Services) launch(ctx context.Context, v *server) outcome {
	if s.answers(ctx, v.port) {
		return outcome{verdict: job.Failed, ending: fmt.Sprintf("cannot have port %d, on which something else listens", v.port)}
	}
	others := s.network.Listening()
	sh := s.shell(v.Service)
	sh.Services = nil
	sh.Env = append(slices.Clone(sh.Env), "PORT="+strconv.Itoa(v.port))
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	v.stop = stop
	v.ended = make(chan struct{})
	go func() {
		defer close(v.ended)
		v.end = sh.execute(alive, string(v.Run))
	}()

	timeout := cmp.Or(v.Timeout.Duration(), readyTimeout)
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	lack, ready := s.awaitReady(waiting, v, sh, others)
	switch {
	case v.hasEnded():
		return v.death()
	case ready:
		return outcome{verdict: job.Passed}
	}
	v.halt()
	if ctx.Err() != nil {
		return outcome{verdict: job.NoVerdict, ending: "was stopped before it was ready", output: v.end.output}
	}
	return outcome{verdict: job.Failed, ending: fmt.Sprintf("was not ready after %s: %s", timeout, lack), output: v.end.output}
}

// awaitReady says what is lacking if it gives up.
func (s *Services) awaitReady(ctx context.Context, v *server, sh Shell, others []int) (lack string, ready bool) {
	sh.Watch = nil
	for pause := 10 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		if v.Ready != "" {
			lack = fmt.Sprintf("%.100q did not pass", v.Ready)
			ready = sh.execute(ctx, string(v.Ready)).verdict == job.Passed
		} else {
			lack, ready = s.listens(ctx, v, others)
		}
		if ready {
			return "", true
		}
		select {
		case <-time.After(pause):
		case <-v.ended:
			return lack, false
		case <-ctx.Done():
			return lack, false
		}
	}
}

// listens takes any new port for that of a service that has named none.
func (s *Services) listens(ctx context.Context, v *server, others []int) (lack string, ready bool) {
	opened := slices.DeleteFunc(s.network.Listening(), func(port int) bool { return slices.Contains(others, port) })
	switch {
	case s.answers(ctx, v.port), v.Port == 0 && len(opened) > 0:
		return "", true
	case !s.network.IsPrivate():
		return fmt.Sprintf("it did not listen on $PORT, which it must on a runner whose ports are shared (it was %d)", v.port), false
	case len(opened) > 0:
		return fmt.Sprintf("it listened on port %d, and not on %d", opened[0], v.port), false
	}
	return "it never listened", false
}

func (s *Services) answers(ctx context.Context, port int) bool {
	conn, err := s.network.Dial(ctx, port)
	return err == nil && conn.Close() == nil
}
