package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// taskRunner is a program that runs the tasks of a file, whatever their language.
type taskRunner struct {
	program string
	// files are in the order in which the program looks for them.
	files []string
	// include captures the names of further files. It is nil if there are none.
	include *regexp.Regexp
	parse   func(text string) tasks
}

var taskRunners = []taskRunner{
	{
		program: "make", files: []string{"GNUmakefile", "makefile", "Makefile"}, parse: parseMakefile,
		include: regexp.MustCompile(`(?m)^ *[-s]?include[ \t]+([^#\n]+)`),
	},
	{
		program: "just", files: []string{"justfile", "Justfile", "JUSTFILE", ".justfile"}, parse: parseJustfile,
		include: regexp.MustCompile(`(?m)^import\??[ \t]+['"]([^'"\n]+)`),
	},
	{
		program: "task", parse: parseTaskfile,
		files: []string{"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"},
	},
}

// declaration is a task runner's target that serves as a gate.
type declaration struct {
	folder
	recipe
	// commands is all that the target runs, and file all that the runner's files say.
	commands, file string
}

// declare finds the target of a folder that is a gate. One that tests beats one that does not.
func declare(dir folder) (declaration, bool) {
	var best declaration
	for _, r := range taskRunners {
		sources := r.sources(dir)
		file := dir.text(sources...)
		declared := r.parse(file)
		name, runsTests := declared.choose()
		if name == "" || best.tests || best.gate != "" && !runsTests {
			continue
		}
		best = declaration{folder: dir, commands: declared.text(name), file: file}
		best.recipe = recipe{gate: words(r.program, name), tests: runsTests, whole: name == "gate", sources: slices.Concat(r.files, sources)}
		if r.program == "make" && dir.hasFolder(name) && !slices.Contains(declared[".PHONY"].needs, name) {
			best.gate = "make --always-make " + name // or make would call the folder up to date, and run nothing
		}
	}
	return best, best.gate != ""
}

// covers reports whether the target tests a project. A target whose commands show
// no language is taken at its word.
func (d declaration) covers(p *project) bool {
	opaque := !slices.ContainsFunc(ecosystems, func(e *ecosystem) bool { return e.tools.MatchString(d.commands) })
	switch {
	case !d.tests || p.whole:
		return false
	case opaque:
		return true
	case p.path == d.path:
		return d.uses(p)
	}
	// A variable may hold the folders, as in a loop over them.
	return namesFolder(d.commands, d.relative(p.path)) || d.uses(p) && strings.Contains(d.commands, "$")
}

func (d declaration) uses(p *project) bool { return p.ecosystem.tools.MatchString(d.commands) }

// needs reports whether a project that the target covers has to be set up for it.
func (d declaration) needs(p *project, besideProject bool) bool {
	if p.path == d.path {
		return p.needed || d.uses(p)
	}
	return p.needed && !besideProject || namesFolder(d.file, d.relative(p.path))
}

// namesFolder reports whether text has the path as whole names, so that "build" does not name "ui".
func namesFolder(text, dir string) bool {
	pattern := `(^|[^\w.-]|-C)` + regexp.QuoteMeta(dir) + `($|[^\w.-])`
	return regexp.MustCompile(pattern).MatchString(text)
}

// sources names the runner's file in a folder, and the files that it includes.
func (r taskRunner) sources(dir folder) []string {
	first := dir.first(r.files...)
	if first == "" {
		return nil
	}
	sources := []string{first}
	for i := 0; i < len(sources) && r.include != nil; i++ {
		for _, match := range r.include.FindAllStringSubmatch(dir.text(sources[i]), -1) {
			for _, name := range included(dir, match[1]) {
				if !slices.Contains(sources, name) {
					sources = append(sources, name)
				}
			}
		}
	}
	return sources
}

// makeFolder matches a variable at the start of a path, which mostly stands for the makefile's folder.
var makeFolder = regexp.MustCompile(`\$[({]\w+[)}]/|\$\(wildcard |\)`)

