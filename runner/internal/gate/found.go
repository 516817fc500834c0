package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/app/job"
)

// With puts what a coder has worked out in place of the guesses. What the policy spells out stays.
func (p Plan) With(found *job.Found) Plan {
	if found == nil {
		return p
	}
	offered := map[string]job.Command{}
	if p.autoSetup && found.Setup != job.Auto {
		p.codersSetup = p.codersSetup || p.setup != string(found.Setup)
		p.setup = string(found.Setup)
		offered["setup"] = found.Setup
	}
	if p.auto && found.Gate != job.Auto {
		p.gate = string(found.Gate)
		p.definedIn = definitionsUsedBy(p.gate, p.base)
		offered["gate"] = found.Gate
	}
	p.offer = policyText(offered)
	return p
}

func policyText(commands map[string]job.Command) string {
	var text strings.Builder
	for _, key := range []string{"setup", "gate"} {
		if command, ok := commands[key]; ok {
			line, _ := yaml.Marshal(map[string]job.Command{key: command}) // a string always can be
			text.Write(line)
		}
	}
	return text.String()
}

// HasCodersSetup reports whether a coder wrote the setup command.
func (p Plan) HasCodersSetup() bool { return p.codersSetup }

// Offer is the commands that a coder worked out, as lines of a policy. It is empty for any others.
func (p Plan) Offer() string { return p.offer }

// definitionsUsedBy lists the files that define what a command line calls, at the
// root and in the folders that it names.
func definitionsUsedBy(line string, base Files) []string {
	named := wordsOf(line)
	var used projects
	for _, dir := range base.folders() {
		if !dir.isRoot() && !slices.Contains(named, dir.path) {
			continue
		}
		for _, r := range taskRunners {
			if slices.Contains(named, r.program) && dir.has(r.files...) {
				used = append(used, &project{folder: dir, needed: true, recipe: recipe{sources: slices.Concat(r.files, r.sources(dir))}})
			}
		}
		for _, e := range ecosystems {
			if e.tools.MatchString(line) && e.marks(dir) {
				here := site{folder: dir, workspace: dir, installed: func(string) bool { return true }}
				used = append(used, &project{folder: dir, needed: true, ecosystem: e, recipe: e.recipe(here)})
			}
		}
	}
	return used.definedIn()
}

// wordsOf splits a command line, and cleans the words that are paths.
func wordsOf(line string) []string {
	list := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"=", r) })
	for i, word := range list {
		list[i] = strings.TrimSuffix(strings.TrimPrefix(word, "./"), "/")
	}
	return list
}

// CanFail reports whether the gate notices when the code is gone. It removes the
// base's files from the worktree, except those that declare its tasks.
func (p Plan) CanFail(ctx context.Context, sh Shell) (bool, error) {
	if checksNothing(p.gate) {
		return false, nil
	}
	root, err := os.OpenRoot(sh.Dir)
	if err != nil {
		return false, err
	}
	defer func() { _ = root.Close() }()
	named := wordsOf(p.gate)
	for file := range p.base {
		if slices.Contains(p.definedIn, file) && declaresTasks(file) || slices.Contains(named, file) && isIdleScript(root, file) {
			continue
		}
		if err := root.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	return sh.run(ctx, p.gate).verdict != job.Passed, context.Cause(ctx)
}

// declaresTasks is false of a language's own manifest, with which its tool may pass on no code at all.
func declaresTasks(file string) bool {
	return hasScripts(file) || !slices.ContainsFunc(ecosystems, func(e *ecosystem) bool { return matchesAny(e.definedIn, path.Base(file)) })
}

// maxIdleScript is the size past which a script is taken to do something.
const maxIdleScript = 4096

func isIdleScript(root *os.Root, file string) bool {
	info, err := root.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxIdleScript {
		return false
	}
	script, err := root.ReadFile(file)
	return err == nil && checksNothing(string(script))
}

var (
	ciFile   = regexp.MustCompile(`^(\.github/(workflows|actions)/.*\.ya?ml|\.(circleci|buildkite|ci|woodpecker)/.*|\.(gitlab-ci|travis|drone|cirrus)\.yml|(azure|bitbucket)-pipelines\.yml|Jenkinsfile)$`)
	document = regexp.MustCompile(`(?i)^((\.github|docs?)/)?(readme|contributing|agents|claude|develop\w*|hacking|build(ing)?|testing|install)(\.(md|rst|txt|adoc))?$`)
)

// IsCI reports whether a file tells a CI system what to run.
func IsCI(file string) bool { return ciFile.MatchString(file) }

// IsDocument reports whether a file is where a project says how to build and test it.
func IsDocument(file string) bool { return document.MatchString(file) }
