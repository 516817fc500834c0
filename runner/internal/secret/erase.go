package secret

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// EraseIn takes each line with a secret out of the text files below dir that were
// written since a time. It returns those files' paths from dir.
func (s *Set) EraseIn(dir string, since time.Time) (erased []string, err error) {
	secrets := s.Values()
	if len(secrets) == 0 {
		return nil, nil
	}
	since = since.Add(-2 * time.Second) // Some disks round a file's time down.
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // What the runner cannot read, its children cannot leak.
		}
		info, err := entry.Info()
		if err != nil || info.Size() > maxFile || info.ModTime().Before(since) {
			return nil //nolint:nilerr // The file has gone.
		}
		content, _ := os.ReadFile(path) // As above.
		text := string(content)
		if len(spans(text, secrets)) == 0 || strings.ContainsRune(text, 0) {
			return nil
		}
		erased = append(erased, strings.TrimPrefix(path, dir+"/"))
		return overwrite(path, withoutLinesOf(text, secrets), info.Mode())
	})
	return erased, err
}

func withoutLinesOf(text string, secrets []string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if len(spans(line, secrets)) == 0 {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// overwrite writes in place, so that every link to the file changes, and even if it is read-only.
func overwrite(path, text string, mode fs.FileMode) error {
	return errors.Join(os.Chmod(path, 0o600), os.WriteFile(path, []byte(text), 0o600), os.Chmod(path, mode))
}
