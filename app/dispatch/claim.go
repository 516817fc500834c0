package dispatch

import (
	"context"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
)

const maxName = 100

// Claim gives a runner the most urgent job that it may take, waiting a while
// for one.
func (d *Dispatcher) Claim(ctx context.Context, token access.Token, claim job.Claim) (job.Offer, error) {
	runner := claim.Runner
	if runner.ID == "" || runner.Name == "" || len(runner.ID) > maxName || len(runner.Name) > maxName {
		return job.Offer{}, fmt.Errorf("%w: a runner needs an id and a name, each of at most %d bytes", ErrInvalid, maxName)
	}
	if err := d.Store.CheckIn(ctx, token, claim, d.Now().Add(d.Lease)); err != nil {
		return job.Offer{}, err
	}
	var offer job.Offer
	err := d.hold(ctx, claim.Wait, d.Store.JobsOffered, func() (_ bool, err error) {
		offer.Assignment, err = d.assign(ctx, token, claim)
		return offer.Assignment != nil, err
	})
	return offer, err
}

func (d *Dispatcher) assign(ctx context.Context, token access.Token, claim job.Claim) (*job.Assignment, error) {
	var tried []job.ID
	for _, held := range claim.Holding {
		tried = append(tried, held.Job)
	}
	for {
		candidate, found, err := d.nextCandidate(ctx, token, claim.Runner, tried)
		if err != nil || !found {
			return nil, err
		}
		tried = append(tried, candidate.Job.ID)

		// Asked first, so that a failure of GitHub's spends no attempt.
		committer, err := d.GitHub.Committer(ctx, candidate.Repo)
		if err != nil {
			d.Log.Warn("cannot look up the App's bot", "repo", candidate.Repo.Name, "error", err)
			continue
		}
		bid := Bid{Job: candidate.Job, Runner: claim.Runner, Token: token.Hash, Until: d.Now().Add(d.Lease)}
		attempt, err := d.Store.Claim(ctx, bid, func(waiting board.Job, load board.Load) string {
			load.Runners = []job.Runner{claim.Runner}
			return board.Admit(waiting, load, d.Now())
		})
		if err != nil {
			return nil, err
		}
		if attempt != nil {
			d.Log.Info("job claimed", "card", attempt.card(), "runner", claim.Runner.Name, "attempt", attempt.Number)
			return attempt.assignment(committer), nil
		}
	}
}

func (d *Dispatcher) nextCandidate(ctx context.Context, token access.Token, runner job.Runner, tried []job.ID) (Candidate, bool, error) {
	for candidate, err := range d.Store.Candidates(ctx) {
		if err != nil {
			return Candidate{}, false, err
		}
		if token.Scope.Covers(candidate.Repo.Name) && candidate.Job.Suits(runner) && !slices.Contains(tried, candidate.Job.ID) {
			return candidate, true, nil
		}
	}
	return Candidate{}, false, nil
}

func (a Attempt) assignment(committer job.Identity) *job.Assignment {
	return &job.Assignment{
		Attempt:   job.Attempt{Job: a.Job.ID, Number: a.Number},
		Repo:      job.Repository{ID: int64(a.Repo.ID), Name: string(a.Repo.Name), CloneURL: a.Repo.CloneURL},
		Order:     a.Job.Order,
		Heads:     a.Job.Heads,
		Committer: committer,
	}
}

func (a Attempt) card() string { return fmt.Sprintf("%s#%d", a.Repo.Name, a.Job.Card.Number) }
