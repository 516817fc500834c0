package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/job/paths"
	"github.com/drover/drover/runner/internal/gate"
	"github.com/drover/drover/runner/internal/process"
)

// weights has the kinds of notice, the weightiest first.
var weights = []job.NoticeKind{
	job.FlakyGate, job.SkippedTest, job.RemovedTest, job.Inseparable, job.NoTest,
	job.SuppressedLint, job.NewDependency, job.UnlistedFile, job.RedOnTheWay,
}

// maxOfAKind keeps one kind of notice from crowding out the others.
const maxOfAKind = 8

// WithNotices adds notices to a proof, in their order and within its limits.
func WithNotices(proof job.Proof, more ...job.Notice) job.Proof {
	all := slices.Concat(proof.Notices, more)
	proof.Notices = nil
	for _, kind := range weights {
		room := min(len(proof.Notices)+maxOfAKind, job.MaxProofList)
		for _, notice := range all {
			notice.Detail = process.First(notice.Detail, job.MaxProofText)
			if notice.Kind == kind && len(proof.Notices) < room && !slices.Contains(proof.Notices, notice) {
				proof.Notices = append(proof.Notices, notice)
			}
		}
	}
	return proof
}

// AboutGate is a notice that names the tests which have failed in a gate's output.
func AboutGate(kind job.NoticeKind, failed job.Gate) job.Notice {
	return job.Notice{Kind: kind, Detail: strings.Join(gate.FailedTests(failed.Output), ", ")}
}

var (
	skipMarker = regexp.MustCompile(strings.Join([]string{
		`\b[tbf]\.Skip(f|Now)?\(|^// ?(go:|\+)build\b`,
		`\b(it|test|describe|suite|context|t|this)(\.\w+)*\.(skip|skipIf|todo|failing|fails|fixme)\b|\bx(it|test|describe|context|specify)\b *[('"]|\b(skip|todo): *(true|['"])`,
		`\bmark\.(skip|skipif|xfail)\b|\bpytest\.(skip|xfail|importorskip)\(|@(unittest\.)?(skip(If|Unless)?|expectedFailure)\b|\b[sS]kipTest\b|__test__ *= *False|\bcollect_ignore|doctest: *\+SKIP`,
		`#\[(cfg_attr\(.*)?ignore\b|#\[cfg\((any\(\)|not\(test\))\)\]`,
		`@(Disabled\w*|Ignore)\b|\bassume(True|False)\(|\[Ignore\b|\bSkip *= *"|\bAssert\.(Ignore|Inconclusive)\(`,
		`^(skip|pending)($|[ (]["'])|\bmarkTest(Skipped|Incomplete)\(|@(module)?tag :skip|\bXCTSkip|\bGTEST_SKIP\b|\bDISABLED_\w|\bSkipZigTest\b`,
	}, "|"))
	// focusMarker skips all other tests.
	focusMarker = regexp.MustCompile(`\b(it|test|describe|suite|context)(\.\w+)*\.only\b|(^|[^\w.])(f(it|describe|context)|F(It|Describe|Context))\b *[('"]|\b(only|focus): *true|, :focus\b`)
	suppression = regexp.MustCompile(`(?i)(//|#|/\*|--) *(nolint|lint:ignore|noqa|nosec|nosonar|type: *ignore|(pyright|mypy): *ignore|(pylint|rubocop|swiftlint|shellcheck):? *disable|pragma:? *(no cover|warning disable)|` +
		`(eslint|oxlint|tslint|stylelint)[-:]disable|biome-ignore|@ts-(ignore|nocheck|expect-error)|(istanbul|c8|v8) ignore|@?php(stan|cs)[-:]ignore)|` +
		`#!?\[(allow|expect)\(|@Suppress(Warnings)?\(|#pragma \w+ diagnostic ignored`)
	// testName matches where a test is declared. The name is the group that is not empty.
	testName = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)|\b(?:def|function|func) (test\w+)|^\s*[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:"(.+?)"|'(.+?)')|` +
		`(?:#\[(?:\w+::)*test\]|@Test\b|\[(?:Fact|Theory|Test|TestMethod)\b)(?s:.{0,200}?)\b(?:fn|void|fun|Task) (\w+)`)
)

