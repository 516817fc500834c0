// Package policy reads a repository's .github/drover.yml.
//
// A key is a field of Policy or of one of its sections, with these tags:
//
//	key      its name in the file
//	doc      its description in the JSON Schema
//	default  its value when absent, in YAML; without one, the zero value
//	range    "MIN..MAX" for an int, a Dollars or a time.Duration; either may be left out
//	enum     "a,b,c" for a string
//	check    the name of one of the checks, for a string
//	main     "true" for the key that an entry of a list must have, and that plain text stands for
//
// On a list, range, enum and check apply to each element.
package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

// Path is where a repository keeps its policy, on its default branch.
const Path = ".github/drover.yml"

// Policy is how a repository wants its cards handled.
type Policy struct {
	Base      string      `key:"base" check:"branch" doc:"The branch that pull requests are opened against. Empty means the default branch. It cannot be under drover/ or stranded/."`
	Gate      job.Command `key:"gate" default:"auto" check:"command" doc:"The command that must pass on the coder's work. auto finds the repository's usual one; empty means none."`
	Setup     job.Command `key:"setup" default:"auto" check:"command" doc:"A command run in a fresh worktree, and again before each gate. auto finds the install that the repository needs; empty means none."`
	Format    job.Command `key:"format" check:"explicit-command" doc:"A command run before the gate. Its edits are committed, and files that it creates are not. Empty means none."`
	Test      job.Command `key:"test" check:"explicit-command" doc:"A command that must pass before the gate, and picks the winner of a search. Empty means the gate alone."`
	Proof     bool        `key:"proof" default:"true" doc:"Whether runners check that the old tests still hold and that the new ones bite."`
	TestFiles []string    `key:"test_files" check:"pattern" doc:"Paths of tests, fixtures and the gate's configuration that no convention finds. A folder covers all below it, and ** matches any number of folders."`
	Services  []Service   `key:"services" doc:"Servers, such as a database, that run beside setup, the coder and the gate. Each is a command, or has one under run."`
	Network   Network     `key:"network" doc:"What commands may reach from the sandbox."`
	MCP       []MCPServer `key:"mcp" doc:"MCP servers for coders. Each has a name, and a command or a url."`
	Siblings  []string    `key:"siblings" check:"repository" doc:"Other repositories that coders may read, and that private submodules may come from: owner/name, or a name in the same account."`
	Solve     Solve       `key:"solve" default:"true" doc:"Whether a build tries again while the tests fail. With max it always builds several candidates, and with false only one."`
	Preflight bool        `key:"preflight" default:"true" doc:"Whether a runner tries setup and the gate on the clean base before it builds. Commands that Drover has guessed are tried once even with false."`
	Timeouts  Timeouts    `key:"timeouts" doc:"How long steps may take."`
	RunsOn    []string    `key:"runs_on" doc:"Labels that a runner must have to take this repository's jobs."`
	Project   Project     `key:"project" default:"true" doc:"Which GitHub Project shows the cards: true for Drover's own, false for none, or the number of an existing one."`
	Ready     Ready       `key:"ready" doc:"What an issue needs before work starts."`
	CI        bool        `key:"ci" default:"true" doc:"Whether checks report on pull requests. A repository without CI sets false, or nothing is merged automatically."`
	Commit    Commit      `key:"commit" doc:"How Drover's commits are made."`
	Review    Review      `key:"review" doc:"Who reviews pull requests."`
	Limits    Limits      `key:"limits" doc:"How much work the repository takes on."`
	Budget    Budget      `key:"budget" doc:"What one card may use before a person must renew it, with /drover retry."`
	Merge     Merge       `key:"merge" doc:"How pull requests are merged."`
	Adopt     Adopt       `key:"adopt" doc:"Whose pull requests Drover takes on unasked."`
	Routines  []Routine   `key:"routines" doc:"Issues that Drover files and approves on a schedule. Each has a name, a schedule and a title."`
	RedBase   RedBase     `key:"red_base" doc:"What Drover does about checks that fail on the base."`
	Labels    Labels      `key:"labels" doc:"Other names for the labels that people set. Letter case is ignored. They must differ from each other, and cannot be empty or start with 'drover:'."`
	Trust     Trust       `key:"trust" doc:"Who may steer, besides people with write access."`
}

