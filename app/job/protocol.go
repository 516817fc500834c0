package job

import (
	"fmt"
	"slices"
	"time"
)

// ClaimPath waits for a job. It takes a Claim and answers with an Offer.
const ClaimPath = "/runner/v1/claim"

// Protocol is raised when a runner that predates a change would do jobs wrongly.
// With 1, runners put the thread in prompts, and the gate judges exactly the commit.
// With 2, they take Steering from a renewal.
const Protocol = 2

// HelloPath tells what the token is good for, in a Welcome. It takes no body and changes nothing.
const HelloPath = "/runner/v1/hello"

// SessionsPath takes the Cards of which a runner has stored a coder's session, and
// answers with those of them that are over, or out of its token's reach.
const SessionsPath = "/runner/v1/sessions"

// Cards is a list of at most MaxCards.
type Cards struct {
	Cards []Card `json:"cards"`
}

// MaxCards bounds one call to SessionsPath.
const MaxCards = 200

// Card names a card by its repository's id.
type Card struct {
	Repo  int64 `json:"repo"`
	Issue int   `json:"issue"`
}

// Welcome tells a runner what its token is good for.
type Welcome struct {
	Token string `json:"token"` // its name
	// Repositories counts those that the token reaches and the App is installed on.
	Repositories int `json:"repositories"`
}

// The calls about one attempt, below Attempt.Path.
const (
	// RenewPath keeps the lease, tells the time and cost so far, and hears of a stop. It takes a Renew and answers with a
	// Renewal.
	RenewPath = "/renew"
	// CredentialPath gives a read-only token for the job's repositories, as a Credential. It takes no body.
	CredentialPath = "/credential"
	// ImagesPath gives short-lived addresses of the job's private images, as SignedImages. It takes no body.
	ImagesPath = "/images"
	// ResultPath tells how the attempt ended. It takes a Result and answers 204.
	ResultPath = "/result"
	// TranscriptPath takes the next part of the Transcript and answers 204. Any attempt may call it.
	TranscriptPath = "/transcript"
	// ExhibitPath takes one of the coder's screenshots or logs, as an ExhibitFile, and answers 204.
	ExhibitPath = "/exhibit"
	// RescuePath tells where unfinished work was saved. It takes a Rescue and answers 204. Any attempt may call it.
	RescuePath = "/rescue"
	// GitPath is the git relay: a remote to push to over smart HTTP, with the same bearer token. It serves no fetches. An
	// attempt that is over can still save its stranded work through it, and nothing else.
	GitPath = "/git"
)

// Path is where the calls about a go.
func (a Attempt) Path() string {
	return fmt.Sprintf("/runner/v1/jobs/%d/attempts/%d", a.Job, a.Number)
}

// Seconds is a duration on the wire.
type Seconds float64

// InSeconds converts d for the wire.
func InSeconds(d time.Duration) Seconds { return Seconds(d.Seconds()) }

// Duration converts s back.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// RunnerID is random, and stays the same across restarts of one runner.
type RunnerID string

// Runner is how a runner describes itself.
type Runner struct {
	ID     RunnerID `json:"id"`
	Name   string   `json:"name"`
	Slots  int      `json:"slots"`
	Kinds  []Kind   `json:"kinds"`
	Coders []Coder  `json:"coders"`
	// Labels are what a policy can require.
	Labels []string `json:"labels,omitempty"`
	// Fusion is true when it has an endpoint for that rung.
	Fusion bool `json:"fusion,omitempty"`
	// Sandboxed is true when coders and gates run contained.
	Sandboxed bool `json:"sandboxed,omitempty"`
	// Paused says why the runner takes no jobs, such as "its disk is nearly full".
	Paused string `json:"paused,omitempty"`
}

// Coder describes a coding agent. Its command line stays on the runner.
type Coder struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	// Tier is zero for 1.
	Tier Tier `json:"tier,omitempty"`
	// Rest is set while the coder cannot work.
	Rest *Rest `json:"rest,omitempty"`
	// Answered is true from when the coder finishes a turn until its login or model is refused, or the runner stops.
	Answered bool `json:"answered,omitempty"`
}

// ForDispatch gives the runner without what is only shown to people, and bears on no job.
func (r Runner) ForDispatch() Runner {
	r.Coders = slices.Clone(r.Coders)
	for i := range r.Coders {
		r.Coders[i].Answered = false
	}
	return r
}

// Rest is a coder's time out.
type Rest struct {
	Cause RestCause `json:"cause"`
	// Until is when the runner will try the coder again.
	Until time.Time `json:"until"`
}

// RestCause is why a coder rests.
type RestCause string

