package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxProjectDepth is how many folders deep the guess of a gate looks for projects.
	//
	//drover:limit runner
	maxProjectDepth = 3
	// maxProjects is the most projects that make a gate. With more, there is no guess.
	//
	//drover:limit runner
	maxProjects = 100
)

var (
	// neverProject names folders whose content is not the repository's product.
	neverProject = regexp.MustCompile(`(?i)^([._].*|node_modules|bower_components|vendor(ed)?|third[-_]?party|3rdparty|external|extern|deps|` +
		`(.*[-_.])?(examples?|samples?|demos?|fixtures?|templates?|playgrounds?|benchmarks?|e2e|docs?)|(examples?|samples?|demo|template|e2e)[-_.].*|` +
		`documentation|tests?|testdata|testing|test[-_].*|.*[-_]tests?|spec|bench(es)?|fuzz(ing)?|tutorials?|starters?|archived?|deprecated|dist|target)$`)
	// helperFolder names folders that only serve a project above them, if there is one.
	helperFolder = regexp.MustCompile(`(?i)^(tools?|tooling|scripts?|hack|ci|build|contrib|misc|extras?|site|website|www|android|ios|macos|windows|` +
		`docker|deploy(ment)?|infra|perf|integration|verify|debug|dev|sandbox|requirements|gemfiles)$`)
)

// project is what one ecosystem, or one task runner, does in one folder.
type project struct {
	folder
	recipe
	// ecosystem is nil for a task runner.
	ecosystem *ecosystem
	// needed says that its setup is, because the gate runs its code.
	needed bool
}

// projects are a repository's, each before those below it.
type projects []*project

func detect(files Files, installed func(string) bool) projects {
	var found projects
	var runners []declaration
	for _, dir := range files.folders() {
		if !found.mayHaveProject(dir) {
			continue
		}
		declared, isDeclared := declare(dir)
		if isDeclared && !slices.ContainsFunc(runners, func(above declaration) bool { return above.tests && above.contains(dir) }) {
			runners = append(runners, declared)
		}
		here := site{folder: dir, workspace: dir, installed: installed}
		if declared.tests {
			here.declared = declared.commands
		}
		for _, e := range ecosystems {
			if e.marks(dir) {
				found = found.with(e, here)
			}
		}
		if len(found) > maxProjects {
			return nil
		}
	}
	for _, declared := range runners {
		found = found.under(declared)
	}
	return found
}

func (ps projects) mayHaveProject(dir folder) bool {
	if dir.isRoot() {
		return true
	}
	if !utf8.ValidString(dir.path) || strings.ContainsFunc(dir.path, unicode.IsControl) {
		return false
	}
	names := strings.Split(dir.path, "/")
	if slices.ContainsFunc(names, neverProject.MatchString) {
		return false
	}
	return !slices.ContainsFunc(ps, func(above *project) bool {
		return above.gate != "" && above.contains(dir) && slices.ContainsFunc(names[depth(above.path):], helperFolder.MatchString)
	})
}

// with adds an ecosystem's project, unless one above it sees to it.
func (ps projects) with(e *ecosystem, here site) projects {
	dir := here.folder
	var workspace *project
	nested := false
	for _, above := range ps {
		if above.ecosystem != e || !above.contains(dir) {
			continue
		}
		nested = nested || above.gate != ""
		isMember := above.members != nil && above.members(above.relative(dir.path))
		if above.tests && (isMember || e.testsAllBelow) {
			return ps
		}
		if isMember && workspace == nil {
			workspace = above
			here.workspace = above.folder
		}
	}
	added := &project{folder: dir, ecosystem: e, recipe: e.recipe(here)}
	if !added.tests && (nested || helperFolder.MatchString(path.Base(dir.path))) {
		return ps
	}
	added.needed = added.gate != ""
	if workspace != nil {
		added.setup = ""
		workspace.needed = workspace.needed || added.needed
	}
	return append(ps, added)
}

// under puts a task runner's target in place of the gates of the projects that it tests.
func (ps projects) under(declared declaration) projects {
	inFolder := slices.ContainsFunc(ps, func(p *project) bool { return p.path == declared.path && p.ecosystem != nil })
	inProject := slices.ContainsFunc(ps, func(p *project) bool { return p.tests && p.contains(declared.folder) })
	if !declared.isRoot() && !inFolder && inProject {
		return ps
	}
	runner := &project{folder: declared.folder, recipe: declared.recipe}
	for _, p := range ps {
		if p.ecosystem == nil || !declared.contains(p.folder) {
			continue
		}
		if p.path == declared.path && p.within != "" {
			runner.gate = words(p.within, declared.gate)
			p.needed = true
		}
		if declared.covers(p) {
			p.needed = declared.needs(p, inFolder)
			p.gate = ""
		}
	}
	at := slices.IndexFunc(ps, func(p *project) bool { return declared.contains(p.folder) })
	return slices.Insert(ps, max(at, 0), runner)
}

func (ps projects) gate() string {
	if i := slices.IndexFunc(ps, func(p *project) bool { return p.isRoot() && p.whole && p.gate != "" }); i >= 0 {
		return ps[i].gate
	}
	var early, late []step
	for _, p := range ps {
		if p.ecosystem != nil && p.ecosystem.embedded {
			early = append(early, step{p.path, p.gate})
		} else {
			late = append(late, step{p.path, p.gate})
		}
	}
	return commandLine(append(early, late...))
}

// toSetUp returns the projects that the gate that was found needs. Any other gate may
// need all that is at the root.
func (ps projects) toSetUp(forFoundGate bool) projects {
	wholeRoot := !forFoundGate || ps.gate() == ""
	return slices.DeleteFunc(slices.Clone(ps), func(p *project) bool { return !p.needed && (!wholeRoot || !p.isRoot()) })
}

func (ps projects) setup(forFoundGate bool) string {
	var steps []step
	for _, p := range ps.toSetUp(forFoundGate) {
		steps = append(steps, step{p.path, p.setup})
	}
	return commandLine(steps)
}

// definedIn lists the files that define the gate, and those that would if they existed.
func (ps projects) definedIn() []string {
	var files []string
	for _, p := range ps {
		if p.gate == "" && !p.needed {
			continue
		}
		for _, name := range p.definition() {
			files = append(files, p.join(name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// definition names, from its folder, the files that define a project's gate. Those
// of the members of a workspace count too.
func (p *project) definition() []string {
	names := slices.Clone(p.sources)
	if p.ecosystem == nil {
		return names
	}
	names = append(names, p.ecosystem.definedIn...)
	for _, file := range p.below {
		name := p.relative(file)
		slash := strings.LastIndex(name, "/")
		if p.files[file] == nil || !matchesAny(p.ecosystem.definedIn, name[slash+1:]) {
			continue
		}
		if slash < 0 || p.members != nil && p.members(name[:slash]) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "*") && !p.has(name) })
}
