// Package workflow reads from the workflow files of GitHub Actions what starts
// them, and which secrets they use.
package workflow

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The events whose runs put checks on the head of a pull request.
const (
	Push              = "push"
	PullRequest       = "pull_request"
	PullRequestTarget = "pull_request_target"
)

// Events lists them.
func Events() []string { return []string{PullRequest, PullRequestTarget, Push} }

const (
	mergeGroup  = "merge_group"
	workflowRun = "workflow_run"
)

// unfilteredEvents also follow from a branch or its pull request, and have no filter on either.
var unfilteredEvents = []string{
	"create", "pull_request_review", "pull_request_review_comment",
	"check_run", "check_suite", "status", "deployment", "deployment_status",
}

// Triggers is a workflow's "on", for the events that a branch or its pull request can cause.
type Triggers map[string]*Trigger

// Parse reads a workflow file. The result is nil for a file without "on".
func Parse(text []byte) (Triggers, error) {
	var file struct{ On Triggers }
	err := yaml.Unmarshal(text, &file)
	return file.On, err
}

// UnmarshalYAML takes an event, a list of events, or a map of events to their filters.
func (t *Triggers) UnmarshalYAML(node *yaml.Node) error {
	filters := map[string]yaml.Node{}
	if node.Kind == yaml.MappingNode {
		if err := node.Decode(&filters); err != nil {
			return err
		}
	} else {
		var events words
		if err := node.Decode(&events); err != nil {
			return err
		}
		for _, event := range events {
			filters[event] = yaml.Node{}
		}
	}
	*t = Triggers{}
	for _, event := range slices.Concat(Events(), unfilteredEvents, []string{mergeGroup, workflowRun}) {
		filter, listed := filters[event]
		if !listed {
			continue
		}
		(*t)[event] = &Trigger{}
		if err := filter.Decode((*t)[event]); err != nil {
			return err
		}
	}
	return nil
}

// ForEachHead gives the trigger by which an event starts the workflow for each new
// head of a pull request from branch into base, or nil if it does not.
func (t Triggers) ForEachHead(event, branch, base string) *Trigger {
	trigger := t[event]
	if trigger == nil {
		return nil
	}
	filtered := base
	if event == Push {
		filtered = branch
	}
	if !trigger.fires(filtered) {
		return nil
	}
	return trigger
}

// Trigger has the filters of one event.
type Trigger struct {
	Types, Branches, Tags, Paths words
	BranchesIgnore               words `yaml:"branches-ignore"`
	TagsIgnore                   words `yaml:"tags-ignore"`
	PathsIgnore                  words `yaml:"paths-ignore"`
	// Workflows are the titles of those that a workflow_run follows.
	Workflows words
}

func (t *Trigger) fires(branch string) bool {
	eachHead := t.Types == nil || slices.Contains(t.Types, "opened") && slices.Contains(t.Types, "synchronize")
	return eachHead && t.takesBranch(branch)
}

func (t *Trigger) takesBranch(branch string) bool {
	onlyTags := t.Branches == nil && t.BranchesIgnore == nil && (t.Tags != nil || t.TagsIgnore != nil)
	return !onlyTags && (t.Branches == nil || t.Branches.matcher()(branch)) && !t.BranchesIgnore.matcher()(branch)
}

// mayTakeBranch is also true for a filter that cannot be read.
func (t *Trigger) mayTakeBranch(branch string) bool {
	return t.takesBranch(branch) || t.Branches.inDoubt() || t.BranchesIgnore.inDoubt()
}

// TakesAnyPath reports whether the trigger has no filter on paths.
func (t *Trigger) TakesAnyPath() bool { return t.Paths == nil && t.PathsIgnore == nil }

// Takes reports whether a change to these paths gets through the trigger's filters.
func (t *Trigger) Takes(paths []string) bool {
	wanted := t.Paths.matcher()
	ignored := t.PathsIgnore.matcher()
	return slices.ContainsFunc(paths, func(path string) bool { return (t.Paths == nil || wanted(path)) && !ignored(path) })
}

// words is a list, or one string in its place.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// wildcards turns one of GitHub's filter patterns into a regular expression.
// They are no globs: ?, + and brackets already mean what they do there.
var wildcards = strings.NewReplacer(
	`\*`, `\*`, `\.`, `\.`, "**/", "(?:.*/)?", "**", ".*", "*", "[^/]*",
	".", `\.`, "(", `\(`, ")", `\)`, "{", `\{`, "}", `\}`, "|", `\|`, "^", `\^`, "$", `\$`,
)

func compile(pattern string) (*regexp.Regexp, error) {
	return regexp.Compile("^" + wildcards.Replace(pattern) + "$")
}

// inDoubt reports whether one of the patterns cannot be read.
func (w words) inDoubt() bool {
	return slices.ContainsFunc(w, func(word string) bool {
		_, err := compile(strings.TrimPrefix(word, "!"))
		return err != nil
	})
}

// matcher lets the last pattern that fits decide. One that starts with ! excludes.
func (w words) matcher() func(name string) bool {
	type filter struct {
		*regexp.Regexp
		excludes bool
	}
	var filters []filter
	for _, word := range slices.Backward(w) {
		pattern, excludes := strings.CutPrefix(word, "!")
		if expression, err := compile(pattern); err == nil {
			filters = append(filters, filter{expression, excludes})
		}
	}
	return func(name string) bool {
		at := slices.IndexFunc(filters, func(f filter) bool { return f.MatchString(name) })
		return at >= 0 && !filters[at].excludes
	}
}
