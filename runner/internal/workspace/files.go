package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/drover/drover/app/job"
)

// Blobs returns the id of each file of a commit, by path. Submodules are no files.
func (t *Tree) Blobs(ctx context.Context, commit job.SHA) (map[string]job.SHA, error) {
	listing, err := t.mirror().git.run(ctx, "ls-tree", "-r", "-z", string(commit))
	if err != nil {
		return nil, err
	}
	blobs := map[string]job.SHA{}
	for _, record := range records(listing) {
		about, path, _ := strings.Cut(record, "\t") // "MODE TYPE ID", then the path
		if _, id, isBlob := strings.Cut(about, " blob "); isBlob {
			blobs[path] = job.SHA(id)
		}
	}
	return blobs, nil
}

// ReadFiles returns the content of files that a commit has. It follows links
// within the commit. One that leads to no file is empty.
func (t *Tree) ReadFiles(ctx context.Context, commit job.SHA, paths []string) (map[string][]byte, error) {
	var names strings.Builder
	for _, path := range paths {
		names.WriteString(string(commit) + ":" + path + "\x00")
	}
	out, err := t.mirror().git.reading(names.String()).run(ctx, "cat-file", "-z", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte, len(paths))
	for _, path := range paths {
		files[path] = []byte{}
		if rest, isMissing := strings.CutPrefix(out, string(commit)+":"+path+" missing\n"); isMissing {
			out = rest
			continue
		}
		header, rest, _ := strings.Cut(out, "\n")
		kind, length, _ := strings.Cut(header, " ")
		size, err := strconv.Atoi(length)
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cat-file answered %q for %q", header, path)
		}
		if kind == "blob" {
			files[path] = []byte(rest[:size])
		}
		out = rest[size+1:]
	}
	return files, nil
}
