package job

// Size limits on the text in a Result, in bytes. A runner cuts to them, and the
// service cuts again.
const (
	// MaxSummary is the longest summary of a coder's. The rest is cut.
	//
	//drover:limit transcripts bytes
	MaxSummary = 8000
	// MaxOutput is how much of the end of a gate's output goes to the card, the pull request and the coder.
	//
	//drover:limit transcripts bytes
	MaxOutput = 4000
	// MaxWords is the longest question of a coder's, or reason for changing nothing. The rest is cut.
	//
	//drover:limit transcripts bytes
	MaxWords = 16_000
	// MaxTemplate is how much of a pull request template a coder is shown.
	//
	//drover:limit prompts bytes
	MaxTemplate = 16_000
)

// Result is how an attempt ended.
type Result struct {
	// Failure is nil when the job did what it was asked.
	Failure *Failure `json:"failure,omitempty"`
	// Head is the commit that the job left on its branch.
	Head SHA `json:"head,omitempty"`
	// Base is the commit of the base branch that the job saw.
	Base SHA `json:"base,omitempty"`
	// Onto is the git tree that a Verify has merged its head into: that of Base, with the cars ahead.
	Onto SHA `json:"onto,omitempty"`
	// Summary is the coder's own account of its work. It is shown, never believed.
	Summary string `json:"summary,omitempty"`
	Gate    Gate   `json:"gate,omitzero"`
	Coder   string `json:"coder,omitempty"`
	Tier    Tier   `json:"tier,omitempty"`
	Usage   Usage  `json:"usage,omitzero"`

	// FirstRed is the first verdict that went against the coder's work, which may have been mended since.
	FirstRed Gate `json:"first_red,omitzero"`
	// Preflight is how setup and gate fared on the clean base, if the job has found that out. It has no output.
	Preflight Gate `json:"preflight,omitzero"`
	// Passed names the files and the commands on which the gate has passed, if it has.
	Passed Fingerprint `json:"passed,omitempty"`
	// Proof is of Head. A Prove has one, and so has every job that has made a commit, unless proofs are off.
	Proof *Proof `json:"proof,omitempty"`
	// Exhibits are what the coder has left for reviewers. ExhibitPath has taken their content.
	Exhibits []Exhibit `json:"exhibits,omitempty"`

	// Message is the whole message of the commit that the job made, if it made one.
	Message string `json:"message,omitempty"`
	// Title is for the pull request. A job that begins a card gives the subject of
	// its commit. A Fix gives one only to change it.
	Title string `json:"title,omitempty"`
	// Description is a Fix's new account of the whole change, if the old is no longer
	// true. A Build's is its Summary.
	Description string `json:"description,omitempty"`
	// Links are the Markdown links of the template that a Build's Summary fills in.
	Links []string `json:"links,omitempty"`
	// Rewording is set when a Fix has changed the messages of earlier commits.
	Rewording *Rewording `json:"rewording,omitempty"`

	// Search is a Build's or a Trial's.
	Search *Search `json:"search,omitempty"`
	// Ledger is what the coder of a Build or a Task says of each requirement. It is
	// empty when the coder gave none, even after it was asked. A Fix gives Order.Ledger
	// as it now stands.
	Ledger []Disposition `json:"ledger,omitempty"`
	// Reading is the criteria that the coder of a Build says it worked to, where the
	// brief has none. It is shown, never believed.
	Reading []string `json:"reading,omitempty"`
	// Assumptions are what the coder decided for itself where the brief left room.
	Assumptions []string `json:"assumptions,omitempty"`
	// Steered is how many of Order.Steering the coder had heard when it did this work.
	Steered int `json:"steered,omitempty"`
	// Replies answer the comments of a Fix.
	Replies []Reply `json:"replies,omitempty"`
	// Findings are those of a Review. With no Failure, none means a clean review.
	Findings []Finding `json:"findings,omitempty"`
	// Deliverable is a Task's or an Ask's, Outline a Plan's and Draft a Refine's.
	Deliverable string   `json:"deliverable,omitempty"`
	Outline     *Outline `json:"outline,omitempty"`
	Draft       *Draft   `json:"draft,omitempty"`
	// Lessons are those that a Teach has added.
	Lessons []Lesson `json:"lessons,omitempty"`
	// Checkup is what a chore has found.
	Checkup []Observation `json:"checkup,omitempty"`
	// Notes are sentences for the card about what the job had to do without,
	// such as a submodule or an image that could not be read.
	Notes []string `json:"notes,omitempty"`
	// Refused are the public hosts that the sandbox kept the job from.
	Refused []Host `json:"refused,omitempty"`
}

// Unstarted reports whether the job was given back before it could really
// begin, which spends no run.
func (r Result) Unstarted() bool {
	return r.Failure != nil && (r.Failure.Class == Unavailable || r.Failure.Class == PreflightFailed)
}

// Asks reports whether the coder has stopped with a Question.
func (r Result) Asks() bool { return r.Failure != nil && r.Failure.Class == Question }

