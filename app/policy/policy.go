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
//
// On a list, range, enum and check apply to each element.
package policy

import (
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/spec"
)

// Path is where a repository keeps its policy, on its default branch.
const Path = ".github/drover.yml"

// Policy is how a repository wants its cards handled.
type Policy struct {
	Base    string      `key:"base" check:"branch" doc:"The branch that pull requests are opened against. Empty means the default branch."`
	Gate    job.Command `key:"gate" default:"auto" check:"command" doc:"The command that must pass on the coder's work. auto finds the repository's usual one; empty means none."`
	Setup   job.Command `key:"setup" default:"auto" check:"command" doc:"A command run once in a fresh worktree. auto is a frozen install chosen by lockfile; empty means none."`
	Format  job.Command `key:"format" check:"explicit-command" doc:"A command run before the gate, whose changes are committed. Empty means none."`
	Project Project     `key:"project" default:"true" doc:"true for Drover's own GitHub Project, false for none, or the number of an existing one."`
	Ready   Ready       `key:"ready" doc:"What an issue needs before work starts."`
	Merge   Merge       `key:"merge" doc:"How pull requests are merged."`
	Labels  Labels      `key:"labels" doc:"Other names for the labels that people set. Letter case is ignored."`
	Trust   Trust       `key:"trust" doc:"Who may steer, besides people with write access."`
}

// Ready is what an issue needs before work starts.
type Ready struct {
	Require []spec.Part `key:"require" default:"[spec, criteria, files]" enum:"spec,criteria,files" doc:"The parts that an issue must have."`
}

// Merge is how pull requests are merged.
type Merge struct {
	Auto   bool        `key:"auto" doc:"Whether Drover merges a pull request by itself."`
	Method MergeMethod `key:"method" default:"squash" enum:"squash,merge,rebase" doc:"The merge method that Drover asks GitHub for."`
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
	Ready          string `key:"ready" default:"ready" check:"label" doc:"Approves an issue for work."`
	Backlog        string `key:"backlog" default:"backlog" check:"label" doc:"Puts an issue on the board without starting it."`
	MergeHold      string `key:"merge_hold" default:"merge-hold" check:"label" doc:"Keeps a pull request from being merged."`
	Task           string `key:"task" default:"task" check:"label" doc:"Marks a card as a task."`
	Plan           string `key:"plan" default:"plan" check:"label" doc:"Marks a card as a plan."`
	Foundation     string `key:"foundation" default:"foundation" check:"label" doc:"Marks a card that must be done before its dependents start."`
	PriorityPrefix string `key:"priority_prefix" default:"'priority:'" check:"prefix" doc:"What comes before 0 to 4 in a priority label."`
	SizePrefix     string `key:"size_prefix" default:"'size:'" check:"prefix" doc:"What comes before small, medium, large or architectural in a size label."`
}

// Trust is who may steer, besides people with write access.
type Trust struct {
	Bots []string `key:"bots" check:"login" doc:"The logins of bots to trust, with or without [bot]."`
}

// Bot reports whether the bot with this login is trusted. The caller must know
// that the account is a bot: a person can have the same login, less "[bot]".
func (t Trust) Bot(login string) bool {
	name := func(login string) string { return strings.TrimSuffix(strings.ToLower(login), "[bot]") }
	return slices.ContainsFunc(t.Bots, func(bot string) bool { return name(bot) == name(login) })
}

// Project says which GitHub Project shows the board. The zero value is Drover's own.
type Project struct {
	Off    bool
	Number int
}

// Dollars is an amount of US dollars, written as 2.50 or $2.50.
type Dollars float64
