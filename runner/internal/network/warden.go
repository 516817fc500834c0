package network

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/drover/drover/app/job"
)

// Registries are those that the installed tools say they use.
type Registries interface {
	// Has reports whether host is one. It may have any address.
	Has(host job.Host) bool
	// KeepFilesAt reports whether one of them names host for its downloads. It must have a public address.
	KeepFilesAt(host job.Host) bool
}

// Warden is the Guard of one job. It allows what the repository's trusted base
// uses, and keeps what was refused for the card.
type Warden struct {
	// Memory is nil outside a job, where there is no base.
	Memory     *Memory
	Registries Registries
	// TryBase runs setup and the gate on Base. It is called at most once, when a child
	// wants a host that Base may use.
	TryBase func(context.Context)
	Base    Base
	Log     *slog.Logger

	mu      sync.Mutex
	refused []Refusal
	// trial is closed once TryBase has returned, or will never be called.
	trial     chan struct{}
	stopTrial context.CancelFunc
}

// IsRegistry implements Guard.
func (w *Warden) IsRegistry(host job.Host) bool { return w.Registries.Has(host) }

// Reached implements Guard.
func (w *Warden) Reached(host job.Host) {
	if err := w.Memory.learn(host); err != nil {
		w.Log.Warn("could not save a host that the base uses", "host", host, "error", err)
	}
}

// Allows has the child wait while the base is tried, but only until that reaches host.
func (w *Warden) Allows(ctx context.Context, host job.Host) bool {
	if w.Registries.KeepFilesAt(host) {
		return true
	}
	if w.Memory == nil {
		return false
	}
	for {
		known, changed := w.Memory.knows(host)
		if known || !w.Memory.mayUse(w.Base, host) {
			return known
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case <-w.startTrial():
			known, _ = w.Memory.knows(host)
			if !known {
				w.Memory.markUnused(host)
			}
			return known
		}
	}
}

func (w *Warden) startTrial() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.trial == nil {
		var ctx context.Context
		ctx, w.stopTrial = context.WithCancel(context.Background())
		w.trial = make(chan struct{})
		go func() {
			defer close(w.trial)
			w.TryBase(ctx)
		}()
	}
	return w.trial
}

// Close stops a trial of the base, once the job's children have ended.
func (w *Warden) Close() {
	w.mu.Lock()
	if w.trial == nil {
		w.trial = make(chan struct{})
		close(w.trial)
	} else if w.stopTrial != nil {
		w.stopTrial()
	}
	w.mu.Unlock()
	<-w.trial
}

// maxShownHost lets all that a card is told of fit in one of its notes.
const maxShownHost = 80

// Refused implements Guard.
func (w *Warden) Refused(refusal Refusal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if slices.Contains(w.refused, refusal) || len(refusal.Host) > maxShownHost {
		return
	}
	w.Log.Info("refused a host", "host", refusal.Host)
	// The last ones are the likeliest to have failed the job.
	w.refused = append(w.refused[max(0, len(w.refused)-job.MaxRefused+1):], refusal)
}

// TakeRefusals returns those since its last call.
func (w *Warden) TakeRefusals() []Refusal {
	w.mu.Lock()
	defer w.mu.Unlock()
	refused := w.refused
	w.refused = nil
	return refused
}

// TakeReport sorts TakeRefusals for the card. The policy can allow the public
// hosts. The others are in a note, with the grant that allows them.
func (w *Warden) TakeReport(repo string) (public []job.Host, notes []string) {
	var local []string
	for _, refusal := range w.TakeRefusals() {
		// A child may have given up waiting just before the base reached the host.
		learned, _ := w.Memory.knows(refusal.Host)
		if refusal.Local {
			local = append(local, string(refusal.Host))
		} else if !learned {
			public = append(public, refusal.Host)
		}
	}
	if len(local) > 0 {
		notes = append(notes, fmt.Sprintf("The sandbox refused %s, which is not on the public internet. If the work needs that, put `grants: [{for: %s, hosts: %s}]` in the runner's settings.",
			inWords(local), repo, yamlList(local)))
	}
	return public, notes
}

func inWords(hosts []string) string { return "`" + strings.Join(hosts, "`, `") + "`" }

func yamlList(hosts []string) string {
	var quoted []string
	for _, host := range hosts {
		quoted = append(quoted, strconv.Quote(host))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
