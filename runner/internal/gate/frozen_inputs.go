package gate

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// installFile matches manifests, lockfiles, settings, and the files that pin a tool or have npm build a package.
	installFile = regexp.MustCompile(`(^|/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|` +
		`\.npmrc|\.gitattributes|binding\.gyp|\.nvmrc|\.node-version|\.tool-versions|\.?mise(\.\w+|/config)?\.toml)$`)
	// unread matches pnpm's hooks, and its manifests that are not JSON. Drover cannot tell which files they name.
	unread = regexp.MustCompile(`(^|/)(\.?pnpmfile\.\w+|package\.(yaml|json5))$`)
)

// Inputs digests all that Install reads of a commit, which has these sorted paths.
func (f *Frozen) Inputs(paths []string, read func(paths []string) (map[string][]byte, error)) (string, error) {
	files, err := read(slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !installFile.MatchString(file) }))
	if err != nil {
		return "", err
	}
	if err := f.checkInputsAreKnown(paths, files); err != nil {
		return "", err
	}
	patches, programs := namedFiles(files)
	named, err := read(slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return !patches[file] && !programs[file] }))
	if err != nil {
		return "", err
	}
	for file, content := range named {
		if !patches[file] { // A program is linked by its first line alone.
			content, _, _ = bytes.Cut(content, []byte("\n"))
		}
		if _, known := files[file]; !known {
			files[file] = content
		}
	}
	hash := sha256.New()
	hash.Write([]byte(f.whole))
	for _, file := range slices.Sorted(maps.Keys(files)) {
		hash.Write(fmt.Appendf(nil, "\n%q %x", file, sha256.Sum256(files[file])))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// namedFiles returns the paths that manifests name as patches, and as programs.
func namedFiles(files map[string][]byte) (patches, programs map[string]bool) {
	patches = map[string]bool{}
	programs = map[string]bool{}
	for file, content := range files {
		var manifest struct {
			Bin  json.RawMessage
			Pnpm struct {
				Patches map[string]string `json:"patchedDependencies" yaml:"patchedDependencies"`
			}
		}
		// What cannot be read names nothing, and fails the install.
		switch path.Base(file) {
		case "package.json":
			_ = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &manifest)
		case "pnpm-workspace.yaml":
			_ = yaml.Unmarshal(content, &manifest.Pnpm)
		}
		for _, patch := range manifest.Pnpm.Patches {
			patches[path.Join(path.Dir(file), patch)] = true
		}
		var only string
		var byName map[string]string
		_ = json.Unmarshal(manifest.Bin, &only)
		_ = json.Unmarshal(manifest.Bin, &byName)
		for _, program := range append(slices.Collect(maps.Values(byName)), only) {
			programs[path.Join(path.Dir(file), program)] = true
		}
	}
	return patches, programs
}

// checkInputsAreKnown fails for an install that reads more than Inputs can tell.
func (f *Frozen) checkInputsAreKnown(paths []string, files Files) error {
	if i := slices.IndexFunc(paths, unread.MatchString); i >= 0 {
		return fmt.Errorf("%s may name any file", paths[i])
	}
	for _, s := range f.steps {
		project := folder{files: files, path: s.dir, below: paths}
		switch {
		case s.manager == nil:
		case project.hasUnpinnedPackage():
			return errors.New("the lockfile has a package that is made from files or from git")
		case strings.Contains(project.text(lockfiles["pnpm"]...), "\npnpmfileChecksum:"): // A setting can give it any name.
			return errors.New("the lockfile was made with a pnpmfile, which may read any file")
		case project.hasFolder("node_modules"):
			return errors.New("node_modules is committed")
		case s.members != nil && slices.Contains(paths, ".gitmodules"):
			return errors.New("a member of the workspace may be in a submodule")
		}
	}
	return nil
}
