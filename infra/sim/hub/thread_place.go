package hub

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/infra/sim/hub/internal/bare"
)

// LineComment starts a review thread. Its lines must show in one hunk of the diff.
// Without a Line, the comment is on the whole file.
type LineComment struct {
	Path string `json:"path"`
	// StartLine is set for a range, which ends at Line.
	StartLine int `json:"start_line,omitempty"`
	Line      int `json:"line,omitempty"`
	// Side is Right unless it is set.
	Side Side   `json:"side,omitempty"`
	Body string `json:"body"`
}

// Side is the version of a file in which lines are counted.
type Side string

// The sides of a diff.
const (
	Left  Side = "LEFT"
	Right Side = "RIGHT"
)

// place is where a thread was started.
type place struct {
	path        string
	start, line int
	side        Side
}

func (m LineComment) place() place {
	return place{path: m.Path, start: m.StartLine, line: m.Line, side: cmp.Or(m.Side, Right)}
}

func (m LineComment) check(i *issue, commit string) error {
	at := m.place()
	patch, changed := i.patchOf(m.Path, commit)
	hunk := hunkUpTo(patch, at.side, at.line)
	switch {
	case !changed:
		return unprocessable("Path could not be resolved")
	case at.line != 0 && hunk == "":
		return unprocessable("Line could not be resolved")
	case at.start != 0 && at.start >= at.line:
		return unprocessable("Start line must precede the end line.")
	case at.start != 0 && hunkUpTo(hunk, at.side, at.start) == "":
		return unprocessable("Start line must be part of the same hunk as the line.")
	}
	return checkComment(m.Body)
}

// patchOf returns a file's part of the pull request's diff at a commit.
func (i *issue) patchOf(path, commit string) (patch string, changed bool) {
	changes := i.repo.git.Diff(i.repo.git.MergeBase(i.pull.baseSHA, commit), commit)
	if at := slices.IndexFunc(changes, func(c bare.Change) bool { return c.Path == path }); at >= 0 {
		return changes[at].Patch, true
	}
	return "", false
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)\S* @@`)

// hunkUpTo is the hunk that shows a line, from its header to that line. It is empty if none does.
func hunkUpTo(patch string, side Side, line int) string {
	rows := strings.Split(patch, "\n")
	group := 2
	sign := "+"
	if side == Left {
		group = 1
		sign = "-"
	}
	var header, next int
	for i, row := range rows {
		if match := hunkHeader.FindStringSubmatch(row); match != nil {
			header = i
			next, _ = strconv.Atoi(match[group])
		} else if strings.HasPrefix(row, sign) || strings.HasPrefix(row, " ") {
			if next == line {
				return strings.Join(rows[header:i+1], "\n")
			}
			next++
		}
	}
	return ""
}

// hunk stays as it was when the thread began. A thread on a whole file has none.
func (t *thread) hunk() string {
	patch, _ := t.issue.patchOf(t.path, t.commit)
	return hunkUpTo(patch, t.side, t.line)
}

func (r *repo) lines(commit, path string) []string {
	if e, found := r.git.Entry(commit, path); found {
		return strings.Split(r.git.Blob(e.SHA), "\n")
	}
	return nil
}

// position follows the thread's line to the head. It is outdated once that text is gone.
func (t *thread) position() (line int, outdated bool) {
	then := t.issue.repo.lines(t.commit, t.path)
	now := t.issue.repo.lines(t.issue.pull.headSHA, t.path)
	switch {
	case t.side == Left:
		patch, _ := t.issue.patchOf(t.path, t.issue.pull.headSHA)
		if hunkUpTo(patch, Left, t.line) == "" {
			return 0, true
		}
		return t.line, false
	case t.line == 0 || t.line > len(then):
		return 0, !slices.Equal(then, now)
	case t.line <= len(now) && now[t.line-1] == then[t.line-1]:
		return t.line, false
	}
	line = slices.Index(now, then[t.line-1]) + 1
	return line, line == 0
}

// startAt is the start of the range whose end has moved to this line. It is zero if that is.
func (t *thread) startAt(line int) int {
	if line == 0 {
		return 0
	}
	return max(line-t.line+cmp.Or(t.start, t.line), 1)
}
