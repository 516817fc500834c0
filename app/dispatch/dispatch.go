// Package dispatch hands jobs to runners: claims, fenced leases, results, and
// the ref updates that an attempt may push. It stores facts and marks cards
// due; only a reconcile pass changes a card.
package dispatch

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"time"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/retro"
	"github.com/drover/drover/app/sibling"
)

// Errors that a runner must not retry.
var (
	ErrUnknownAttempt = errors.New("this token has no such attempt")
	ErrSuperseded     = errors.New("the attempt was superseded: the job has been claimed again")
	ErrStopped        = errors.New("the job was stopped")
	ErrReported       = errors.New("the attempt has already reported its result")
	ErrInvalid        = errors.New("invalid message")
)

// Fenced reports whether err says that an attempt can no longer act for its job.
func Fenced(err error) bool {
	return errors.Is(err, ErrUnknownAttempt) || errors.Is(err, ErrSuperseded) || errors.Is(err, ErrStopped) || errors.Is(err, ErrReported)
}

// Attempt is one claim of a job, with the job as it stands now.
type Attempt struct {
	Number int
	Token  access.Hash
	Repo   board.Repo
	Job    board.Job
	// Siblings are those that it was given at its claim.
	Siblings job.Siblings
}

// Fence returns nil while the attempt may still act for its job. A lapsed lease
// passes: it is good until someone else claims the job.
func (a Attempt) Fence() error {
	switch {
	case a.Number != a.Job.Attempts:
		return ErrSuperseded
	case a.Job.State == board.Stopped:
		return ErrStopped
	case a.Job.State == board.Reported || a.Job.State == board.Finished:
		return ErrReported
	}
	return nil
}

// Candidate is a waiting job that Admit has not refused.
type Candidate struct {
	Job  board.Job
	Repo board.Repo
}

// FailedPreflight keeps a repository's builds from one runner.
type FailedPreflight struct {
	Repo    forge.RepoName
	Failure job.Failure
	// Again is when the runner is to try it again.
	Again time.Time
}

// preflightPause is the time between a runner's tries at a failing preflight. A push to the base cuts it short.
//
//drover:limit runner
const preflightPause = 5 * time.Minute

// Bid is a runner's offer to take one job.
type Bid struct {
	Job    board.Job
	Runner job.Runner
	Token  access.Hash
	Until  time.Time
	// Siblings are what the attempt will be given.
	Siblings job.Siblings
}