// ProofOptions is what a runner is told about proofs.
func (p Policy) ProofOptions() job.ProofOptions {
	options := job.ProofOptions{Off: !p.Proof}
	if len(p.TestFiles) > 0 { // An empty list comes back from the store as nil, and orders are compared.
		options.TestFiles = p.TestFiles
	}
	return options
}

// Ready is what an issue needs before work starts.
type Ready struct {
	Require       []spec.Part `key:"require" default:"[]" enum:"spec,criteria,files" doc:"The parts that an issue must have. With none, a title is enough."`
	MaxFiles      int         `key:"max_files" default:"4" range:"0.." doc:"The most files that a small, medium or unsized issue may list. It is only advice unless files are required. 0 means no limit."`
	MaxFilesLarge int         `key:"max_files_large" default:"6" range:"0.." doc:"The most files that a large issue may list. An architectural one has no limit. 0 means no limit."`
	After         Release     `key:"after" default:"merge" enum:"merge,review" doc:"When a dependent may start: once its blocker is merged, or already when that is in review. It is then built on the blocker's branch."`
}

// Release is the point at which a blocker lets its dependents start.
type Release string

// The points of release.
const (
	AfterMerge  Release = "merge"
	AfterReview Release = "review"
)

// Timeouts are how long steps may take.
type Timeouts struct {
	Setup     time.Duration `key:"setup" default:"10m" range:"1s..6h" doc:"How long the setup command may take."`
	Gate      time.Duration `key:"gate" default:"10m" range:"1s..6h" doc:"How long the gate may take. A slower one gives no verdict."`
	Preflight time.Duration `key:"preflight" default:"10m" range:"1s..6h" doc:"How long the preflight may take. A slower one lets work through."`
	CI        time.Duration `key:"ci" default:"1h" range:"1s..72h" doc:"How long checks may be absent or unfinished before a person is told."`
}

// Review is who reviews pull requests.
type Review struct {
	Gate    bool     `key:"gate" doc:"Whether a second coder reviews each head against the criteria."`
	Goal    bool     `key:"goal" doc:"Whether a second coder checks the whole diff against the criteria before the pull request opens."`
	Request []string `key:"request" check:"reviewer" doc:"People, and teams as org/team, who are asked to review a green pull request. An automatic merge waits for their approval."`
}

// Limits are how much work a repository takes on.
type Limits struct {
	Builds      int     `key:"builds" default:"4" range:"1.." doc:"The most builds at once."`
	InReview    int     `key:"in_review" default:"5" range:"1.." doc:"No new build starts while this many pull requests are in review."`
	Candidates  int     `key:"candidates" default:"3" range:"1..10" doc:"Candidates that a search builds side by side."`
	Generations int     `key:"generations" default:"8" range:"1..30" doc:"The most candidates of one build, over all rungs of its search."`
	DailyRuns   int     `key:"daily_runs" default:"200" range:"0.." doc:"Runs of a coder per day. At the limit, cards wait until midnight UTC. 0 means no limit."`
	DailyAsks   int     `key:"daily_asks" default:"50" range:"0.." doc:"Runs that answer /drover ask or /drover review, per day (UTC). They do not count as daily runs. 0 means no limit."`
	DailyCost   Dollars `key:"daily_cost" range:"0.." doc:"Reported cost per day, in US dollars. At the limit, cards wait until midnight UTC. 0 means no limit."`
}

// Budget is what one card may use before a person must renew it.
type Budget struct {
	Runs           int           `key:"runs" default:"12" range:"1.." doc:"Runs of a coder, of any kind and whether or not they succeed."`
	Time           time.Duration `key:"time" default:"6h" range:"1s.." doc:"Time on runners."`
	Cost           Dollars       `key:"cost" default:"50" range:"0.." doc:"Reported cost, in US dollars. 0 means no limit."`
	CIRounds       int           `key:"ci_rounds" default:"2" range:"0.." doc:"Rounds that answer red checks."`
	CommentRounds  int           `key:"comment_rounds" default:"5" range:"0.." doc:"Rounds that answer people's comments."`
	BotRounds      int           `key:"bot_rounds" default:"2" range:"0.." doc:"Rounds that answer only the bots under trust.reviewers."`
	ReviewRounds   int           `key:"review_rounds" default:"2" range:"0.." doc:"Rounds that answer the review gate."`
	ConflictRounds int           `key:"conflict_rounds" default:"1" range:"0.." doc:"Rounds that settle a conflict."`
	Questions      int           `key:"questions" default:"3" range:"0.." doc:"Questions that a coder may stop to ask. After that, or with 0, it decides for itself."`
}

