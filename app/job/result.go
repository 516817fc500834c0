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
	Failure *Failure `json:"failure,omitempty" doc:"Absent when the job did what it was asked."`
	Head    SHA      `json:"head,omitempty" doc:"The commit that the job left on its branch."`
	Base    SHA      `json:"base,omitempty" doc:"The commit of the base branch that the job saw."`
	Onto    SHA      `json:"onto,omitempty" doc:"The git tree that a verify job has merged its head into: the base's, with the pull requests ahead of it."`
	Summary string   `json:"summary,omitempty" doc:"The coder's own account of its work. It is shown, never believed."`
	Gate    Gate     `json:"gate,omitzero" doc:"What the gate said."`
	Coder   string   `json:"coder,omitempty" doc:"The coder that did the work."`
	Tier    Tier     `json:"tier,omitempty" doc:"That coder's tier."`
	Usage   Usage    `json:"usage,omitzero" doc:"What the attempt took."`

	FirstRed  Gate        `json:"first_red,omitzero" doc:"The first verdict that went against the coder's work, which may have been mended since."`
	Preflight Gate        `json:"preflight,omitzero" doc:"How setup and the gate fared on the clean base, if the job has found that out. It has no output."`
	Passed    Fingerprint `json:"passed,omitempty" doc:"Names the files and the commands on which the gate has passed, if it has."`
	Proof     *Proof      `json:"proof,omitempty" doc:"The proof of the head. A prove job has one, and so has every job that has made a commit, unless proofs are off."`
	Exhibits  []Exhibit   `json:"exhibits,omitempty" doc:"The screenshots and logs that the coder has left for reviewers, without their content."`

	Message     string     `json:"message,omitempty" doc:"The whole message of the commit that the job made, if it made one."`
	Title       string     `json:"title,omitempty" doc:"The pull request's title. A job that begins a card gives its commit's subject. A fix gives one only to change it."`
	Description string     `json:"description,omitempty" doc:"A fix's new account of the whole change, if the old is no longer true. A build's is its summary."`
	Links       []string   `json:"links,omitempty" doc:"The Markdown links of the template that a build's summary fills in."`
	Rewording   *Rewording `json:"rewording,omitempty" doc:"Set when a fix has changed the messages of earlier commits."`

	Search      *Search       `json:"search,omitempty" doc:"How a build or a trial came by its work."`
	Ledger      []Disposition `json:"ledger,omitempty" doc:"What the coder of a build or a task says of each requirement. It is absent if the coder gave none, even when asked. A fix gives the ledger as it now stands."`
	Reading     []string      `json:"reading,omitempty" doc:"The criteria that the coder of a build says it worked to, where the issue has none. It is shown, never believed."`
	Assumptions []string      `json:"assumptions,omitempty" doc:"What the coder decided for itself where the issue left room."`
	Steered     int           `json:"steered,omitempty" doc:"How many of the job's notes the coder had heard when it did this work."`
	Replies     []Reply       `json:"replies,omitempty" doc:"A fix's answers to its comments."`
	Findings    []Finding     `json:"findings,omitempty" doc:"Those of a review. Without a failure, none means a clean review."`
	Deliverable string        `json:"deliverable,omitempty" doc:"A task's deliverable, or the answer to a question."`
	Outline     *Outline      `json:"outline,omitempty" doc:"A plan's outline."`
	Draft       *Draft        `json:"draft,omitempty" doc:"What refine has drafted."`
	Lessons     []Lesson      `json:"lessons,omitempty" doc:"The lessons that a teach job has added."`
	Checkup     []Observation `json:"checkup,omitempty" doc:"What a chore has found."`
	Notes       []string      `json:"notes,omitempty" doc:"Sentences for the card about what the job had to do without, such as a submodule or an image that could not be read."`
	Refused     []Host        `json:"refused,omitempty" doc:"The public hosts that the sandbox kept the job from."`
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
	Onto    SHA    `json:"onto" doc:"The newest commit that stays. The head's first parents lead back to it."`
	Message string `json:"message,omitempty" doc:"The new message of the branch's first commit, if that was reworded."`
}

// Disposition is the coder's word on one requirement.
type Disposition struct {
	ID     string           `json:"id" doc:"The requirement's name, such as r1."`
	State  RequirementState `json:"state" doc:"open, done or declined."`
	Reason string           `json:"reason,omitempty" doc:"Why it was declined, or why the goal check has left it open."`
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
	Seconds float64 `json:"seconds" doc:"Time on runners."`
	CostUSD float64 `json:"cost_usd,omitempty" doc:"The cost in US dollars, as the coders reported it."`
	Tokens  int64   `json:"tokens,omitempty" doc:"Tokens, as the coders reported them."`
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
	Verdict Verdict `json:"verdict" doc:"passed, failed, no-verdict, off or not-found."`
	Command string  `json:"command,omitempty" doc:"The command that ran, with auto resolved."`
	Output  string  `json:"output,omitempty" doc:"The end of what it printed."`
	Flaky   bool    `json:"flaky,omitempty" doc:"The gate has both failed and passed on these files. The verdict is then passed."`
	Offer   string  `json:"offer,omitempty" doc:"The lines of a policy with the commands, if a coder has worked them out."`
	Base    SHA     `json:"base,omitempty" doc:"Set when the files that the gate saw had all of this commit of the base merged in. The verdict then holds for the head merged with it."`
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
	Class  FailureClass `json:"class" doc:"The way in which the job failed."`
	Reason string       `json:"reason" doc:"One plain sentence for the card."`
	Output string       `json:"output,omitempty" doc:"The end of what the failing step printed."`
	Words  string       `json:"words,omitempty" doc:"The coder's own words, in Markdown: its question, or why it changed nothing."`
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