// The causes of a rest.
const (
	RateLimited  RestCause = "rate-limit"
	LoggedOut    RestCause = "auth"
	ModelRefused RestCause = "model"
)

// Rescue tells the card what became of work that existed only in a worktree.
// Either Branch or Problem is set.
type Rescue struct {
	// Branch is the StrandedName that now holds the work.
	Branch string `json:"branch,omitempty"`
	// Note says what Branch holds, if that is not the job's unfinished work.
	Note string `json:"note,omitempty"`
	// Problem is a sentence on why it could not be pushed, and where it is kept.
	Problem string `json:"problem,omitempty"`
}

// Claim asks for one job. A runner has at most one claim in flight, and sends a
// new one soon after its description of itself has changed.
type Claim struct {
	Runner Runner `json:"runner"`
	// Protocol is the runner's. One that is behind the service gets no jobs.
	Protocol int `json:"protocol"`
	// Holding lists every attempt that the runner has been given and not yet
	// reported. The service frees the runner's other leases, so a restart or a
	// lost answer does not wait for a lease to lapse.
	Holding []Attempt `json:"holding,omitempty"`
	// Busy says that every slot is taken. The runner still has room for a one-off job.
	Busy bool `json:"busy,omitempty"`
	// Wait is the longest that the service may hold the call open for a job.
	Wait Seconds `json:"wait"`
}

// Offer answers a Claim.
type Offer struct {
	// Assignment is nil when there is no work.
	Assignment *Assignment `json:"assignment,omitempty"`
	// Pause is how long to wait before the next claim.
	Pause Seconds `json:"pause,omitempty"`
}

// Assignment is a claimed job.
type Assignment struct {
	Attempt Attempt    `json:"attempt"`
	Repo    Repository `json:"repo"`
	Order   Order      `json:"order"`
	// Heads are the commits that the job may find on its branch and build on:
	// the one there when it was queued (the empty SHA if there was no branch),
	// and those that its own attempts pushed. Any other is BranchMoved.
	Heads []SHA `json:"heads"`
	// Checkpoints are the commits on CheckpointRef that the job may continue
	// from. Any other found there is left from other work.
	Checkpoints []SHA `json:"checkpoints,omitempty"`
	// TopTier is the highest that is online for a Build. A search that fails below
	// it is Unsolved; any other publishes its best candidate.
	TopTier Tier `json:"top_tier,omitempty"`
	// PushLimit is the most bytes that the relay takes in one push, or zero.
	PushLimit int64 `json:"push_limit,omitempty"`
	// Lessons are from what has gone wrong on the repository's other cards.
	Lessons []Lesson `json:"lessons,omitempty"`
	// Study is for a Teach.
	Study Study `json:"study,omitzero"`
	// Discovery is the latest on the base's Auto commands. It is zero if there is none.
	Discovery Discovery `json:"discovery,omitzero"`
	// Passes are the latest of Result.Passed from the repository's jobs. They can spare a preflight, and are no evidence for a merge.
	Passes []Fingerprint `json:"passes,omitempty"`
	// Siblings are chosen at the claim, since they depend on the runner's token and on who reads what now.
	Siblings Siblings `json:"siblings,omitzero"`
	// Committer is the App's bot.
	Committer Identity `json:"committer"`
}

// Repository says where to fetch from.
type Repository struct {
	// ID survives renames and transfers.
	ID       int64  `json:"id"`
	Name     string `json:"name"` // owner/name
	CloneURL string `json:"clone_url"`
}

// Identity is the author of a commit.
type Identity struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Renew extends a lease. The service holds the call open for a part of the
// lease and answers 409 the moment that the job is stopped, and 200 the moment
// that it is steered. So a runner renews back to back for as long as it works.
type Renew struct {
	// Wait is the longest that the service may hold the call open.
	Wait Seconds `json:"wait"`
	// Usage is the attempt's so far, which counts if it never gets to report.
	Usage Usage `json:"usage,omitzero"`
	// Received is how many of Order.Steering the runner has.
	Received int `json:"received,omitempty"`
	// Delivered are the notes and comments that have reached a coder since the last renewal.
	Delivered []CommentID `json:"delivered,omitempty"`
	// Final says that the attempt has ended without a result. Only Usage counts then.
	Final bool `json:"final,omitempty"`
}

// Renewal answers a Renew.
type Renewal struct {
	// Pause is how long to wait before the next renewal.
	Pause Seconds `json:"pause,omitempty"`
	// Steering is all of Order.Steering, if that is more than the runner has received.
	Steering []Remark `json:"steering,omitempty"`
}

// Credential reads an attempt's repository and its siblings, and can write nothing.
// It is the password of the user x-access-token.
type Credential struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Problem is the body of an error.
type Problem struct {
	Detail string `json:"detail"`
}
