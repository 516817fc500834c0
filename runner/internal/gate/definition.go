package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// plainCall matches a command that is only a script and its arguments, so that the script gives the verdict.
	plainCall = regexp.MustCompile(`(?m)^\s*(?:\w+=\S*\s+)*(?:(?:(?:ba|z|da)?sh|node|python3?|ruby|perl)\s+(?:-\w+\s+)*)?([\w./-]+)[^|&;\n]*(?:$|&&|;)`)
	// checkScript is named like a script that checks code, unlike one that is the code.
	checkScript = regexp.MustCompile(`(?i)(^|[/_.-])(run_?)?(tests?|checks?|ci|verify|gate|lint|validate|presubmit|scripts?|hack)([/_.-]|$)`)
	scriptTypes = []string{"", ".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".mk"}
)

// Definition is where the base says what its gate runs.
type Definition struct {
	// Files has those too that would say so if they existed.
	Files []string
	// Text is the gate's command line, with the content of those files.
	Text string
}

// Definition follows the gate through the task runners and the scripts that it calls.
// It calls read for the content of the base's scripts.
func (p Plan) Definition(read func(paths []string) (map[string][]byte, error)) (Definition, error) {
	texts := map[string][]byte{}
	found := slices.Concat(p.definedIn, p.calledScripts())
	text := p.GateCommand()
	for range maxIncludeDepth {
		found = slices.Concat(found, definitionsUsedBy(text, p.base), p.namedScripts(text))
		var unread []string
		for _, file := range found {
			if _, known := texts[file]; !known && p.base[file] == nil && p.base.has(file) {
				unread = append(unread, file)
			} else if !known {
				texts[file] = p.base[file]
			}
		}
		if unread != nil {
			contents, err := read(unread)
			if err != nil {
				return Definition{}, err
			}
			maps.Copy(texts, contents)
		}
		commands := []string{p.GateCommand()}
		for _, file := range slices.Sorted(maps.Keys(texts)) {
			commands = append(commands, string(commandsIn(file, texts[file])))
		}
		longer := strings.Join(commands, "\n")
		if longer == text {
			break
		}
		text = longer
	}
	return Definition{Files: slices.Sorted(maps.Keys(texts)), Text: text}, nil
}

func commandsIn(file string, content []byte) []byte {
	if hasScripts(file) {
		return rawScripts(content)
	}
	return content
}

func hasScripts(file string) bool {
	return path.Base(file) == "package.json" || path.Base(file) == "composer.json"
}

// calledScripts are those that the command line itself runs.
func (p Plan) calledScripts() []string {
	var scripts []string
	for _, call := range plainCall.FindAllStringSubmatch(strings.NewReplacer("&&", "\n", ";", "\n").Replace(p.GateCommand()), -1) {
		if file := path.Clean(call[1]); p.base.has(file) {
			scripts = append(scripts, file)
		}
	}
	return scripts
}

// namedScripts leaves out what may be the code under test, since tests that ran on its old version would prove nothing.
func (p Plan) namedScripts(text string) []string {
	return slices.DeleteFunc(wordsOf(text), func(word string) bool {
		return !p.base.has(word) || !slices.Contains(scriptTypes, path.Ext(word)) || !checkScript.MatchString(word)
	})
}
