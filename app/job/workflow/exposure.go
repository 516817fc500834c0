package workflow

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Folder is where GitHub looks for workflows.
const Folder = ".github/workflows/"

// Files has the text of each file in Folder, by its name.
type Files map[string]string

// Unreadable stands for a text that GitHub does not give in full. It is no workflow's YAML.
const Unreadable = "\uFFFD"

// Change is a commit that is to be pushed to a branch, and proposed for a base.
type Change struct {
	Branch, Base string
	// Merges is true when it may then be merged without a person.
	Merges bool
	// Paths are those that it changes. Incomplete is true when there may be more.
	Paths      []string
	Incomplete bool
	// Own are the commit's workflows. GitHub runs the base's and the default branch's too.
	Own, OnBase, OnDefault Files
}

// Use is a secret that a workflow could hand to the code of a change.
type Use struct {
	File   string `json:"file" doc:"The workflow's file."`
	Secret Secret `json:"secret" doc:"The secret that it uses."`
}

// Exposure lists the uses of secrets that are not allowed, in the workflows that
// the change could start. In doubt a workflow counts: no job's `if` is evaluated,
// and no environment is taken to be protected.
func (c Change) Exposure(allowed []string) []Use {
	uses := c.rewritten()
	files := c.files()
	for _, f := range c.started(files) {
		uses = append(uses, f.uses(files)...)
	}
	uses = slices.DeleteFunc(uses, func(use Use) bool {
		return slices.ContainsFunc(allowed, func(name string) bool {
			return Secret(name) == AnySecret || strings.EqualFold(name, string(use.Secret))
		})
	})
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Secret, b.Secret)) })
	return slices.Compact(uses)
}

// rewritten lists the workflows that the change itself writes. Their text proves
// nothing, because GitHub runs it merged with the base's.
func (c Change) rewritten() (uses []Use) {
	for name, text := range c.Own {
		mayBeChanged := c.Incomplete || slices.Contains(c.Paths, Folder+name)
		if isWorkflow(name) && mayBeChanged && text != c.OnBase[name] {
			uses = append(uses, Use{File: name, Secret: AnySecret})
		}
	}
	return uses
}

func isWorkflow(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yml" || extension == ".yaml"
}

// files reads each version of each workflow. Which of them GitHub takes depends on the event.
func (c Change) files() (files []*file) {
	versions := []Files{c.Own, c.OnBase, c.OnDefault}
	for i, version := range versions {
		for _, name := range slices.Sorted(maps.Keys(version)) {
			isRead := slices.ContainsFunc(versions[:i], func(earlier Files) bool { return earlier[name] == version[name] })
			if isWorkflow(name) && !isRead {
				files = append(files, readFile(name, version[name]))
			}
		}
	}
	return files
}

// started lists the workflows that the change starts, and those that these start in turn.
func (c Change) started(files []*file) (started []*file) {
	for count := -1; count < len(started); {
		count = len(started)
		for _, f := range files {
			if !slices.Contains(started, f) && (f.unreadable || c.starts(f.on) || c.follows(f.on[workflowRun], started, files)) {
				started = append(started, f)
			}
		}
	}
	return started
}

func (c Change) starts(on Triggers) bool {
	// A push's filter on paths is no protection: a later merge of the base may bring any path.
	if push := on[Push]; push != nil && (push.mayTakeBranch(c.Branch) || c.Merges && push.mayTakeBranch(c.Base)) {
		return true
	}
	if c.Merges && on[mergeGroup] != nil {
		return true
	}
	for _, event := range []string{PullRequest, PullRequestTarget} {
		if trigger := on[event]; trigger != nil && trigger.mayTakeBranch(c.Base) && c.mayPassPaths(trigger) {
			return true
		}
	}
	return slices.ContainsFunc(unfilteredEvents, func(event string) bool { return on[event] != nil })
}

func (c Change) mayPassPaths(t *Trigger) bool {
	return c.Incomplete || t.TakesAnyPath() || t.Paths.inDoubt() || t.PathsIgnore.inDoubt() || t.Takes(c.Paths)
}

// follows reports whether a workflow_run trigger fires after one of the started workflows.
func (c Change) follows(t *Trigger, started, all []*file) bool {
	if t == nil {
		return false
	}
	if !t.mayTakeBranch(c.Branch) && (!c.Merges || !t.mayTakeBranch(c.Base)) {
		return false
	}
	return t.Workflows == nil || slices.ContainsFunc(t.Workflows, func(title string) bool {
		hasTitle := func(f *file) bool { return strings.EqualFold(f.title, title) }
		// A title that no file has may be a pattern, or that of a workflow which GitHub supplies.
		return slices.ContainsFunc(started, hasTitle) || !slices.ContainsFunc(all, hasTitle)
	})
}

// uses lists the secrets of a workflow, and of the reusable ones that it calls.
func (f *file) uses(files []*file) (uses []Use) {
	if f.grantsIDToken {
		uses = append(uses, Use{File: f.name, Secret: IDToken})
	}
	type visit struct {
		*file
		// seesAll is false for a called workflow that has only what its caller has named.
		seesAll bool
	}
	visits := []visit{{f, true}}
	for i := 0; i < len(visits); i++ {
		at := visits[i]
		if at.unreadable {
			uses = append(uses, Use{File: at.name, Secret: AnySecret})
		}
		if at.seesAll || at.hasEnvironment {
			for _, secret := range at.secrets {
				uses = append(uses, Use{File: at.name, Secret: secret})
			}
		}
		for _, call := range at.calls {
			called := call.targets(files)
			inherits := call.inherits && at.seesAll
			if inherits && len(called) == 0 {
				uses = append(uses, Use{File: at.name, Secret: AnySecret})
			}
			for _, target := range called {
				if next := (visit{target, inherits}); !slices.Contains(visits, next) {
					visits = append(visits, next)
				}
			}
		}
	}
	return uses
}

// targets are the versions of the called workflow. There are none if it is in another repository.
func (c call) targets(files []*file) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return c.uses != "./"+Folder+f.name })
}
