package chore

import (
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/workflow"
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
		text, readErr := fs.ReadFile(base, name)
		on, err := workflow.Parse(text)
		if readErr != nil || err != nil {
			found.unreadable = append(found.unreadable, name)
			continue
		}
		// A push to the card's branch puts checks on its pull request just as well.
		pull := on.ForEachHead(workflow.PullRequest, order.Branch, order.Base)
		push := on.ForEachHead(workflow.Push, order.Branch, order.Base)
		switch {
		case pull != nil && pull.TakesAnyPath(), push != nil && push.TakesAnyPath():
			found.always = append(found.always, name)
		case pull != nil, push != nil:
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
