package bare

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Signature is who made a commit, and when.
type Signature struct {
	Name  string    `json:"name"`
	Email string    `json:"email"`
	Date  time.Time `json:"date"`
}

// Commit is a commit object.
type Commit struct {
	SHA, Tree         string
	Parents           []string
	Author, Committer Signature
	Message           string
}

// Subject is the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commit reads a commit that exists.
func (r *Repo) Commit(sha string) Commit {
	if found := r.log("-1", sha); len(found) == 1 {
		return found[0]
	}
	return Commit{SHA: sha}
}

// Log lists, oldest first, the commits that head has and none of others does.
func (r *Repo) Log(head string, others ...string) []Commit {
	return r.log(append([]string{"--reverse", "--topo-order", head, "--not"}, others...)...)
}

func (r *Repo) log(args ...string) []Commit {
	const format, fields = "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%at%x00%cn%x00%ce%x00%ct%x00%B", 10
	signature := func(f []string) Signature {
		seconds, _ := strconv.ParseInt(f[2], 10, 64)
		return Signature{f[0], f[1], time.Unix(seconds, 0).UTC()}
	}
	var commits []Commit
	for f := range slices.Chunk(records(r.ask(append([]string{"log", "-z", format}, args...)...)), fields) {
		commits = append(commits, Commit{f[0], f[1], strings.Fields(f[2]), signature(f[3:]), signature(f[6:]), strings.TrimRight(f[9], "\n")})
	}
	return commits
}

// records splits output in which each record ends with NUL.
func records(out string) []string {
	all := strings.Split(out, "\x00")
	return all[:len(all)-1]
}

// MergeBase returns the best common ancestor, or "".
func (r *Repo) MergeBase(a, b string) string { return strings.TrimSpace(r.ask("merge-base", a, b)) }

// Contains reports whether ancestor is head or in its history.
func (r *Repo) Contains(head, ancestor string) bool { return r.MergeBase(head, ancestor) == ancestor }

// Entry is a file, folder or submodule. Its path is from the root of the tree asked for.
type Entry struct {
	Mode string `json:"mode"`
	Type string `json:"type"`
	SHA  string `json:"sha"`
	Path string `json:"path"`
	Size int    `json:"size,omitempty"`
}

// Entries lists a tree, or a commit's.
func (r *Repo) Entries(tree string, recursive bool) []Entry {
	args := []string{"ls-tree", "-z", "-l", tree}
	if recursive {
		args = append([]string{"ls-tree", "-r", "-t"}, args[1:]...)
	}
	entries := []Entry{}
	for _, record := range records(r.ask(args...)) {
		info, path, _ := strings.Cut(record, "\t")
		f := strings.Fields(info)
		size, _ := strconv.Atoi(f[3]) // a tree has none
		entries = append(entries, Entry{f[0], f[1], f[2], path, size})
	}
	return entries
}

// Entry finds a path in a commit. The empty path is its root.
func (r *Repo) Entry(commit, path string) (Entry, bool) {
	if path == "" {
		return Entry{Mode: "040000", Type: "tree", SHA: r.Commit(commit).Tree}, true
	}
	entries := r.Entries(commit, true)
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Path == path }); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}

// Blob reads a blob that exists.
func (r *Repo) Blob(sha string) string { return r.ask("cat-file", "blob", sha) }

// EmptyTree is what a first commit is compared with.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Change is one file's difference between two commits.
type Change struct {
	Path, OldPath        string // OldPath only for a rename
	Status               string // added, removed, modified, renamed or changed
	SHA                  string
	Additions, Deletions int
	Patch                string
}

var statuses = map[byte]string{'A': "added", 'D': "removed", 'M': "modified", 'R': "renamed", 'T': "changed"}

// Diff compares two commits or trees.
func (r *Repo) Diff(from, to string) []Change {
	listing, patch, _ := strings.Cut(r.ask("diff-tree", "-r", "-z", "-M", "--raw", "-p", from, to), "\x00\x00")
	patches := strings.Split(patch, "\ndiff --git ")
	var changes []Change
	for rest := strings.Split(listing, "\x00"); len(rest) >= 2 && len(patches) > 0; rest, patches = rest[2:], patches[1:] {
		f := strings.Fields(rest[0])
		c := Change{Path: rest[1], Status: statuses[f[4][0]], SHA: f[3]}
		switch c.Status {
		case "renamed":
			c.OldPath, c.Path, rest = c.Path, rest[2], rest[1:]
		case "removed":
			c.SHA = f[2]
		case "changed": // printed as a removal and an addition
			patches = patches[1:]
		}
		if _, hunks, isText := strings.Cut(patches[0], "\n@@"); isText {
			c.Patch = "@@" + strings.TrimSuffix(hunks, "\n")
			c.Additions, c.Deletions = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
		}
		changes = append(changes, c)
	}
	return changes
}
