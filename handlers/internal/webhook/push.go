package webhook

import "slices"

// pushEvent is what a push says of the files that it changes.
type pushEvent struct {
	Forced  bool
	Commits []struct{ Added, Removed, Modified []string }
}

// Longer lists of commits or of files may have been cut off.
const (
	wholeCommits = 19
	wholeFiles   = 299
)

// leavesAlone is true only if the push lists all that it changes, and the file is not among that.
func (p pushEvent) leavesAlone(path string) bool {
	if p.Forced || len(p.Commits) == 0 || len(p.Commits) > wholeCommits {
		return false
	}
	for _, commit := range p.Commits {
		files := slices.Concat(commit.Added, commit.Removed, commit.Modified)
		if len(files) == 0 || len(files) > wholeFiles || slices.Contains(files, path) {
			return false
		}
	}
	return true
}