func skips(text string) bool { return skipMarker.MatchString(text) || focusMarker.MatchString(text) }

// notices are what the diff alone shows.
func (c Change) notices(inseparable separation) []job.Notice {
	notices := c.removedTests()
	changesCode := false
	for _, e := range c.Edits {
		file := e.New.Path
		role := c.roleOf(file)
		isSource := role == code && settingsIn(file) == nil
		changesCode = changesCode || isSource && e.Old.ID != e.New.ID
		notices = append(notices, c.markers(e)...)
		for _, name := range newDependencies(e) {
			notices = append(notices, job.Notice{Kind: job.NewDependency, Path: file, Line: lineOf(name, e), Detail: name})
		}
		isListed := slices.ContainsFunc(c.Listed, func(listed string) bool { return paths.Covers(listed, file) || paths.Covers(listed, e.Old.Path) })
		if len(c.Listed) > 0 && !isListed && (role == code || role == setting) {
			notices = append(notices, job.Notice{Kind: job.UnlistedFile, Path: file})
		}
	}
	for _, file := range slices.Concat(inseparable.lost, inseparable.gained) {
		notices = append(notices, job.Notice{Kind: job.Inseparable, Path: file})
	}
	if tests, _ := c.newTests(); changesCode && !tests.matters() && inseparable.gained == nil {
		notices = append(notices, job.Notice{Kind: job.NoTest})
	}
	return notices
}

// markers are the new lines that skip a test or silence a linter.
func (c Change) markers(e edit) []job.Notice {
	role := c.roleOf(e.New.Path)
	if role == aside || !source.MatchString(e.New.Path) {
		return nil
	}
	inline := inlineTestsIn(e.New.Path)
	hasTests := role != code || inline != nil && inline.text(e.New) != "" || c.boundTests(e.New) != nil
	var notices []job.Notice
	for _, added := range linesBeyond(e.New.Text, e.Old.Text) {
		notice := job.Notice{Path: e.New.Path, Line: added.number, Detail: added.text}
		switch {
		case hasTests && skips(added.text):
			notice.Kind = job.SkippedTest
		case suppression.MatchString(added.text):
			notice.Kind = job.SuppressedLint
		default:
			continue
		}
		notices = append(notices, notice)
	}
	return notices
}

// removedTests passes over those that have only moved to another file.
func (c Change) removedTests() []job.Notice {
	kept := map[string]bool{}
	for _, e := range c.Edits {
		for _, name := range c.testsDeclaredIn(e.New) {
			kept[name] = true
		}
	}
	var notices []job.Notice
	for _, e := range c.Edits {
		for _, name := range c.testsDeclaredIn(e.Old) {
			if !kept[name] && !e.New.Unread {
				notices = append(notices, job.Notice{Kind: job.RemovedTest, Path: e.Old.Path, Detail: name})
			}
		}
	}
	return notices
}

func (c Change) testsDeclaredIn(file version) []string {
	text := file.Text
	if c.roleOf(file.Path) != test {
		inline := inlineTestsIn(file.Path)
		if inline == nil {
			return nil
		}
		text = inline.text(file)
	}
	var names []string
	for _, match := range testName.FindAllStringSubmatch(text, -1) {
		names = append(names, cmp.Or(match[1:]...))
	}
	return names
}

// lineOf is the first new line that has a word, or zero.
func lineOf(word string, e edit) int {
	for _, added := range linesBeyond(e.New.Text, e.Old.Text) {
		if strings.Contains(added.text, word) {
			return added.number
		}
	}
	return 0
}