// Rewording tells of a Head that does not descend from where the job found the
// branch. Only Drover's own commits were replaced, and they have the same files.
type Rewording struct {
	// Onto is the newest commit that stays. The first parents of Head lead back to it.
	Onto SHA `json:"onto"`
	// Message is the new message of the branch's first commit, if that was reworded.
	Message string `json:"message,omitempty"`
}

// Disposition is the coder's word on one requirement.
type Disposition struct {
	ID    string           `json:"id"`
	State RequirementState `json:"state"`
	// Reason is why it was declined, or why the goal check has left it open.
	Reason string `json:"reason,omitempty"`
}

// RequirementState is where a requirement stands.
type RequirementState string

// The states of a requirement.
const (
	Open     RequirementState = "open"
	Done     RequirementState = "done"
	Declined RequirementState = "declined"
)

// Usage is what an attempt consumed. Cost and tokens are as the coder reported
// them, and zero when it reported none.
type Usage struct {
	Seconds float64 `json:"seconds"`
	CostUSD float64 `json:"cost_usd,omitempty"`
	Tokens  int64   `json:"tokens,omitempty"`
}

// Plus returns the sum of both.
func (u Usage) Plus(more Usage) Usage {
	return Usage{u.Seconds + more.Seconds, u.CostUSD + more.CostUSD, u.Tokens + more.Tokens}
}

// Minus returns the difference.
func (u Usage) Minus(less Usage) Usage {
	return Usage{u.Seconds - less.Seconds, u.CostUSD - less.CostUSD, u.Tokens - less.Tokens}
}

// Gate is the outcome of the repository's gate on Result.Head.
type Gate struct {
	Verdict Verdict `json:"verdict"`
	// Command is the command that ran, with Auto resolved.
	Command string `json:"command,omitempty"`
	// Output is the end of what it printed.
	Output string `json:"output,omitempty"`
	// Flaky says that the gate has both failed and passed on these files. Verdict is then Passed.
	Flaky bool `json:"flaky,omitempty"`
	// Offer is set when a coder has worked the commands out. It is the lines of a policy that has them.
	Offer string `json:"offer,omitempty"`
	// Base is set when the files that the gate saw had all of that commit of the
	// base merged in. The verdict then holds for the head merged with it.
	Base SHA `json:"base,omitempty"`
}

// Verdict is what a gate said.
type Verdict string

// The verdicts of a gate.
const (
	Passed Verdict = "passed"
	Failed Verdict = "failed"
	// NoVerdict is a gate that was killed or timed out, which proves nothing.
	NoVerdict Verdict = "no-verdict"
	// GateOff is a policy that asks for no gate.
	GateOff Verdict = "off"
	// GateNotFound is an Auto gate in a repository where none could be found.
	GateNotFound Verdict = "not-found"
)

// Failure says why an attempt did not deliver.
type Failure struct {
	Class FailureClass `json:"class"`
	// Reason is one plain sentence for the card.
	Reason string `json:"reason"`
	// Output is the end of what the failing step printed.
	Output string `json:"output,omitempty"`
	// Words are the coder's own, in Markdown: its Question, or its reason for NoDiff.
	Words string `json:"words,omitempty"`
}

func (f *Failure) Error() string { return string(f.Class) + ": " + f.Reason }

// FailureClass is what the service branches on. It never reads a Reason.
type FailureClass string

// The ways in which an attempt fails.
const (
	// NoDiff is a coder that finished and changed nothing.
	NoDiff FailureClass = "no-diff"
	// Question is a coder that has stopped for a person's decision. Its work so far
	// is a checkpoint. It is no fault of anyone's.
	Question FailureClass = "question"
	// Timeout is a coder that passed its total or its inactivity deadline.
	Timeout FailureClass = "timeout"
	// Unsolved is a search in which no candidate passed the tests, while a higher tier is online.
	Unsolved FailureClass = "unsolved"
	// CoderFailed is a coder that would not start, died, refused, answered with an
	// error, or gave no answer that could be read.
	CoderFailed FailureClass = "coder"
	// SetupFailed is a setup command that did not exit 0.
	SetupFailed FailureClass = "setup"
	// ServiceFailed is one of the policy's services that exited, or was not ready in time.
	ServiceFailed FailureClass = "service"
	// OverLimit is a job that was stopped for using more memory, processes or disk than its runner allows.
	OverLimit FailureClass = "limit"
	// BranchMoved is a branch on which someone else has pushed since the job was queued.
	BranchMoved FailureClass = "branch-moved"
	// Unpublishable is work that cannot be pushed, and that a retry would not mend.
	Unpublishable FailureClass = "unpublishable"
	// Infrastructure is a fault of the runner, git, the network or the model's
	// provider, which a retry may mend.
	Infrastructure FailureClass = "infrastructure"
	// Unavailable is a runner on which no fitting coder can work for now: each is
	// rate limited, logged out or refused its model. It spends no budget, and the
	// runner's next claim says until when.
	Unavailable FailureClass = "unavailable"
	// PreflightFailed is a setup or gate that fails on the clean base.
	PreflightFailed FailureClass = "preflight"
	// Conflict is a head that does not merge with the base, or a conflict that the coder left unsettled.
	Conflict FailureClass = "conflict"
)
