// Package chore works out the commits that a runner writes itself:
// those that onboard a repository, and those that add lessons to its AGENTS.md.
package chore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
)

// Proposal is what a chore has found, and what it would add.
type Proposal struct {
	Checkup []job.Observation
	// Lessons are those among the additions.
	Lessons   []job.Lesson
	additions []addition
}

// addition is a new file, or lines for a file that may exist. Neither changes
// a byte that people wrote, and making one twice does no more than once.
type addition struct {
	path string
	// text is the whole of a new file, or what comes before its lines.
	text string
	// lines go below heading, which is added at the end if the file lacks it.
	heading string
	lines   []string
	// withdrawn are lines of an earlier proposal on the same branch, which go.
	withdrawn []string
}

// Ignores reports whether git would leave a new file out of a commit.
type Ignores func(path string) bool

// Empty reports whether there is nothing to commit.
func (p *Proposal) Empty() bool { return len(p.additions) == 0 }

func (p *Proposal) observe(topic string, state job.Remedy, format string, args ...any) {
	p.Checkup = append(p.Checkup, job.Observation{Topic: topic, State: state, Text: fmt.Sprintf(format, args...)})
}

// add reports whether the addition can be committed, and tells a person if not.
func (p *Proposal) add(topic string, more addition, ignores Ignores) bool {
	if ignores(more.path) {
		p.observe(topic, job.Undecided, "Drover would add `%s`, but git ignores that path. Add it yourself, or stop ignoring it.", more.path)
		return false
	}
	p.additions = append(p.additions, more)
	return true
}

// Write makes the additions. It goes through a root, because a repository may
// hold links that lead out of it.
func (p *Proposal) Write(root *os.Root) error {
	for _, more := range p.additions {
		was, err := root.ReadFile(more.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		text := more.text
		if err == nil {
			text = withoutLines(string(was), more.withdrawn)
		}
		if more.lines != nil {
			text = withLines(text, more.heading, more.lines)
		} else if err == nil {
			continue
		}
		if err := errors.Join(root.MkdirAll(path.Dir(more.path), 0o755), root.WriteFile(more.path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func withoutLines(text string, lines []string) string {
	rows := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(rows, func(row string) bool { return slices.Contains(lines, strings.TrimSpace(row)) }), "")
}

// withLines puts the lines that text lacks right below the heading, and ends them as text ends its own.
func withLines(text, heading string, lines []string) string {
	end := "\n"
	if strings.Contains(text, "\r\n") {
		end = "\r\n"
	}
	rows := slices.Collect(strings.Lines(text))
	find := func(line string) int {
		return slices.IndexFunc(rows, func(row string) bool { return strings.TrimSpace(row) == strings.TrimSpace(line) })
	}
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return find(line) >= 0 })
	if len(lines) == 0 {
		return text
	}
	if last := len(rows) - 1; last >= 0 && !strings.HasSuffix(rows[last], "\n") {
		rows[last] += end
	}
	at := find(heading) + 1
	if at == 0 {
		if len(rows) > 0 && strings.TrimSpace(rows[len(rows)-1]) != "" {
			rows = append(rows, end)
		}
		rows = append(rows, strings.ReplaceAll(heading+"\n", "\n", end))
		at = len(rows)
	}
	for at < len(rows) && strings.TrimSpace(rows[at]) == "" {
		at++
	}
	return strings.Join(slices.Insert(rows, at, strings.Join(lines, end)+end), "")
}

// present lists those of the paths that exist. A link that leads nowhere does.
func present(files fs.FS, paths ...string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := fs.Lstat(files, path)
		return errors.Is(err, fs.ErrNotExist)
	})
}

// spans names the first few of some things, each as code.
func spans(names ...string) string {
	const few = 8
	var quoted []string
	for _, name := range names[:min(len(names), few)] {
		quoted = append(quoted, "`"+strings.ReplaceAll(name, "`", "'")+"`")
	}
	if len(names) > few {
		quoted = append(quoted, fmt.Sprint(len(names)-few, " more"))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " and " + quoted[last]
	}
	return strings.Join(quoted, "")
}
