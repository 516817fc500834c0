package coder

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

// decide allows a tool call once, unless it names a path outside the worktree and
// the sandbox's own /tmp, and reads no skill or sibling. It never allows "always", which some agents save in the worktree.
func (c *client) decide(request acp.RequestPermissionRequest) acp.RequestPermissionOutcome {
	call := request.ToolCall
	paths := namedPaths(valueOf(call.Locations), valueOf(call.Content), valueOf(call.RawInput))
	choices := []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindRejectOnce}
	edit := slices.Contains(edits, valueOf(call.Kind))
	for _, path := range append(paths, c.paths[call.ToolCallId]...) {
		mayRead := !edit && leadsTo(c.dir, path, c.isReadable)
		if !mayRead && !inside(c.dir, path) && !leadsTo(c.dir, path, c.isTemporary) {
			c.log.Warn("refused the coder a path outside its worktree", "path", path)
			choices, c.signs.denied = choices[1:], path
			break
		}
	}
	if c.readOnly && edit {
		choices, c.signs.denied = choices[len(choices)-1:], cmp.Or(valueOf(call.Title), "an edit")
	}
	if edit || choices[0] == acp.PermissionOptionKindRejectOnce {
		c.answered[call.ToolCallId] = time.Now()
	}
	for _, kind := range choices {
		for _, option := range request.Options {
			if option.Kind == kind {
				return acp.NewRequestPermissionOutcomeSelected(option.OptionId)
			}
		}
	}
	return acp.NewRequestPermissionOutcomeCancelled()
}

var edits = []acp.ToolKind{acp.ToolKindEdit, acp.ToolKindDelete, acp.ToolKindMove}

// pathArguments are what agents call a path in a tool's input.
var pathArguments = []string{"path", "file_path", "filePath", "filepath", "notebook_path", "cwd", "workdir"}

func namedPaths(locations []acp.ToolCallLocation, content []acp.ToolCallContent, rawInput json.RawMessage) []string {
	var paths []string
	for _, location := range locations {
		paths = append(paths, location.Path)
	}
	for _, item := range content {
		if item.Diff != nil {
			paths = append(paths, item.Diff.Path)
		}
	}
	var input map[string]json.RawMessage
	_ = json.Unmarshal(rawInput, &input) // input that is no object names no path
	for _, argument := range pathArguments {
		var path string
		if json.Unmarshal(input[argument], &path) == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// inside reports whether path stays below dir.
func inside(dir, path string) bool {
	return leadsTo(dir, path, func(target string) bool { return target == dir || strings.HasPrefix(target, dir+"/") })
}

// leadsTo reports whether path, from dir, ends at an allowed place, both as the
// system reads it and for an agent that first cleans it of "..".
func leadsTo(dir, path string, allowed func(target string) bool) bool {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return false
	}
	for _, reading := range []string{path, filepath.Clean(path)} {
		target, ok := resolve(dir, reading)
		if !ok || !allowed(target) {
			return false
		}
	}
	return true
}

// resolve follows symbolic links. Unlike filepath.EvalSymlinks it accepts what
// does not exist yet, such as a new file or the target of a dangling link.
func resolve(at, path string) (string, bool) {
	const maxLinks = 40
	for links := 0; path != ""; {
		if filepath.IsAbs(path) {
			at = "/"
		}
		name, rest, _ := strings.Cut(path, "/")
		path = strings.TrimLeft(rest, "/")
		target, err := os.Readlink(filepath.Join(at, name))
		if err != nil {
			at = filepath.Join(at, name)
			continue
		}
		if links++; links > maxLinks {
			return "", false
		}
		path = target + "/" + path
	}
	return at, true
}
