package console

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/query"
)

// These keep a page of diffs within what Lambda can carry, even if every byte must be escaped.
const (
	maxDiffLine = 500
	// maxDiffPage is how much of a diff one page shows.
	//
	//drover:limit console bytes
	maxDiffPage = 600_000
	// lineOverhead stands for a line's markup.
	lineOverhead = 12
)

type diffPage struct {
	query.Card
	Diffs []fileDiff
	// Problem says why GitHub has given no diff.
	Problem string
	Next    string
}

// fileDiff is the change to one file, with the proof's remarks on it.
type fileDiff struct {
	forge.Patch
	// Remarks are those that belong to no line of Lines.
	Remarks []job.Finding
	Lines   []diffLine
	// Cut is true when there are more lines.
	Cut bool
}

type diffLine struct {
	Class, Text string
	// Number is counted in the new file. It is zero for a line that is not there.
	Number  int
	Remarks []job.Finding
}

// diff costs a call to GitHub, so its page does not keep itself up to date.
func (c *Console) diff(v visit) (page diffPage, err error) {
	page.Card, err = c.Cases.Card(v.Context(), v.Reader(), v.card())
	if err != nil || page.PR == nil {
		return page, err
	}
	if page.Remote != nil {
		return page, query.NotFound.Errorf("the diff of a remote's card is read on its pull request")
	}
	number, _ := strconv.Atoi(v.FormValue("page"))
	number = max(number, 1)
	patches, err := c.Health.Patches(v.Context(), v.Reader(), page.Repo, *page.PR, number)
	if err != nil {
		c.Log.Warn("cannot read a diff", "card", page.Row.Card, "error", err)
		page.Problem = "GitHub has not given the diff. Reload the page, or read it there."
	}
	var remarks []job.Finding
	if proof := page.Proof; proof != nil && !proof.Outdated {
		remarks = landing.ProofFindings(proof.Proof)
	}
	for _, patch := range patches.Files {
		page.Diffs = append(page.Diffs, layOut(patch, remarks, maxDiffPage/len(patches.Files)))
	}
	if patches.More {
		page.Next = address(v.URL.EscapedPath(), url.Values{"page": {fmt.Sprint(number + 1)}})
	}
	return page, nil
}

var hunkStart = regexp.MustCompile(`^@@ \S+ \+(\d+)`)

// layOut numbers a patch's lines, as many as fit into room bytes, and puts each remark beside its own.
func layOut(patch forge.Patch, remarks []job.Finding, room int) fileDiff {
	file := fileDiff{Patch: patch}
	byLine := map[int][]job.Finding{}
	for _, remark := range remarks {
		if remark.Path == patch.Path || remark.Path == patch.OldPath {
			byLine[remark.Line] = append(byLine[remark.Line], remark)
		}
	}
	next := 0
	for text := range strings.Lines(patch.Hunks) {
		line := diffLine{Class: diffClasses[text[0]], Text: markdown.Cut(strings.TrimRight(text, "\r\n"), maxDiffLine)}
		room -= len(line.Text) + lineOverhead
		if room < 0 {
			file.Cut = true
			break
		}
		if start := hunkStart.FindStringSubmatch(text); start != nil {
			next, _ = strconv.Atoi(start[1])
		} else if text[0] == '+' || text[0] == ' ' {
			line.Number = next
			line.Remarks = byLine[next]
			delete(byLine, next)
			next++
		}
		file.Lines = append(file.Lines, line)
	}
	for _, number := range slices.Sorted(maps.Keys(byLine)) {
		file.Remarks = append(file.Remarks, byLine[number]...)
	}
	return file
}
