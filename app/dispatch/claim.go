package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/sibling"
)

const maxName = 100

// Claim gives a runner the most urgent job that it may take, waiting a while
// for one.
func (d *Dispatcher) Claim(ctx context.Context, token access.Token, claim job.Claim) (job.Offer, error) {
	runner := claim.Runner
	if runner.ID == "" || runner.Name == "" || len(runner.ID) > maxName || len(runner.Name) > maxName {
		return job.Offer{}, fmt.Errorf("%w: a runner needs an id and a name, each of at most %d bytes", ErrInvalid, maxName)
	}
	// PostgreSQL would refuse it, and with it the other runners' calls that share its commit.
	if strings.ContainsRune(string(runner.ID), 0) {
		return job.Offer{}, fmt.Errorf("%w: a runner's id cannot have a NUL", ErrInvalid)
	}
	// It is not refused, because that would end the jobs that it is running.
	if claim.Protocol < job.Protocol {
		claim.Runner.Paused = "it is older than the service, and needs an upgrade"
	}
	if err := d.Store.CheckIn(ctx, token, claim, d.Now().Add(d.Pace+d.Lease)); err != nil {
		return job.Offer{}, err
	}
	assignment, err := d.await(ctx, claimant{Claim: claim, token: token})
	offer := job.Offer{Assignment: assignment}
	if offer.Assignment == nil {
		offer.Pause = job.InSeconds(d.Pace)
	} else {
		offer.Assignment.PushLimit = d.PushLimit
	}
	return offer, err
}

// claimant is a runner that is asking for work.
type claimant struct {
	job.Claim
	token      access.Token
	preflights map[forge.RepoID]FailedPreflight
}

func (c claimant) in(repo forge.RepoID) board.Runner {
	runner := board.Runner{Runner: c.Runner}
	if failed, ok := c.preflights[repo]; ok {
		runner.Preflight = &failed.Failure
	}
	return runner
}

func (c claimant) mayTake(candidate Candidate, now time.Time) bool {
	hasRoom := !c.Busy || candidate.Job.Order.Kind.IsInquiry()
	return hasRoom && c.token.Scope.Covers(candidate.Repo.Name) && candidate.Job.Suits(c.in(candidate.Repo.ID), now)
}

func (d *Dispatcher) assign(ctx context.Context, c claimant) (_ *job.Assignment, err error) {
	if c.preflights, err = d.Store.FailedPreflights(ctx, c.Runner.ID); err != nil {
		return nil, err
	}
	attempt, err := d.claimPreflight(ctx, c)
	if err == nil && attempt == nil {
		attempt, err = d.claimJob(ctx, c)
	}
	if err != nil || attempt == nil {
		return nil, err
	}
	d.Log.Info("job claimed", "card", attempt.card(), "kind", attempt.Job.Order.Kind, "runner", c.Runner.Name, "attempt", attempt.Number)
	committer, err := d.GitHub.Committer(ctx, attempt.Repo)
	assignment := attempt.assignment(committer)
	assignment.Lessons = d.lessons(ctx, *attempt)
	if err == nil {
		assignment.Study, err = d.study(ctx, *attempt)
	}
	if err == nil {
		assignment.Discovery, err = d.discovery(ctx, *attempt)
	}
	if err == nil {
		assignment.Passes, err = d.passes(ctx, *attempt)
	}
	if order := attempt.Job.Order; err == nil && order.Solve.Mode != "" && order.Coder == "" {
		var runners []job.Runner
		runners, err = d.Store.RunnersFor(ctx, attempt.Repo.Name)
		assignment.TopTier = board.TopTier(runners, order.RunsOn)
	}
	return assignment, err
}

