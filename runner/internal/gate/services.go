package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
)

// Services are the servers of one worktree. Setup starts those that come before
// it, and Start the rest. A nil *Services has none.
type Services struct {
	network *network.Network
	// shell is asked as each starts.
	shell   func(job.Service) Shell
	servers []*server
}

type server struct {
	job.Service
	// port is what the service is told to listen on.
	port int
	// stop is nil while it is stopped.
	stop context.CancelFunc
	// ended is closed once end is set.
	ended chan struct{}
	end   outcome
}

// NewServices gives each service its port, and starts none.
func NewServices(services []job.Service, in *network.Network, shell func(job.Service) Shell) (*Services, error) {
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
		in.Hold(port) // For as long as the network lasts.
		s.servers = append(s.servers, &server{Service: service, port: port})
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

// Stop ends them all, the last first, and waits for that.
func (s *Services) Stop() {
	for _, v := range slices.Backward(s.all()) {
		v.halt()
	}
}

func (v *server) halt() {
	if v.stop != nil {
		v.stop()
		<-v.ended
		v.stop = nil
	}
}

// Start starts those that have not been started. A failure is a *job.Failure.
func (s *Services) Start(ctx context.Context) error {
	if started := s.start(ctx, afterSetup); started.verdict != job.Passed {
		return started.asServiceFailure()
	}
	return nil
}

// TryStart is Start for a commit that is being judged, so a failure is the gate's.
func (s *Services) TryStart(ctx context.Context) job.Gate {
	return s.start(ctx, afterSetup).asGate("", "")
}

type phase int

const (
	beforeSetup phase = iota
	afterSetup
)

// start starts those that are due, in their order, each once the one before it is ready.
func (s *Services) start(ctx context.Context, now phase) outcome {
	for _, v := range s.all() {
		if v.stop != nil || v.AfterSetup && now == beforeSetup {
			continue
		}
		if started := s.launch(ctx, v); started.verdict != job.Passed {
			started.service = &v.Service
			return started
		}
	}
	if death, died := s.firstDeath(); died {
		return death
	}
	return outcome{verdict: job.Passed}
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
		if v.stop != nil && v.hasEnded() {
			return v.death(), true
		}
	}
	return outcome{}, false
}

// Failure is nil unless a service has ended by itself.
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
