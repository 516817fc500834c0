// Package job is the contract between the service and its runners: what a job
// asks for, what comes back, and the messages that carry both. Its JSON is the
// runner protocol, so fields are added and never renamed or removed.
//
// Every call of the protocol is a POST of JSON with the runner's bearer token.
// An error is a Problem: 401 for a token that is unknown or revoked, 409 for an
// attempt that is superseded or cancelled, 400 or 413 for a bad message. Those
// are final. Anything else may be tried again, and every call is safe to repeat.
package job

import (
	"fmt"
)

// ID names a job.
type ID int64

// Tier ranks coders by capability, from 1.
type Tier int

// Attempt names one claim of a job. It is the fence: only a job's newest
// attempt can renew, report or push.
type Attempt struct {
	Job    ID  `json:"job" doc:"The job's id."`
	Number int `json:"number" doc:"Counts the job's attempts, from 1."`
}

// SHA is a full git object name. The empty SHA stands for "no such ref".
type SHA string

// Short abbreviates s for people.
func (s SHA) Short() string { return string(s[:min(len(s), 7)]) }

// Order is what a job asks for. It is fixed when the job is queued, apart from Steering.
type Order struct {
	Kind  Kind  `json:"kind"`
	Brief Brief `json:"brief"`
	// Thread is as it stood when the job was queued.
	Thread Thread `json:"thread,omitzero"`
	// Steering is what people have told the coder since. It only grows, and renewals carry it.
	Steering []Remark `json:"steering,omitempty"`
	// MayAsk lets the coder stop with a Question.
	MayAsk bool `json:"may_ask,omitempty"`
	// Follows is the attempt whose work this job goes on from. A runner that has
	// stored its coder's session resumes that.
	Follows Attempt `json:"follows,omitzero"`
	// FollowsOn names the runner of that attempt, which is preferred if it is free.
	FollowsOn string `json:"follows_on,omitempty"`
	// Reading is the build's Result.Reading, for the jobs that follow it.
	Reading []string `json:"reading,omitempty"`
	// Base is the branch that the work will be merged into. A Trial may leave it
	// empty for the default branch.
	Base string `json:"base"`
	// OtherBase is true when that is not the policy's base, whose preflight then says nothing of it.
	OtherBase bool  `json:"other_base,omitempty"`
	Stack     Stack `json:"stack,omitzero"`
	// Branch is the branch that the job may push.
	Branch   string   `json:"branch"`
	Commands Commands `json:"commands"`
	// Preflight asks a Build to try setup and gate on the clean base first, unless
	// they are known to pass on its files.
	Preflight bool  `json:"preflight,omitempty"`
	Solve     Solve `json:"solve,omitzero"`
	// MayChangeNothing is set for a routine's Build, which need not find work.
	MayChangeNothing bool `json:"may_change_nothing,omitempty"`
	// MendsBase is set for the Build that a red base waits for.
	MendsBase bool `json:"mends_base,omitempty"`
	// Proof is for the jobs that make or prove a head.
	Proof ProofOptions `json:"proof,omitzero"`

	// Tier is the least tier of coder that may do the job.
	Tier Tier `json:"tier,omitempty"`
	// Coder names the only one that may, whatever its tier.
	Coder string `json:"coder,omitempty"`
	// RunsOn are the labels that a runner must have.
	RunsOn []string `json:"runs_on,omitempty"`
	// MCP are the policy's servers, for a job that needs a coder.
	MCP []MCPServer `json:"mcp,omitempty"`
	// Author is the coder whose work a Review judges. Another is preferred.
	Author string `json:"author,omitempty"`

	// Head is the commit that a Review, a Prove or a Verify is about.
	Head     SHA      `json:"head,omitempty"`
	Feedback Feedback `json:"feedback,omitzero"`
	// Car is for a Verify.
	Car Car `json:"car,omitzero"`
	// Staged sends the job's commit to StagingRef instead of its branch. The
	// service then copies it through GitHub's API, which signs it.
	Staged bool `json:"staged,omitempty"`
	// Untrusted is set when someone untrusted has written part of what the job works from.
	// Such a job moves no branch, since a branch starts workflows. Its commit goes to
	// StagingRef too, and the service puts it on the branch once that is safe.
	Untrusted bool `json:"held,omitempty"`
	// Vouched is set when only trusted people have had a hand in what the job works from. Nothing
	// else may read a private sibling. A card looks into that only if its policy names siblings.
	Vouched bool `json:"vouched,omitempty"`
	// Guest is set for a job on someone else's pull request.
	Guest *Guest `json:"guest,omitempty"`
	// Signoff says whether the job's commit is signed off.
	Signoff Signoff `json:"signoff,omitempty"`
	// Approver is credited as a co-author of the job's commit. It is empty for a bot or a token.
	Approver Identity `json:"approver,omitzero"`
	// Title, Description and Ledger are what the pull request says, for a Fix.
	Title       string        `json:"title,omitempty"`
	Description string        `json:"description,omitempty"`
	Ledger      []Disposition `json:"ledger,omitempty"`
	// Template is the pull request template for a Build whose base has none.
	Template string `json:"template,omitempty"`
	// MaxFiles is the most that a Draft of a Plan or a Refine may list. Zero is no limit.
	MaxFiles int `json:"max_files,omitempty"`
	// Chore is set for an Onboard and a Teach.
	Chore *ChoreOptions `json:"chore,omitempty"`
	// Topic is set for a one-off job. Its number is Brief.Issue, and its code is at Head or else on Base.
	Topic *Topic `json:"topic,omitempty"`
}

// Stages reports whether the job's commit goes to StagingRef.
func (o Order) Stages() bool { return o.Staged || o.Untrusted || o.Guest != nil }

// CheckpointRef is where a card's jobs keep work in progress. A job may overwrite it.
func CheckpointRef(issue int) string { return fmt.Sprintf("refs/drover/wip/%d", issue) }

// StagingRef is where a job that Stages pushes its commit. A job may overwrite it.
func StagingRef(issue int) string { return fmt.Sprintf("refs/drover/staged/%d", issue) }

// Brief is the approved text of a card, with nothing hidden in it.
type Brief struct {
	Issue        int           `json:"issue"`
	Title        string        `json:"title"`
	Spec         string        `json:"spec"`
	Requirements []Requirement `json:"requirements,omitempty"`
	Files        []string      `json:"files,omitempty"`
}

// Requirement is one acceptance criterion. IDs run from r1.
type Requirement struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Commands are the repository's own steps around the coder's turn.
type Commands struct {
	Setup  Command `json:"setup"`
	Format Command `json:"format"`
	Gate   Command `json:"gate"`
	// Test runs before the gate, and picks the winner of a search in its place.
	Test     Command   `json:"test,omitempty"`
	Services []Service `json:"services,omitempty"`
	// Allow are the further public hosts that the commands and the coder may reach.
	Allow []Host `json:"allow,omitempty"`
	// The timeouts are zero for the runner's own.
	SetupTimeout     Seconds `json:"setup_timeout,omitempty"`
	GateTimeout      Seconds `json:"gate_timeout,omitempty"`
	PreflightTimeout Seconds `json:"preflight_timeout,omitempty"`
}

// Command is a shell command line, Auto, or empty for none.
type Command string

// Auto asks the runner to work the command out from the files on the base.
const Auto Command = "auto"
