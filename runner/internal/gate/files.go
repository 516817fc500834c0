package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Files are all the files of a commit, by path. Only those that say what the
// commands are have their content.
type Files map[string][]byte

const (
	// maxIncludeDepth bounds makefiles that include makefiles.
	maxIncludeDepth = 5
	// maxSampledTests is how many Python tests are read to learn their framework.
	maxSampledTests = 20
)

// Load makes Files of a commit's paths. It calls read for the content of those that matter.
func Load(paths []string, read func(paths []string) (map[string][]byte, error)) (Files, error) {
	files := make(Files, len(paths))
	sources := sourceNames()
	var wanted []string
	sampled := 0
	for _, file := range paths {
		files[file] = nil
		if depth(path.Dir(file)) <= maxProjectDepth+1 && matchesAny(sources, path.Base(file)) {
			wanted = append(wanted, file)
		} else if sampled < maxSampledTests && path.Ext(file) == ".py" && pythonTest.MatchString(file) {
			wanted = append(wanted, file)
			sampled++
		}
	}
	for round := 0; len(wanted) > 0 && round <= maxIncludeDepth; round++ {
		contents, err := read(wanted)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, contents)
		wanted = files.unreadIncludes()
	}
	return files, nil
}

// sourceNames are patterns for the names of all the files that detection reads.
func sourceNames() []string {
	var names []string
	for _, e := range ecosystems {
		names = slices.Concat(names, e.reads, e.definedIn)
	}
	for _, r := range taskRunners {
		names = append(names, r.files...)
	}
	for i, name := range names {
		names[i] = path.Base(name)
	}
	return names
}

func (f Files) unreadIncludes() []string {
	var unread []string
	for _, dir := range f.folders() {
		for _, r := range taskRunners {
			for _, name := range r.sources(dir) {
				if dir.has(name) && dir.read(name) == nil {
					unread = append(unread, dir.join(name))
				}
			}
		}
	}
	return unread
}

func (f Files) has(file string) bool {
	_, ok := f[file]
	return ok
}

// folder is a place where a project may be.
type folder struct {
	files Files
	// path is "." for the root.
	path string
	// below has the sorted paths of all files in and under the folder, from the root.
	below []string
}

// folders lists the folders that are not too deep for a project, each before those in it.
func (f Files) folders() []folder {
	paths := slices.Sorted(maps.Keys(f))
	folders := []folder{{files: f, path: ".", below: paths}}
	for i := 0; i < len(folders); i++ {
		if depth(folders[i].path) < maxProjectDepth {
			folders = append(folders, folders[i].subfolders()...)
		}
	}
	return folders
}

func (d folder) subfolders() []folder {
	var subfolders []folder
	for rest := d.below; len(rest) > 0; {
		name, _, isFolder := strings.Cut(d.relative(rest[0]), "/")
		end := 1
		if isFolder {
			// In sorted paths, "a0" follows all that starts with "a/".
			end, _ = slices.BinarySearch(rest, d.join(name)+"0")
			subfolders = append(subfolders, folder{files: d.files, path: d.join(name), below: rest[:end]})
		}
		rest = rest[end:]
	}
	return subfolders
}

func (d folder) isRoot() bool { return d.path == "." }

func (d folder) join(name string) string { return path.Join(d.path, name) }

// relative turns a path from the root into one from the folder.
func (d folder) relative(file string) string { return strings.TrimPrefix(file, d.path+"/") }

// contains reports whether other is the folder itself, or lies in it.
func (d folder) contains(other folder) bool {
	return d.isRoot() || strings.HasPrefix(other.path+"/", d.path+"/")
}

func (d folder) has(names ...string) bool { return d.first(names...) != "" }

func (d folder) hasFolder(name string) bool {
	prefix := d.join(name) + "/"
	next, _ := slices.BinarySearch(d.below, prefix)
	return next < len(d.below) && strings.HasPrefix(d.below[next], prefix)
}

// first returns the first of the named files that exists, or "".
func (d folder) first(names ...string) string {
	for _, name := range names {
		if d.files.has(d.join(name)) {
			return name
		}
	}
	return ""
}

func (d folder) read(name string) []byte { return d.files[d.join(name)] }

// text joins the named files, without byte order marks and carriage returns.
func (d folder) text(names ...string) string {
	var texts []string
	for _, name := range names {
		texts = append(texts, string(d.read(name)))
	}
	return strings.NewReplacer("\ufeff", "", "\r", "").Replace(strings.Join(texts, "\n"))
}

// find returns the paths, from the folder, that match.
func (d folder) find(pattern *regexp.Regexp) []string {
	var found []string
	for _, file := range d.below {
		if name := d.relative(file); pattern.MatchString(name) {
			found = append(found, name)
		}
	}
	return found
}

// list is find for the files in the folder itself. It is much quicker in a large repository.
func (d folder) list(pattern *regexp.Regexp) []string {
	var found []string
	for _, file := range d.below {
		if name := d.relative(file); !strings.Contains(name, "/") && pattern.MatchString(name) {
			found = append(found, name)
		}
	}
	return found
}

func (d folder) holds(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(d.below, func(file string) bool { return pattern.MatchString(d.relative(file)) })
}

func depth(dir string) int {
	if dir == "." {
		return 0
	}
	return strings.Count(dir, "/") + 1
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		star := strings.LastIndexByte(pattern, '*')
		if star < 0 {
			return pattern == name
		}
		if !strings.HasSuffix(name, pattern[star+1:]) { // This is asked of every file, and path.Match is slow.
			return false
		}
		matched, _ := path.Match(pattern, name) // the patterns are this package's own
		return matched
	})
}
