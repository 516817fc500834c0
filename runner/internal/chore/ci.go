package chore

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/app/job"
)

// ci is the base's files that run checks.
type ci struct {
	// always report on every pull request of Drover's, and sometimes on those that change certain paths.
	always, sometimes, unreadable []string
	// foreign are those of other services, whose triggers are set elsewhere.
	foreign []string
}

var foreignCI = []string{".circleci/config.yml", ".buildkite", "Jenkinsfile", ".travis.yml", "azure-pipelines.yml", ".woodpecker.yml", ".drone.yml", "cloudbuild.yaml"}

func findCI(base fs.FS, order job.Order) ci {
	found := ci{foreign: present(base, foreignCI...)}
	for _, name := range yamlFiles(base, ".github/workflows") {
		var workflow struct{ On triggers }
		text, err := fs.ReadFile(base, name)
		if err != nil || yaml.Unmarshal(text, &workflow) != nil {
			found.unreadable = append(found.unreadable, name)
			continue
		}
		// A push to the card's branch puts checks on its pull request just as well.
		pull, push := workflow.On.pull, workflow.On.push
		switch onPull, onPush := pull.fires(order.Base), push.fires(order.Branch); {
		case onPull && pull.takesAnyPath(), onPush && push.takesAnyPath():
			found.always = append(found.always, name)
		case onPull, onPush:
			found.sometimes = append(found.sometimes, name)
		}
	}
	return found
}

func yamlFiles(base fs.FS, dir string) []string {
	names, _ := doublestar.Glob(base, dir+"/*.{yml,yaml}") // It fails only on a bad pattern.
	slices.Sort(names)
	return names
}

func (c ci) report(p *Proposal, order job.Order) {
	const topic = "CI"
	switch {
	case c.always != nil:
		p.observe(topic, job.Sound, "Pull requests are checked by %s.", spans(c.always...))
	case !order.Chore.NeedsCI:
		p.observe(topic, job.Sound, "The policy says that there is none.")
	case c.sometimes != nil:
		p.observe(topic, job.Undecided, "Only changes to some paths are checked, by %s. Drover never merges a pull request that gets no check.", spans(c.sometimes...))
	case len(c.foreign) > 0:
		p.observe(topic, job.Undecided, "Drover found %s, and cannot see what starts it. Make sure that it reports on pull requests.", spans(c.foreign...))
	default:
		p.observe(topic, job.Undecided, "No workflow runs on pull requests into %s. Add one that runs the gate, or say `ci: false` in the policy. "+
			"Until then Drover merges nothing by itself.", spans(order.Base))
	}
	if c.unreadable != nil {
		p.observe(topic, job.Undecided, "Drover cannot read the triggers of %s. Check the YAML.", spans(c.unreadable...))
	}
}

// triggers is a workflow's "on": an event, a list of them, or a map of them to
// their filters. An event that is not there is nil.
type triggers struct{ pull, push *trigger }

type trigger struct {
	Types, Branches, Tags, Paths words
	BranchesIgnore               words `yaml:"branches-ignore"`
	TagsIgnore                   words `yaml:"tags-ignore"`
	PathsIgnore                  words `yaml:"paths-ignore"`
}

func (t *triggers) UnmarshalYAML(node *yaml.Node) (err error) {
	filters := map[string]yaml.Node{}
	if node.Kind == yaml.MappingNode {
		err = node.Decode(&filters)
	} else {
		var events words
		err = node.Decode(&events)
		for _, event := range events {
			filters[event] = yaml.Node{}
		}
	}
	for event, into := range map[string]**trigger{"pull_request": &t.pull, "push": &t.push} {
		if filter, listed := filters[event]; listed {
			*into = &trigger{}
			err = errors.Join(err, filter.Decode(*into))
		}
	}
	return err
}

// fires reports whether the event starts the workflow for each new head, given this branch.
func (t *trigger) fires(branch string) bool {
	if t == nil {
		return false
	}
	onlyTags := t.Branches == nil && t.BranchesIgnore == nil && (t.Tags != nil || t.TagsIgnore != nil)
	eachHead := t.Types == nil || slices.Contains(t.Types, "opened") && slices.Contains(t.Types, "synchronize")
	return !onlyTags && eachHead && (t.Branches == nil || t.Branches.match(branch)) && !t.BranchesIgnore.match(branch)
}

func (t *trigger) takesAnyPath() bool { return t.Paths == nil && t.PathsIgnore == nil }

// words is a list, or one string in its place.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// match lets the last pattern that fits decide. One that starts with ! excludes.
func (w words) match(branch string) (matches bool) {
	for _, pattern := range w {
		if pattern, excludes := strings.CutPrefix(pattern, "!"); doublestar.MatchUnvalidated(pattern, branch) {
			matches = !excludes
		}
	}
	return matches
}