// bid asks GitHub before the claim, so that a failure there spends no attempt. It then says why the job must wait.
func (d *Dispatcher) bid(ctx context.Context, c claimant, repo board.Repo, waiting board.Job) (Bid, board.WaitReason) {
	// It is cached for the assignment.
	if _, err := d.GitHub.Committer(ctx, repo); err != nil {
		d.Log.Warn("cannot look up the App's bot", "repo", repo.Name, "error", err)
		return Bid{}, board.LookupFailed("the App's bot", d.Now())
	}
	siblings, err := sibling.Choose(ctx, d.GitHub, repo, waiting.Order, c.token.Scope)
	if err != nil {
		d.Log.Warn("cannot look up the siblings", "repo", repo.Name, "error", err)
		return Bid{}, board.LookupFailed("the repositories under `siblings` in the policy", d.Now())
	}
	return Bid{Job: waiting, Runner: c.Runner, Token: c.token.Hash, Until: d.Now().Add(d.Lease), Siblings: siblings}, board.WaitReason{}
}

func (d *Dispatcher) claimPreflight(ctx context.Context, c claimant) (*Attempt, error) {
	for id, failed := range c.preflights {
		if c.Busy || c.Runner.Paused != "" || d.Now().Before(failed.Again) || !c.token.Scope.Covers(failed.Repo) {
			continue
		}
		repo, _, err := d.Store.Peek(ctx, board.Key{Repo: id})
		if err != nil {
			return nil, err
		}
		if repo == nil {
			continue
		}
		bid, wait := d.bid(ctx, c, *repo, board.Job{Order: job.Order{Kind: job.Preflight}})
		if wait.Holds() {
			continue
		}
		if attempt, err := d.Store.ClaimPreflight(ctx, id, bid, d.Now().Add(preflightPause)); attempt != nil || err != nil {
			return attempt, err
		}
	}
	return nil, nil
}

func (d *Dispatcher) claimJob(ctx context.Context, c claimant) (*Attempt, error) {
	var tried []job.ID
	for _, held := range c.Holding {
		tried = append(tried, held.Job)
	}
	for {
		candidate, found, err := d.nextCandidate(ctx, c, tried)
		if err != nil || !found {
			return nil, err
		}
		tried = append(tried, candidate.Job.ID)

		bid, wait := d.bid(ctx, c, candidate.Repo, candidate.Job)
		if wait.Holds() {
			if err := d.Store.Postpone(ctx, candidate.Job, wait); err != nil {
				return nil, err
			}
			continue
		}
		attempt, err := d.Store.Claim(ctx, bid, func(waiting board.Job, load board.Load) board.WaitReason {
			load.Runners = []board.Runner{c.in(load.Repo.ID)}
			return board.Admit(waiting, load, d.Now())
		})
		if attempt != nil || err != nil {
			return attempt, err
		}
	}
}

func (d *Dispatcher) nextCandidate(ctx context.Context, c claimant, tried []job.ID) (Candidate, bool, error) {
	for candidate, err := range d.Store.Candidates(ctx) {
		if err != nil {
			return Candidate{}, false, err
		}
		if !slices.Contains(tried, candidate.Job.ID) && c.mayTake(candidate, d.Now()) {
			return candidate, true, nil
		}
	}
	return Candidate{}, false, nil
}

// Hello tells a runner what its token is good for.
func (d *Dispatcher) Hello(ctx context.Context, token access.Token) (job.Welcome, error) {
	repos, err := d.Store.Repos(ctx)
	reached := slices.DeleteFunc(repos, func(repo board.Repo) bool { return repo.Standing != board.Active || !token.Scope.Covers(repo.Name) })
	return job.Welcome{Token: token.Name, Repositories: len(reached)}, err
}

func (a Attempt) assignment(committer job.Identity) *job.Assignment {
	return &job.Assignment{
		Attempt:     job.Attempt{Job: a.Job.ID, Number: a.Number},
		Repo:        job.Repository{ID: int64(a.Repo.ID), Name: string(a.Repo.Name), CloneURL: a.Repo.CloneURL},
		Order:       a.Job.Order,
		Heads:       a.Job.Heads,
		Checkpoints: a.Job.Checkpoints,
		Siblings:    a.Siblings,
		Committer:   committer,
	}
}

func (a Attempt) card() string {
	return fmt.Sprintf("%s#%d", a.Repo.Name, cmp.Or(a.Job.Card.Number, a.Job.Order.Brief.Issue))
}
