package workspace

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drover/drover/app/job"
)

// agentFolders hold an agent's state, and also settings that a repository may want.
var agentFolders = []string{"**/.qwen/**", "**/.proto/**", "**/.gemini/**", "**/.opencode/**", "**/.codex/**", "**/.beads/**"}

// toolState is what agents and their tools leave lying about, as lines of a .gitignore.
var toolState = slices.Concat(agentFolders, []string{
	"**/.claude/settings.local.json", "**/.claude/worktrees/**", "**/.aider.chat*", "**/.aider.input*", "**/.aider.tags*/**",
	"**/node_modules/**", "**/__pycache__/**", "**/.pytest_cache/**", "**/.DS_Store", "**/nohup.out", "**/.*.swp",
	"**/" + job.ExhibitFolder + "/**",
})

func isToolState(name string) bool { return matchesAny(toolState, name) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// hideToolState keeps that state out of a coder's `git add --all`. Whatever is in
// the coder's index is then there on purpose.
func (t *Tree) hideToolState() {
	root, err := os.OpenRoot(t.Dir())
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	// Setup may have done anything to .git. The file is replaced, since a FIFO in its place would hang a write.
	const exclude = ".git/info/exclude"
	_ = root.MkdirAll(path.Dir(exclude), 0o755)
	_ = root.Remove(exclude)
	_ = root.WriteFile(exclude, []byte(strings.Join(toolState, "\n")+"\n"), 0o644)
}

var fixtureFolder = regexp.MustCompile(`(?i)(^|/)_*(testdata|test[-_]data|fixtures?|snapshots?)_*/`)

// isBackup recognises what patch and merge tools leave beside a file. Among a
// test's data, such a name is that of a fixture.
func (t *Tree) isBackup(name string) bool {
	suffix := path.Ext(name)
	if suffix != ".orig" && suffix != ".rej" || fixtureFolder.MatchString(name) {
		return false
	}
	_, err := os.Lstat(filepath.Join(t.Dir(), strings.TrimSuffix(name, suffix)))
	return err == nil
}

// isScratch reports whether a new file stays out of the commit unless the coder
// adds it to git. It spares what the issue asks for by name.
func (t *Tree) isScratch(name string) bool {
	files := t.state.Assignment.Order.Brief.Files
	if t.isBackup(name) {
		return !slices.Contains(files, name) && !t.isInIssue(name)
	}
	// Other state, such as node_modules, is often in an issue's stack trace.
	if matchesAny(agentFolders, name) && t.isInIssue(name) {
		return false
	}
	return isToolState(name) && !slices.ContainsFunc(files, func(asked string) bool {
		asked, _, _ = strings.Cut(asked, "*")
		return isToolState(asked) && strings.HasPrefix(name, asked)
	})
}

// isInIssue reports whether the issue's text has a path. Most issues list no files.
func (t *Tree) isInIssue(name string) bool {
	brief := t.state.Assignment.Order.Brief
	inCriteria := slices.ContainsFunc(brief.Requirements, func(r job.Requirement) bool { return strings.Contains(r.Text, name) })
	return inCriteria || strings.Contains(brief.Title, name) || strings.Contains(brief.Spec, name)
}
