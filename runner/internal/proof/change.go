// Package proof establishes what a change does to a repository's tests, without
// trusting its author. It decides which mixtures of the base's files and the change's
// the gate has to judge, and what the verdicts mean. A Bench does all the I/O.
package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/paths"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/workspace"
)

type (
	version = workspace.Version
	edit    = workspace.Edit
)

// Change is a head, against the commit at which it forks from the base.
type Change struct {
	Base, Head job.SHA
	Edits      []workspace.Edit
	// BasePaths are all the files of the base.
	BasePaths []string
	Gate      gate.Definition
	// TestFiles are the policy's patterns, and Listed the files that the brief lists.
	TestFiles, Listed []string
	// ForCI are the edits of a round that answers red checks. Doubted are the files that earlier such rounds have weakened.
	ForCI   []workspace.Edit
	Doubted []string
}

// role is what a file is to the gate.
type role int

const (
	// code is what tests are about. It may have tests or settings of the gate inside it.
	code role = iota
	// test is a test, or one of its helpers, fixtures or snapshots.
	test
	// setting is a file that as a whole says what the gate runs.
	setting
	// aside is prose, and the like, which no test is expected for.
	aside
)

var asideName = regexp.MustCompile(`(?i)\.(md|mdx|rst|adoc|lock|sum|png|jpe?g|svg|gif)$|^(\.|docs?/)|(^|/)(licen[cs]e|copying|notice|authors|change(s|log)|codeowners|readme)(\.txt)?$|[-.]lock\.\w+$`)

func (c Change) roleOf(file string) role {
	switch {
	case strings.HasPrefix(file, ".github/workflows/"):
		return aside
	case settingsIn(file) != nil && !paths.IsTest(file, c.TestFiles):
		return code
	case settingName.MatchString(file):
		return setting
	case paths.IsTest(file, c.TestFiles):
		return test
	case slices.Contains(c.Gate.Files, file):
		return setting
	case asideName.MatchString(file):
		return aside
	}
	return code
}

// layout is what is known of folders, on the base and after the change.
type layout struct {
	baseFolders map[string]bool
	// newProjects are folders that the base lacks, and that have a manifest.
	newProjects map[string]bool
	// codeLeft counts the base's files of code that stay in a folder.
	codeLeft map[string]int
	// codeMoves has the names, without extension, of the code that has moved from one folder to another.
	codeMoves    map[[2]string][]string
	baseHasTests bool
}

func (c Change) layout() layout {
	l := layout{baseFolders: map[string]bool{".": true}, newProjects: map[string]bool{}, codeLeft: map[string]int{}, codeMoves: map[[2]string][]string{}}
	l.baseHasTests = slices.ContainsFunc(c.BasePaths, func(file string) bool { return c.roleOf(file) == test })
	left := map[string]bool{}
	for _, e := range c.Edits {
		if hasMoved(e) && c.roleOf(e.Old.Path) == code && c.roleOf(e.New.Path) == code {
			l.codeMoves[moveOf(e)] = append(l.codeMoves[moveOf(e)], stem(e.Old.Path))
			left[path.Dir(e.Old.Path)] = true
			l.codeLeft[path.Dir(e.Old.Path)]--
		}
	}
	for _, file := range c.BasePaths {
		if left[path.Dir(file)] && c.roleOf(file) == code {
			l.codeLeft[path.Dir(file)]++
		}
		for dir := path.Dir(file); !l.baseFolders[dir]; dir = path.Dir(dir) {
			l.baseFolders[dir] = true
		}
	}
	for _, e := range c.Edits {
		if dir := path.Dir(e.New.Path); e.New.Exists() && !l.baseFolders[dir] && settingsIn(e.New.Path) != nil {
			l.newProjects[dir] = true
		}
	}
	return l
}

// inNewProject reports whether a file is where it cannot reach the base's tests.
func (l layout) inNewProject(file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if l.newProjects[dir] {
			return true
		}
	}
	return false
}

// unsearched matches a folder in which test frameworks do not look.
var unsearched = regexp.MustCompile(`(^|/)([._][^_]|(vendor|node_modules|build|dist|venv)/)`)

// followsItsCode reports whether a test has moved together with the code beside it. Its
// old version then belongs in the new place. Any other move may be a way out of the gate's sight.
func (l layout) followsItsCode(e edit) bool {
	name := path.Base(e.Old.Path)
	if !hasMoved(e) || name != path.Base(e.New.Path) || l.inNewProject(e.New.Path) || unsearched.MatchString(e.New.Path) {
		return false
	}
	move := moveOf(e)
	// Fixtures lie in a folder below their code.
	for l.codeMoves[move] == nil && move[0] != "." && path.Base(move[0]) == path.Base(move[1]) {
		move = [2]string{path.Dir(move[0]), path.Dir(move[1])}
	}
	moved := l.codeMoves[move]
	return moved != nil && (l.codeLeft[move[0]] == 0 || slices.ContainsFunc(moved, func(subject string) bool { return strings.Contains(name, subject) }))
}

func hasMoved(e edit) bool { return e.Old.Path != e.New.Path }

func moveOf(e edit) [2]string { return [2]string{path.Dir(e.Old.Path), path.Dir(e.New.Path)} }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// line is a line of a file, without the space around it.
type line struct {
	number int
	text   string
}

// linesBeyond returns the lines that text has more often than other, apart from blank ones.
func linesBeyond(text, other string) []line {
	known := map[string]int{}
	for each := range strings.Lines(other) {
		known[strings.TrimSpace(each)]++
	}
	var beyond []line
	for i, each := range strings.Split(text, "\n") {
		each = strings.TrimSpace(each)
		known[each]--
		if each != "" && known[each] < 0 {
			beyond = append(beyond, line{number: i + 1, text: each})
		}
	}
	return beyond
}
