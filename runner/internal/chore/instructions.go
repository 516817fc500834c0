package chore

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const (
	instructionsPath = "AGENTS.md"
	claudePath       = "CLAUDE.md"
	// maxLinks ends a loop of symbolic links.
	maxLinks = 8
)

// Instructions are what a base tells its agents.
type Instructions struct {
	// Path is the file that takes lessons: AGENTS.md, or the one that it links to.
	Path string
	// Problem is a sentence on why that cannot take any.
	Problem string
	// known is the text of every file of instructions.
	known string
	// opening starts a new file.
	opening string
	// claudeIsApart is true when Claude Code has a file of its own, which does not lead to Path.
	claudeIsApart bool
}

// ReadInstructions finds where lessons go, and what is said already.
func ReadInstructions(base fs.FS, ignores Ignores) Instructions {
	name := instructionsName(base)
	file, err := markdownBehind(base, name)
	if err != nil {
		return Instructions{Problem: fmt.Sprintf("Drover cannot add to %s: %v. Mend that, and propose lessons again.", spans(name), err)}
	}
	if ignores(file) {
		return Instructions{Problem: fmt.Sprintf("Git ignores %s. Stop ignoring it, and propose lessons again.", spans(file))}
	}
	found := Instructions{Path: file}
	var others []string
	for _, other := range instructionFiles {
		text, err := fs.ReadFile(base, other)
		if err == nil { // Most are absent.
			found.known += string(text) + "\n"
			others = append(others, other)
		}
	}
	own, err := fs.ReadFile(base, file)
	found.known += string(own)
	// Some agents stop reading the other files once there is an AGENTS.md.
	if errors.Is(err, fs.ErrNotExist) && others != nil {
		found.opening = fmt.Sprintf("Read %s too.\n", spans(others...))
	}
	claude, err := fs.ReadFile(base, claudePath)
	found.claudeIsApart = err == nil && !bytes.Equal(claude, own) && !bytes.Contains(claude, []byte(name))
	return found
}

// instructionsName keeps the repository's own spelling, since two that differ only in case cannot be checked out on macOS.
func instructionsName(base fs.FS) string {
	names, _ := fs.Glob(base, "*") // It fails only on a bad pattern.
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, instructionsPath) })
	if at < 0 {
		return instructionsPath
	}
	return names[at]
}

// markdownBehind follows links, but only to Markdown in the repository: in a script
// or a workflow, a coder's line would not stay text.
func markdownBehind(base fs.FS, name string) (string, error) {
	for links := range maxLinks {
		info, err := fs.Lstat(base, name)
		switch {
		case errors.Is(err, fs.ErrNotExist) && links == 0:
			return name, nil
		case err != nil:
			return "", errors.New("it links to no file of the repository")
		case info.Mode()&fs.ModeSymlink == 0:
			return name, requireMarkdown(base, name)
		}
		target, err := fs.ReadLink(base, name)
		if err != nil || path.IsAbs(target) {
			return "", errors.New("it links to no file of the repository")
		}
		name = path.Join(path.Dir(name), target)
	}
	return "", errors.New("its links go round in a circle")
}

func requireMarkdown(base fs.FS, name string) error {
	text, err := fs.ReadFile(base, name)
	if err != nil || !strings.EqualFold(path.Ext(name), ".md") || bytes.ContainsRune(text, 0) {
		return fmt.Errorf("%s is not a Markdown file in UTF-8", spans(name))
	}
	return nil
}
