// Package folder measures, copies and removes folders that children have written.
package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// blockSize is the unit in which stat counts.
const blockSize = 512

// Size is the room that dir takes on its disk. It passes over what cannot be
// read, because files come and go while it counts.
func Size(dir string) uint64 {
	var size uint64
	linked := map[uint64]bool{}
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return nil
		}
		stat, ok := info.Sys().(*syscall.Stat_t)
		if !ok || linked[stat.Ino] {
			return nil
		}
		if stat.Nlink > 1 && !entry.IsDir() {
			linked[stat.Ino] = true
		}
		size += uint64(stat.Blocks) * blockSize
		return nil
	})
	return size
}

// Remove is os.RemoveAll that also removes read-only folders, such as those of Go's module cache.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what is still in the way.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
