package health

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
)

// Stamp changes with all that the store knows and that bears on doctor's findings about a repository.
type Stamp string

func stampOf(repo Repository, installations []board.Installation, runners []dispatch.Presence) Stamp {
	facts := []any{repo.ID, repo.Name, repo.Standing, repo.Policy, repo.Base.Failures(), len(repo.Failing)}
	for _, installation := range installations {
		if installation.ID == repo.Installation {
			facts = append(facts, installation.Permissions, installation.Events)
		}
	}
	for _, presence := range runners {
		facts = append(facts, presence.Runner.Name, presence.Runner.Paused, presence.Runner.Labels)
		for _, coder := range presence.Runner.Coders {
			facts = append(facts, coder.Name, coder.Rest == nil, coder.Answered)
		}
	}
	return Stamp(fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, facts...))))
}

// Examine gives doctor's findings on a repository, which takes several calls to
// GitHub. So all who look at it share one examination.
func (u *Health) Examine(ctx context.Context, caller access.Caller, name forge.RepoName) (doctor.Findings, error) {
	repo, err := u.repo(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	stands, err := u.describe(ctx, repo)
	if err != nil {
		return nil, err
	}
	findings := u.visits.share(stands.Stamp, u.Now(), func() doctor.Findings {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), visitLimit)
		defer cancel()
		return u.Doctor.Examine(ctx, repo.Name)
	})
	return findings.Within(caller.Scope), nil
}

const (
	// visitLife keeps a reader who reloads from spending the App's rate limit.
	visitLife  = 30 * time.Second
	visitLimit = 20 * time.Second
)

// visits caches doctor's findings, for as long as the store knows of no change.
type visits struct {
	mu     sync.Mutex
	recent map[Stamp]visit
}

type visit struct {
	at       time.Time
	findings func() doctor.Findings
}

func (v *visits) share(stamp Stamp, now time.Time, examine func() doctor.Findings) doctor.Findings {
	v.mu.Lock()
	if v.recent == nil {
		v.recent = map[Stamp]visit{}
	}
	maps.DeleteFunc(v.recent, func(_ Stamp, old visit) bool { return now.Sub(old.at) > visitLife })
	shared, found := v.recent[stamp]
	if !found {
		shared = visit{at: now, findings: sync.OnceValue(examine)}
		v.recent[stamp] = shared
	}
	v.mu.Unlock()
	return shared.findings()
}