// Store keeps jobs and runners. The methods that change an attempt check its
// Fence in the same transaction.
type Store interface {
	// CheckIn records that a runner is online until a time, and frees the leases
	// that it does not hold.
	CheckIn(ctx context.Context, token access.Token, claim job.Claim, until time.Time) error
	// Candidates yields jobs in the order in which they are to be served.
	Candidates(ctx context.Context) iter.Seq2[Candidate, error]
	// Claim asks admit under the repository's lock, and stores a refusal. It
	// returns nil when the job was refused or is no longer waiting.
	Claim(ctx context.Context, bid Bid, admit func(board.Job, board.Load) board.WaitReason) (*Attempt, error)
	// FailedPreflights gives a runner's, by repository.
	FailedPreflights(ctx context.Context, runner job.RunnerID) (map[forge.RepoID]FailedPreflight, error)
	// PreflightsToRetry lists the runners that have a failed preflight whose time has come.
	PreflightsToRetry(ctx context.Context) ([]job.RunnerID, error)
	// ClaimPreflight makes a job of a runner's failed preflight, and puts the next
	// off until a time. It returns nil when no build is waiting on the outcome.
	ClaimPreflight(ctx context.Context, repo forge.RepoID, bid Bid, next time.Time) (*Attempt, error)
	// Discovery gives the latest for a base branch, or the zero one.
	Discovery(ctx context.Context, repo forge.RepoID, base string) (job.Discovery, error)
	// Discover gives one running attempt at a time the turn, and stores what it has made.
	Discover(ctx context.Context, id job.Attempt, call job.DiscoveryCall) (job.DiscoveryTurn, error)
	// Passes gives the latest of what the gate has passed on in a repository.
	Passes(ctx context.Context, repo forge.RepoID, limit int) ([]job.Fingerprint, error)
	// Postpone holds a waiting job back, and has its card say why.
	Postpone(ctx context.Context, waiting board.Job, why board.WaitReason) error
	// RunnersFor lists the runners online whose token reaches a repository.
	RunnersFor(ctx context.Context, repo forge.RepoName) ([]job.Runner, error)
	Repos(ctx context.Context) ([]board.Repo, error)
	// Peek gives nil for a repository or a card that is not known.
	Peek(ctx context.Context, key board.Key) (*board.Repo, *board.Card, error)
	Occurrences(ctx context.Context, repo forge.RepoID, since time.Time) ([]retro.Occurrence, error)
	Study(ctx context.Context, repo forge.RepoID, since time.Time) (job.Study, error)
	Attempt(ctx context.Context, id job.Attempt) (Attempt, error)
	// SettleUsage takes the last figures of an attempt that has no result, even if it was stopped.
	SettleUsage(ctx context.Context, id job.Attempt, used job.Usage) error
	Renew(ctx context.Context, id job.Attempt, until time.Time, used job.Usage) error
	// Report also keeps what the result says of a preflight, which if it failed
	// is to be tried again at a time.
	Report(ctx context.Context, id job.Attempt, result job.Result, preflightAgain time.Time) error
	AppendTranscript(ctx context.Context, id job.Attempt, part job.Transcript) error
	AddRequest(ctx context.Context, card board.Key, request board.Request) error
	// RecordPush adds a commit to the job's heads, or to its checkpoints.
	RecordPush(ctx context.Context, id job.Attempt, commit job.SHA, checkpoint bool) error
	// JobsOffered is closed when a job next becomes claimable.
	JobsOffered() <-chan struct{}
	// JobsRevoked is closed when an attempt is next stopped, superseded or steered.
	JobsRevoked() <-chan struct{}

	exhibitStore
}

// Host is GitHub as dispatch needs it.
type Host interface {
	Committer(ctx context.Context, repo board.Repo) (job.Identity, error)
	ReadCredential(ctx context.Context, repo board.Repo, siblings []forge.RepoID) (job.Credential, error)
	// ImageAddresses lists the images of a card's issue, and of these people's comments, with signed addresses.
	ImageAddresses(ctx context.Context, repo board.Repo, card board.Key, authors []forge.Login) ([]string, error)

	sibling.Host
}

// Dispatcher serves runners.
type Dispatcher struct {
	Store  Store
	GitHub Host
	// Lease is how long a runner may be silent before its job is offered again.
	Lease time.Duration
	// Pace is set where calls cannot be held open: it is the time between an idle
	// runner's claims.
	Pace time.Duration
	// PushLimit is the most bytes that can arrive in one push, or zero for any.
	PushLimit int64
	// Stopping is closed at shutdown, and ends the calls that are held open.
	Stopping <-chan struct{}
	Now      func() time.Time
	Log      *slog.Logger

	waiters waiters
}

// attempt loads an attempt for the token that claimed it.
func (d *Dispatcher) attempt(ctx context.Context, token access.Token, id job.Attempt) (Attempt, error) {
	attempt, err := d.Store.Attempt(ctx, id)
	if err == nil && (attempt.Token != token.Hash || !token.Scope.Covers(attempt.Repo.Name)) {
		return Attempt{}, ErrUnknownAttempt
	}
	return attempt, err
}

// patience is how long a call may be held open: a part of the lease at most.
func (d *Dispatcher) patience(wait job.Seconds, part time.Duration) time.Duration {
	if d.Pace > 0 {
		return 0
	}
	return min(wait.Duration(), part)
}
