package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/drover/drover/app/job"
)

// isNewExhibit holds even for one that the coder has added to git by force.
func isNewExhibit(c change) bool {
	return c.kind == added && slices.Contains(strings.Split(c.path, "/"), job.ExhibitFolder)
}

// ExhibitNames lists the first few entries of the coder's folder for evidence, in order.
func (t *Tree) ExhibitNames() ([]string, error) {
	const mostListed = 100
	root, err := os.OpenRoot(t.Dir())
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	// O_DIRECTORY refuses a FIFO, which would hang.
	folder, err := root.OpenFile(job.ExhibitFolder, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	names, err := folder.Readdirnames(mostListed)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return slices.Sorted(slices.Values(names)), err
}

// ReadExhibit reads one of those entries. Its error completes "It is left out, because …".
func (t *Tree) ReadExhibit(name string) ([]byte, error) {
	content := cappedBuffer{room: job.MaxExhibitImage}
	info, err := t.copyFile(&content, job.ExhibitFolder+"/"+name)
	switch {
	case errors.Is(err, errOverCap):
		return nil, err
	case err != nil || !info.Mode().IsRegular():
		return nil, errors.New("it is no plain file in the worktree")
	}
	return content.bytes, nil
}

var errOverCap = fmt.Errorf("it is over %d MB", job.MaxExhibitImage/1_000_000)

type cappedBuffer struct {
	bytes []byte
	room  int
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if len(b.bytes)+len(p) > b.room {
		return 0, errOverCap
	}
	b.bytes = append(b.bytes, p...)
	return len(p), nil
}