// Merge is how pull requests are merged.
type Merge struct {
	Auto      bool        `key:"auto" doc:"Whether Drover merges a pull request by itself."`
	Method    MergeMethod `key:"method" default:"squash" enum:"squash,merge,rebase" doc:"The merge method that Drover asks GitHub for."`
	Protected []string    `key:"protected" default:"['.github/**', '**/CODEOWNERS']" check:"pattern" doc:"Paths whose change is always merged by a person. A folder covers all below it, and ** matches any number of folders."`
}

// MergeMethod is one of GitHub's ways to merge, spelled as its API does.
type MergeMethod string

// The merge methods.
const (
	Squash      MergeMethod = "squash"
	MergeCommit MergeMethod = "merge"
	Rebase      MergeMethod = "rebase"
)

// Labels names the labels that people set. Compare them without regard to case.
type Labels struct {
	Ready          string `key:"ready" default:"ready" check:"label" doc:"Approves an issue for work, or has Drover take a pull request on."`
	Backlog        string `key:"backlog" default:"backlog" check:"label" doc:"Puts an issue on the board without starting it."`
	MergeHold      string `key:"merge_hold" default:"merge-hold" check:"label" doc:"Keeps a pull request from being merged."`
	Task           string `key:"task" default:"task" check:"label" doc:"Marks a card as a task, which yields a deliverable and no pull request."`
	Plan           string `key:"plan" default:"plan" check:"label" doc:"Has an idea broken down into epics, milestones and features."`
	Epic           string `key:"epic" default:"epic" check:"label" doc:"Marks a card that is finished with its sub-issues."`
	Foundation     string `key:"foundation" default:"foundation" check:"label" doc:"Marks a card that must be done before its dependents start."`
	PriorityPrefix string `key:"priority_prefix" default:"'priority:'" check:"prefix" doc:"What comes before 0 (first) to 4 in a priority label. P gives P0 to P4."`
	SizePrefix     string `key:"size_prefix" default:"'size:'" check:"prefix" doc:"What comes before small, medium, large or architectural in a size label."`
}

// Trust is who may steer, besides people with write access.
type Trust struct {
	Bots      []string `key:"bots" check:"login" doc:"Bots that may steer as people with write access do, by login, with or without [bot]."`
	Reviewers []string `key:"reviewers" check:"login" doc:"Bots whose review comments are heard, and that cannot approve or command, such as Copilot or CodeRabbit."`
	CISecrets []string `key:"ci_secrets" check:"secret" doc:"The secrets that CI may hand to work from an untrusted text before anyone has seen it. id-token stands for OIDC, and '*' for all."`
}

// AllCISecrets reports whether work from any text may run with every secret.
func (t Trust) AllCISecrets() bool { return slices.Contains(t.CISecrets, "*") }

// Bot reports whether the bot with this login is trusted. The caller must know
// that the account is a bot: a person can have the same login, less "[bot]".
func (t Trust) Bot(login string) bool {
	return slices.ContainsFunc(t.Bots, func(bot string) bool { return botName(bot) == botName(login) })
}

// Reviewer is like Bot, for the bots that only review.
func (t Trust) Reviewer(login string) bool {
	slug := func(login string) string { return cmp.Or(reviewerSlugs[botName(login)], botName(login)) }
	return slices.ContainsFunc(t.Reviewers, func(bot string) bool { return slug(bot) == slug(login) })
}

// reviewerSlugs has the logins of bots that people know by another name.
var reviewerSlugs = map[string]string{"copilot": "copilot-pull-request-reviewer", "coderabbit": "coderabbitai"}

func botName(login string) string { return strings.TrimSuffix(strings.ToLower(login), "[bot]") }

// Project says which GitHub Project shows the board. The zero value is Drover's own.
type Project struct {
	Off    bool
	Number int
}

// Dollars is an amount of US dollars, written as 2.50 or $2.50.
type Dollars float64
