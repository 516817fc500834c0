package message

import (
	"regexp"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// sample is how many of the base's recent commits show a coder the repository's habits, and decide an automatic
// sign-off.
//
//drover:limit prompts
const sample = 20

// Commit is one of the base's.
type Commit struct {
	Author  job.Identity
	Message string
}

// Style is how a repository's people write their commits.
type Style struct {
	// Subjects are recent ones, newest first.
	Subjects []string
	// Conventional says that most follow Conventional Commits, and SignsOff that most are signed off.
	Conventional, SignsOff bool
}

var (
	conventional = regexp.MustCompile(`^((?:build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^()]*\))?)!?: \S`)
	signoffLine  = regexp.MustCompile(`(?im)^\s*Signed-off-by:`)
)

// StyleOf reads it from commits, newest first. Bots have habits of their own:
// Dependabot signs off everywhere. They count only where no person has committed.
func StyleOf(commits []Commit) Style {
	var people []Commit
	for _, commit := range commits {
		if !strings.Contains(commit.Author.Name+commit.Author.Email, "[bot]") {
			people = append(people, commit)
		}
	}
	if people != nil {
		commits = people
	}
	commits = commits[:min(len(commits), sample)]

	var style Style
	var typed, signed int
	for _, commit := range commits {
		style.Subjects = append(style.Subjects, process.First(Subject(commit.Message), job.MaxTitle))
		if conventional.MatchString(commit.Message) {
			typed++
		}
		if signoffLine.MatchString(commit.Message) {
			signed++
		}
	}
	style.Conventional = 2*typed > len(commits)
	style.SignsOff = 2*signed > len(commits)
	return style
}
