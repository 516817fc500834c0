package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job/paths"
)

// swap puts one side's version of a file, or of a part of it, into the other side.
type swap struct {
	to version
	// matters says that it is worth a run by itself.
	matters bool
	// onlyAdds says that the change has only added tests here, and skipped none.
	onlyAdds bool
	// listed says that the brief lets the change do as it likes here.
	listed bool
}

// mixture is one side of the change, with the other side's tests and settings.
type mixture []swap

func (m mixture) matters() bool {
	return slices.ContainsFunc(m, func(s swap) bool { return s.matters })
}

func (m mixture) onlyAdds() bool {
	return !slices.ContainsFunc(m, func(s swap) bool { return !s.onlyAdds })
}

// unlisted keeps the change's new files too where they are harmless, since a listed file may need them.
func (m mixture) unlisted() mixture {
	return slices.DeleteFunc(slices.Clone(m), func(s swap) bool { return s.listed || !s.matters })
}

// mayWeaken keeps the swaps where the change may have taken something from the old tests.
func (m mixture) mayWeaken() mixture {
	return slices.DeleteFunc(slices.Clone(m), func(s swap) bool { return s.onlyAdds || !s.matters })
}

func (m mixture) versions() []version {
	var versions []version
	for _, s := range m {
		versions = append(versions, s.to)
	}
	return versions
}

// files are those that matter.
func (m mixture) files() []string {
	var files []string
	for _, s := range m {
		if s.matters {
			files = append(files, s.to.Path)
		}
	}
	return files
}

// removedFiles are those of files that the mixture takes out, as many as a proof can list.
func (m mixture) removedFiles() []string {
	removed := slices.DeleteFunc(slices.Clone(m), func(s swap) bool { return s.to.Exists() })
	return runOf(removed.files()).Files
}

// apart takes a move for a removal and an addition, unless it is one of code or with code.
func (c Change) apart(l layout) []edit {
	var edits []edit
	for _, e := range c.Edits {
		from := c.roleOf(e.Old.Path)
		to := c.roleOf(e.New.Path)
		isSource := from == code && to == code && settingsIn(e.Old.Path) == nil && path.Ext(e.Old.Path) == path.Ext(e.New.Path)
		if !hasMoved(e) || isSource || from == test && to == test && l.followsItsCode(e) {
			edits = append(edits, e)
			continue
		}
		edits = append(edits, edit{Old: e.Old, New: version{Path: e.Old.Path}}, edit{Old: version{Path: e.New.Path}, New: e.New})
	}
	return edits
}

// oldTests is the head with the base's tests and settings. The change's new tests
// are taken out, since one test can disarm the others.
func (c Change) oldTests(l layout) mixture {
	var m mixture
	for _, e := range c.apart(l) {
		if !e.Old.Exists() && l.inNewProject(e.New.Path) || e.Old.ID == e.New.ID && e.Old.Mode == e.New.Mode {
			continue
		}
		restored := e.Old
		restored.Path = e.New.Path
		s := swap{to: restored, matters: true, listed: c.lists(e.Old.Path)}
		settings := settingsIn(e.New.Path)
		switch role := c.roleOf(e.New.Path); {
		case role == test:
			s.matters = e.Old.Exists() || mayDisarm(e.New)
			s.onlyAdds = !e.Old.Unread && !e.New.Unread && e.Old.Mode <= e.New.Mode && onlyAdds(e.Old.Text, e.New.Text)
		case role == setting && !c.onlyListsSources(e):
		case role == code && settings != nil && settings.differs(e):
			s.to = settings.transplant(e.New, e.Old)
			s.listed = false // An issue lists a manifest for its dependencies.
		case role == code && (canSwap(inlineTestsIn(e.New.Path), e) || c.withExamplesOf(e.Old, e.New) != e.New):
			s = c.oldTestsInside(e)
		default:
			continue
		}
		m = append(m, s)
	}
	return m
}

// oldTestsInside is a source file with the tests that it had. It is never listed, since an issue lists a source file for its code.
func (c Change) oldTestsInside(e edit) swap {
	s := swap{to: e.New}
	if inline := inlineTestsIn(e.New.Path); canSwap(inline, e) {
		s.to = inline.transplant(e.New, e.Old)
		s.matters = inline.text(e.Old) != ""
		s.onlyAdds = onlyAdds(inline.text(e.Old), inline.text(e.New))
	}
	if restored := c.withExamplesOf(e.Old, s.to); restored != s.to {
		return swap{to: restored, matters: true}
	}
	return s
}