// included returns the paths in the repository that an include line stands for.
// One that does not exist counts, because the work may add it.
func included(dir folder, line string) []string {
	var names []string
	for name := range strings.FieldsSeq(makeFolder.ReplaceAllString(line, "")) {
		name = path.Clean(name)
		switch {
		case path.IsAbs(name) || strings.HasPrefix(dir.join(name), "..") || strings.Contains(name, "$"):
		case strings.Contains(name, "*"):
			names = append(names, dir.find(regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), `\*`, "[^/]*")+"$"))...)
		default:
			names = append(names, name)
		}
	}
	return names
}

var makeRule = regexp.MustCompile(`^([^\s:=#][^:=#]*)::?([^:=#;][^=#;]*)?(?:;(.*)|#.*)?$`)

func parseMakefile(text string) tasks {
	parsed := tasks{}
	var current []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		var added task
		if rule := makeRule.FindStringSubmatch(line); rule != nil {
			current = strings.Fields(rule[1])
			added = task{needs: strings.Fields(rule[2]), commands: rule[3]}
		} else if strings.HasPrefix(line, "\t") {
			added.commands = line
		} else {
			continue
		}
		for _, name := range current {
			parsed.add(name, added)
		}
	}
	// The rule "%: common-%" lets a shared makefile supply each target that has no commands of its own.
	for _, pattern := range parsed["%"].needs {
		for _, name := range []string{"gate", "ci", "check", "test"} {
			supplied := strings.Replace(pattern, "%", name, 1)
			if _, exists := parsed[supplied]; exists && strings.TrimSpace(parsed[name].commands) == "" {
				parsed.add(name, task{needs: []string{supplied}})
			}
		}
	}
	return parsed
}

func (ts tasks) add(name string, more task) {
	t := ts[name]
	t.commands = joinSome([]string{t.commands, strings.TrimSpace(more.commands)}, "\n")
	t.needs = append(t.needs, more.needs...)
	ts[name] = t
}

var (
	justRecipe = regexp.MustCompile(`^@?([\w-]+)((?:[ \t]+(?:[^:'"\s]|'[^']*'|"[^"]*")+)*)[ \t]*:([^=#][^#]*)?(?:#.*)?$`)
	justAlias  = regexp.MustCompile(`^alias +([\w-]+) *:= *([\w-]+)`)
	// justArgument matches a parameter that has to be given.
	justArgument = regexp.MustCompile(`^[ \t]+[+$]*[\w-]+([ \t]|$)`)
)

func parseJustfile(text string) tasks {
	parsed := tasks{}
	current := ""
	for line := range strings.SplitSeq(text, "\n") {
		alias := justAlias.FindStringSubmatch(line)
		recipe := justRecipe.FindStringSubmatch(line)
		switch {
		case alias != nil:
			parsed.add(alias[1], task{needs: alias[2:]})
		case recipe != nil && justArgument.MatchString(recipe[2]):
			current = ""
		case recipe != nil:
			current = recipe[1]
			parsed.add(current, task{needs: taskWord.FindAllString(recipe[3], -1)})
		case current != "" && strings.TrimLeft(line, " \t") != line:
			parsed.add(current, task{commands: line})
		}
	}
	return parsed
}

func parseTaskfile(text string) tasks {
	var file struct{ Tasks map[string]yaml.Node }
	_ = yaml.Unmarshal([]byte(text), &file) // a file that task cannot read declares nothing
	parsed := tasks{}
	for name, node := range file.Tasks {
		parsed.addTaskNode(name, "cmd", &node)
	}
	return parsed
}

// addTaskNode collects the commands and the needs of a task, in its short and its long forms.
func (ts tasks) addTaskNode(name, key string, node *yaml.Node) {
	switch {
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			ts.addTaskNode(name, pair[0].Value, pair[1])
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			ts.addTaskNode(name, key, item)
		}
	case key == "cmd" || key == "cmds":
		ts.add(name, task{commands: node.Value})
	case key == "task" || key == "deps":
		ts.add(name, task{needs: []string{node.Value}})
	}
}
