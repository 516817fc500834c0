package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/process"
)

const (
	pointerHeader = "version https://git-lfs.github.com/spec/v1\n"
	maxPointer    = 1024
)

// checkOutLargeFiles replaces the pointers of Git LFS with their content.
func (t *Tree) checkOutLargeFiles(ctx context.Context, remote Remote) (notes []string, err error) {
	pointers, err := newGit(t.Dir()).run(ctx, "ls-files", "-z", ":(attr:filter=lfs)")
	if err != nil || pointers == "" {
		return nil, err
	}
	if _, err := exec.LookPath("git-lfs"); err != nil {
		return []string{"The runner has no git-lfs, so the work saw pointers in place of the files in Git LFS."}, nil
	}
	// The address is set here, so that no .lfsconfig can send the runner elsewhere.
	endpoint := strings.TrimSuffix(t.state.Assignment.Repo.CloneURL, ".git") + ".git/info/lfs"
	reader, err := t.reader(ctx, newGit(t.Dir()).configured(
		setting{"lfs.url", endpoint},
		setting{"lfs.storage", filepath.Join(t.mirror().dir, "lfs")}, setting{"lfs.transfer.maxretries", "2"},
		setting{"core.hooksPath", t.path("unused-hooks")}, // it insists on writing its own
	), remote)
	if err != nil {
		return nil, err
	}
	if err := reader.do(ctx, "lfs", "install", "--local", "--skip-repo", "--skip-smudge"); err != nil {
		return nil, err
	}
	if err := reader.do(ctx, "lfs", "pull"); err != nil {
		t.log.Warn("could not fetch the files in Git LFS", "error", err)
		notes = []string{"Some files in Git LFS could not be read, so the work saw pointers in their place."}
	}
	return notes, context.Cause(ctx)
}

// stageLargeFiles stages those of the paths that belong in Git LFS, and returns
// the rest. The relay carries no LFS objects, so only a pointer that GitHub has
// already can be staged; leftOut tells of any other.
func (t *Tree) stageLargeFiles(ctx context.Context, collector git, paths []string) (rest []string, leftOut string, err error) {
	if len(paths) == 0 {
		return nil, "", nil
	}
	filters, err := collector.reading(strings.Join(paths, "\x00")).run(ctx, "check-attr", "-z", "--stdin", "filter")
	if err != nil || !strings.Contains(filters, "\x00filter\x00lfs\x00") {
		return paths, "", err
	}
	published, err := t.publishedBlobs(ctx)
	if err != nil {
		return nil, "", err
	}
	var entries []string
	for answer := range slices.Chunk(strings.Split(strings.TrimSuffix(filters, "\x00"), "\x00"), 3) { // path, "filter", its value
		path := answer[0]
		info, err := os.Lstat(filepath.Join(t.Dir(), path))
		if answer[2] != "lfs" || err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			rest = append(rest, path)
			continue
		}
		pointer, err := t.pointerTo(path)
		if err != nil {
			return nil, "", err
		}
		blob, err := t.mirror().git.reading(pointer).sha(ctx, "hash-object", "--stdin")
		if err != nil {
			return nil, "", err
		}
		if strings.Contains(published, " blob "+string(blob)+"\t") {
			entries = append(entries, fmt.Sprintf("100%o %s\t%s", info.Mode().Perm(), blob, path))
		} else {
			leftOut = fmt.Sprintf("the work changes %q, which belongs in Git LFS, and Drover cannot upload LFS objects", path)
		}
	}
	return rest, leftOut, updateIndex(ctx, collector, entries, "--index-info")
}

// publishedBlobs lists the files of the job's parents.
func (t *Tree) publishedBlobs(ctx context.Context) (string, error) {
	var listing strings.Builder
	for _, parent := range t.state.Parents {
		if err := t.mirror().git.stream(ctx, &listing, "ls-tree", "-r", "-z", string(parent)); err != nil {
			return "", err
		}
	}
	return listing.String(), nil
}

// pointerTo returns what Git LFS would commit for a file.
func (t *Tree) pointerTo(path string) (string, error) {
	hash, text := sha256.New(), process.NewTail(maxPointer)
	info, err := t.copyFile(io.MultiWriter(hash, text), path)
	if err != nil {
		return "", err
	}
	if info.Size() <= maxPointer && strings.HasPrefix(text.String(), pointerHeader) {
		return text.String() + "\n", nil
	}
	return fmt.Sprintf("%soid sha256:%x\nsize %d\n", pointerHeader, hash.Sum(nil), info.Size()), nil
}
