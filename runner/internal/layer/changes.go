package layer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/drover/drover/runner/internal/folder"
)

// applyChanges moves what an overlay has written to upper into target, which has
// the files that lay beneath. It follows no link.
func applyChanges(upper, target string) error {
	info, err := os.Lstat(upper)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return applyFolder(upper, target, info.Mode().Perm())
	}
	if err := folder.Remove(target); err != nil {
		return err
	}
	if info.Mode()&fs.ModeCharDevice != 0 { // That is how an overlay marks a deletion.
		return nil
	}
	return os.Rename(upper, target)
}

func applyFolder(upper, target string, mode fs.FileMode) error {
	if err := os.Chmod(upper, 0o700); err != nil {
		return err
	}
	if old, err := os.Lstat(target); err != nil || !old.IsDir() || replacesFolder(upper) {
		if err := errors.Join(folder.Remove(target), os.Mkdir(target, 0o700)); err != nil {
			return err
		}
	}
	if err := os.Chmod(target, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(upper)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := applyChanges(filepath.Join(upper, entry.Name()), filepath.Join(target, entry.Name())); err != nil {
			return err
		}
	}
	return os.Chmod(target, mode)
}

// replacesFolder reports whether a folder was deleted and made again, and so hides the one beneath.
func replacesFolder(upper string) bool {
	value := make([]byte, 1)
	_, err := unix.Getxattr(upper, "user.overlay.opaque", value)
	return err == nil && value[0] == 'y'
}
