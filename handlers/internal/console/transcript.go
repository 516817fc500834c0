package console

import (
	"strings"

	"github.com/drover/drover/app/job"
)

// transcript is a part of one attempt's. Its Attempt is nil while there has been none.
type transcript struct {
	Attempt *attempt
	// Skipped counts the entries before it.
	Skipped  int
	Passages []passage
}

// passage is an entry, or the consecutive pieces of one text.
type passage struct {
	job.Entry
	// Number stays the same as the transcript grows.
	Number int
}

func transcriptOf(of attempt, from int, entries []job.Entry) transcript {
	t := transcript{Attempt: &of, Skipped: from}
	for i, entry := range entries {
		switch last := len(t.Passages) - 1; {
		case last >= 0 && entry.Continues(t.Passages[last].Entry):
			t.Passages[last].Text += entry.Text
		case strings.TrimSpace(entry.Text) != "":
			t.Passages = append(t.Passages, passage{Entry: entry, Number: from + i})
		}
	}
	return t
}

// planStep is a line of a plan, which is written as "[status] text".
type planStep struct {
	Mark mark
	Text string
}

var stepMarks = map[string]mark{"[pending]": {"To do", plain}, "[in_progress]": {"Under way", busy}, "[completed]": {"Done", good}}

func (p passage) Steps() (steps []planStep) {
	for line := range strings.SplitSeq(p.Text, "\n") {
		status, text, _ := strings.Cut(line, " ")
		if known, isStep := stepMarks[status]; isStep {
			steps = append(steps, planStep{known, text})
		} else {
			steps = append(steps, planStep{stepMarks["[pending]"], line})
		}
	}
	return steps
}

// diff is a change to one file.
type diff struct {
	Path           string
	Added, Removed int
	Blocks         []diffBlock
}

// diffBlock is a run of lines that the style sheet shows alike.
type diffBlock struct{ Class, Text string }

var diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

// Diff reads a path, and then the hunks of a unified diff.
func (p passage) Diff() diff {
	path, hunks, _ := strings.Cut(p.Text, "\n")
	d := diff{Path: path, Added: strings.Count(p.Text, "\n+"), Removed: strings.Count(p.Text, "\n-")}
	for text := range strings.Lines(hunks) {
		if last, class := len(d.Blocks)-1, diffClasses[text[0]]; last >= 0 && d.Blocks[last].Class == class {
			d.Blocks[last].Text += text
		} else {
			d.Blocks = append(d.Blocks, diffBlock{class, text})
		}
	}
	return d
}
