package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
)

// readyTimeout is for a service whose order gives none.
const readyTimeout = time.Minute

// Services are the servers of one worktree. Setup starts them, and they run until
// Stop. A nil *Services has none.
type Services struct {
	network *network.Network
	// shell is asked as each starts.
	shell   func() Shell
	servers []*server
}

type server struct {
	job.Service
	// port is what the service is told to listen on.
	port    int
	release func()
	// stop is nil until it has started.
	stop context.CancelFunc
	// ended is closed once end is set.
	ended chan struct{}
	end   outcome
}

// NewServices gives each service its port, and starts none.
func NewServices(services []job.Service, in *network.Network, shell func() Shell) (*Services, error) {
	s := &Services{network: in, shell: shell}
	for _, service := range services {
		port := service.Port
		// On the machine's own loopback, the port may be another worktree's, or the user's.
		if port == 0 || !in.IsPrivate() {
			free, err := in.FreePort()
			if err != nil {
				return nil, fmt.Errorf("find a port for a service: %w", err)
			}
			port = free
		}
		s.servers = append(s.servers, &server{Service: service, port: port, release: in.Hold(port), ended: make(chan struct{})})
	}
	return s, nil
}

// Env tells commands the ports.
func (s *Services) Env() []string {
	var env []string
	for _, v := range s.all() {
		if name := v.PortVariable(); name != "" {
			env = append(env, name+"="+strconv.Itoa(v.port))
		}
	}
	return env
}

func (s *Services) all() []*server {
	if s == nil {
		return nil
	}
	return s.servers
}

// Stop ends them all, and waits for that.
func (s *Services) Stop() {
	for _, v := range s.all() {
		if v.stop != nil {
			v.stop()
			<-v.ended
		}
		v.release()
	}
}

// start starts those of one phase in their order, each once the one before it is ready.
func (s *Services) start(ctx context.Context, afterSetup bool) outcome {
	for _, v := range s.all() {
		if v.AfterSetup != afterSetup || v.stop != nil {
			continue
		}
		if started := s.launch(ctx, v); started.verdict != job.Passed {
			started.service = &v.Service
			return started
		}
	}
	return outcome{verdict: job.Passed}
}

func (s *Services) launch(ctx context.Context, v *server) outcome {
	if s.answers(ctx, v.port) {
		return outcome{verdict: job.Failed, ending: fmt.Sprintf("cannot have port %d, on which something else listens", v.port)}
	}
	others := s.network.Listening()
	sh := s.shell()
	sh.Services = nil
	sh.Env = append(slices.Clone(sh.Env), "PORT="+strconv.Itoa(v.port))
	var alive context.Context
	alive, v.stop = context.WithCancel(context.WithoutCancel(ctx))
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
	v.stop()
	<-v.ended
	if !errors.Is(waiting.Err(), context.DeadlineExceeded) || ctx.Err() != nil {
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

func (v *server) hasEnded() bool {
	select {
	case <-v.ended:
		return true
	default:
		return false
	}
}

// death is the outcome of a service that has ended by itself.
func (v *server) death() outcome {
	end := v.end
	end.service = &v.Service
	if end.verdict == job.Passed {
		end.verdict = job.Failed
		end.ending = "exited, and a service must stay in the foreground"
	}
	return end
}

// firstDeath returns the outcome of a service that has ended, if one has.
func (s *Services) firstDeath() (death outcome, found bool) {
	for _, v := range s.all() {
		if v.hasEnded() {
			return v.death(), true
		}
	}
	return outcome{}, false
}

// Failure is nil unless a service has ended. Ask before Stop.
func (s *Services) Failure() *job.Failure {
	death, found := s.firstDeath()
	if !found {
		return nil
	}
	return death.asServiceFailure()
}

func (o outcome) asServiceFailure() *job.Failure {
	reason := "the " + o.aboutService()
	if cause := Cause(o.output); cause != "" {
		reason += ": " + cause
	}
	return &job.Failure{Class: job.ServiceFailed, Reason: reason, Output: o.output}
}

func (o outcome) aboutService() string {
	return fmt.Sprintf("service %.100q %s", cmp.Or(o.service.Name, string(o.service.Run)), o.ending)
}
