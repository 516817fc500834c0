package board

import (
	"errors"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/rule"
)

// Repo is a repository that the App is, or once was, installed on.
type Repo struct {
	ID           forge.RepoID
	Installation forge.InstallationID
	Name         forge.RepoName
	CloneURL     string
	Standing     Standing
	// Since is when Drover gained access. What was labelled earlier starts no work.
	Since time.Time
	// Paused is true while someone holds this repository, or all of them. If both, Pause is the service's.
	Paused bool
	Pause  rule.Pause
	// Policy is what the default branch held when it was last read, and
	// ValidPolicy what it held when that last parsed.
	Policy, ValidPolicy PolicyFiles
}

// Installed names those of the repositories that the App is still on.
func Installed(repos []Repo) (names []forge.RepoName) {
	for _, repo := range repos {
		if repo.Standing != Removed {
			names = append(names, repo.Name)
		}
	}
	return names
}

// DefaultsRepo is the repository whose policy an account's others inherit.
const DefaultsRepo = ".github"

func defaultsRepoOf(account forge.Login) forge.RepoName {
	return forge.RepoName(string(account) + "/" + DefaultsRepo)
}

// PolicyFiles are the texts that a policy is made of. A missing file is empty.
type PolicyFiles struct {
	Defaults string `json:"defaults,omitempty"`
	Own      string `json:"own,omitempty"`
}

// UnreadablePolicy stands for a file that GitHub gives no text for.
const UnreadablePolicy = "\uFFFD"

// Files names the texts of one of an account's repositories, in the order in which they apply.
func (f PolicyFiles) Files(account forge.Login) []policy.File {
	defaults := "repository " + string(defaultsRepoOf(account)) + ", file " + policy.Path
	return []policy.File{{Name: defaults, Text: f.Defaults}, {Name: policy.Path, Text: f.Own}}
}

// Parse lays the repository's own policy over its account's defaults.
func (f PolicyFiles) Parse(account forge.Login) (policy.Policy, error) {
	files := f.Files(account)
	for _, file := range files {
		if file.Text == UnreadablePolicy {
			return policy.Policy{}, policy.Errors{{File: file.Name, Line: 1, Message: "this is not a small text file; save it as UTF-8"}}
		}
	}
	return policy.Parse(files...)
}

// Rules returns the policy in force. While the files are invalid that is the
// last valid one, whose labels still say what is a card, with the problems.
func (r Repo) Rules() (rules policy.Policy, problems []string) {
	rules, err := r.Policy.Parse(r.Name.Owner())
	if err == nil {
		return rules, nil
	}
	for _, mistake := range r.mistakesOf(err) {
		problems = append(problems, mistake.Text)
	}
	rules, err = r.ValidPolicy.Parse(r.Name.Owner())
	if err != nil {
		rules = policy.Default()
	}
	return rules, problems
}

// PolicyMistake is one reason why a policy is invalid.
type PolicyMistake struct {
	Text string
	// Home is the repository whose file has it.
	Home forge.RepoName
}

// PolicyMistakes is empty for a valid policy.
func (r Repo) PolicyMistakes() []PolicyMistake {
	_, err := r.Policy.Parse(r.Name.Owner())
	return r.mistakesOf(err)
}

func (r Repo) mistakesOf(err error) (mistakes []PolicyMistake) {
	errs, _ := errors.AsType[policy.Errors](err)
	for _, problem := range errs {
		mistakes = append(mistakes, PolicyMistake{Text: policy.Errors{problem}.Error(), Home: r.HomeOf(problem.File)})
	}
	return mistakes
}

// HomeOf is the repository that holds a file which PolicyFiles.Files has named.
func (r Repo) HomeOf(file string) forge.RepoName {
	if file == policy.Path {
		return r.Name
	}
	return defaultsRepoOf(r.Name.Owner())
}

// Standing says whether Drover can work in a repository or an installation.
type Standing string

// The standings.
const (
	Active    Standing = "active"
	Archived  Standing = "archived"
	Suspended Standing = "suspended"
	// Unserved is on an account that the operator has left out of those that are served.
	Unserved Standing = "unserved"
	// Removed is a repository that was deleted, or that the App is no longer on.
	Removed Standing = "removed"
)