func canSwap(inline *part, e edit) bool {
	return inline != nil && e.Old.Exists() && e.New.Exists() && !e.Old.Unread && !e.New.Unread && inline.differs(e)
}

// newTests is the base with the head's tests and settings. hasRest says whether that leaves any code out.
func (c Change) newTests() (m mixture, hasRest bool) {
	for _, e := range c.Edits {
		gains := e.Old.ID != e.New.ID && (e.New.Unread || linesBeyond(e.New.Text, e.Old.Text) != nil)
		settings := settingsIn(e.New.Path)
		inline := inlineTestsIn(e.New.Path)
		role := c.roleOf(e.New.Path)
		if hasMoved(e) && c.roleOf(e.Old.Path) == test {
			m = append(m, swap{to: version{Path: e.Old.Path}})
		}
		switch {
		case role == test:
			m = append(m, swap{to: e.New, matters: gains && !readme.MatchString(e.New.Path)})
		case role == setting && !c.onlyListsSources(e):
			m = append(m, swap{to: e.New})
		case role != code:
		case settings != nil && settings.differs(e):
			mixed := settings.transplant(e.Old, e.New)
			m = append(m, swap{to: mixed})
			hasRest = hasRest || mixed.Text != e.New.Text
		case canSwap(inline, e):
			mixed := inline.transplant(e.Old, e.New)
			m = append(m, swap{to: mixed, matters: linesBeyond(inline.text(e.New), inline.text(e.Old)) != nil})
			hasRest = hasRest || hasMoved(e) || mixed.Text != e.New.Text
		default:
			hasRest = true
		}
	}
	return m, hasRest
}

// lists takes a folder or a pattern only if it is one of tests: `src/` says nothing of the tests in it.
func (c Change) lists(file string) bool {
	return slices.ContainsFunc(c.Listed, func(listed string) bool {
		listed = path.Clean(listed)
		isOfTests := paths.IsTest(listed, c.TestFiles) || paths.IsTest(listed+"/", c.TestFiles)
		return listed == file || isOfTests && paths.Covers(listed, file)
	})
}

var (
	source = regexp.MustCompile(`\.(go|py|[cm]?[jt]sx?|rb|rs|java|kts?|scala|groovy|cs|fs|php|swift|exs?|c|cc|cpp|h|hpp|sh|bash|pl|pm|lua|dart|zig)$`)
	// readme is no new test, although one that lies among the tests may be their fixture.
	readme = regexp.MustCompile(`(?i)(^|/)readme(\.(md|rst|txt|adoc))?$`)
	// disarming matches how one file of tests can end the whole run, or change what the others see.
	disarming = regexp.MustCompile(`(?m)\bfunc (TestMain|init)\(|^var .*= *func\b|\b(os\.Exit|os\._exit|sys\.exit|pytest\.exit|process\.exit|System\.exit|process::exit|at_exit|atexit)\b|` +
		`\b(load_tests|pytest_plugins|autouse|sys\.modules|RSpec\.configure|ModuleInitializer)\b|^(before|after)(Each|All)?\(|` +
		`^[\w.]+\.\w+ *=[^=]|^(setattr|exit|(mock\.)?patch)\b`)
	skipList = regexp.MustCompile(`(?i)skip|ignore|xfail|exclu|disable|quarantine|known.?fail`)
	// cutsShort matches a line that, put into an old test, keeps the rest of it from counting.
	cutsShort = regexp.MustCompile(`^(return( None| Ok\(\(\)\))?;?|exit 0|if \(?(false|False|0)\b.*|/\*[^*]*|=begin|#if 0)$`)
	// importLine is one that changes whenever a new test needs another name.
	importLine = regexp.MustCompile(`^(import|from|use|using|#include)\b|\brequire\(|^\w+,?$`)
)

// mayDisarm reports whether a new test file could keep the old ones from failing.
func mayDisarm(added version) bool {
	switch {
	case !source.MatchString(added.Path):
		return skipList.MatchString(path.Base(added.Path)) || settingsIn(added.Path) != nil || strings.HasPrefix(path.Base(added.Path), ".")
	case !paths.IsTestCase(added.Path), added.Unread:
		return true
	}
	return disarming.MatchString(added.Text) || focusMarker.MatchString(added.Text)
}

func onlyAdds(before, after string) bool {
	loses := slices.ContainsFunc(linesBeyond(before, after), func(l line) bool { return !importLine.MatchString(l.text) })
	disables := func(l line) bool { return skips(l.text) || before != "" && cutsShort.MatchString(l.text) }
	return !loses && !slices.ContainsFunc(linesBeyond(after, before), disables)
}
