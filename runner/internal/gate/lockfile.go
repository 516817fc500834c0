package gate

import (
	"encoding/json"
	"regexp"
	"slices"
)

// unpinned matches a lockfile's packages that are packed from the repository's files, or built from git.
var unpinned = regexp.MustCompile(`\bfile:\S|"resolved": "git|"version": "git|\btype: git\b|codeload\.github\.com`)

// hasUnpinnedPackage reports whether a lockfile of npm or pnpm leaves the content of a package open.
func (d folder) hasUnpinnedPackage() bool {
	return slices.ContainsFunc(slices.Concat(lockfiles["npm"], lockfiles["pnpm"]), func(name string) bool {
		return unpinned.MatchString(lockedPackages(d.text(name)))
	})
}

// lockedPackages gives the part of a lockfile that is installed from. Version 2 of npm's
// repeats it for npm 6, and there a workspace's members look like packages from files.
func lockedPackages(lockfile string) string {
	var npm struct {
		Packages json.RawMessage `json:"packages"`
	}
	if err := json.Unmarshal([]byte(lockfile), &npm); err != nil || npm.Packages == nil {
		return lockfile
	}
	return string(npm.Packages)
}
