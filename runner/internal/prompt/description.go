package prompt

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/drover/drover/app/job"
)

const newDescription = "New description"

// protocol has the headings of a reply that are for Drover, and no part of a description.
var protocol = []string{"ledger", "requirements", "criteria", "assumptions", "replies", "commit message", "title"}

// presentDescription shows a round what the pull request says, so that it stays true.
func presentDescription(p *page, order job.Order) {
	if order.Description != "" {
		p.heading("The pull request's description")
		p.quote(order.Description)
		p.say("If this is no longer true of the whole change, add a last section headed `## %s`, after your summary, with all of the text as it should now read. "+
			"Keep its headings and checkboxes, and every line that is still true, word for word.", newDescription)
	}
	var rows []string
	for _, d := range order.Ledger {
		rows = append(rows, d.ID+": "+string(d.State))
	}
	if rows != nil {
		p.say("The pull request reports the requirements as %s. If your work changes one, give its new row in a section headed `## Ledger`: "+
			"`- r1: done`, or `- r2: declined — why`.", strings.Join(rows, ", "))
	}
}

// SplitDescription takes a round's new description out of its reply. That is empty
// if the round gives none. The present one tells which headings belong to it.
func SplitDescription(messages []string, present string) (description string, rest []string) {
	for i, message := range slices.Backward(messages) {
		chapters := chaptersOf(message)
		start := slices.IndexFunc(chapters, func(c chapter) bool { return c.title == titleOf(newDescription) })
		if start < 0 {
			continue
		}
		end := descriptionEnd(chapters, start)
		var others strings.Builder
		for _, c := range slices.Concat(chapters[:start], chapters[end:]) {
			others.WriteString(c.heading + c.body)
		}
		rest = slices.Clone(messages)
		rest[i] = others.String()
		chapters[start].heading = ""
		return joinChapters(chapters[start:end], headingsOf(present)), rest
	}
	return "", messages
}

// descriptionEnd leaves out the round's own summary, if that was put last. A
// Summary heading with which the description begins is the description's.
func descriptionEnd(chapters []chapter, start int) int {
	if slices.ContainsFunc(chapters[:start], isSummary) {
		return len(chapters)
	}
	for i := len(chapters) - 1; i > start; i-- {
		begins := i == start+1 && chapters[start].isEmpty()
		if isSummary(chapters[i]) && !begins {
			return i
		}
	}
	return len(chapters)
}

// chapter is a heading's line, and the text up to the next heading of any level.
type chapter struct {
	// title is the heading's words, as titleOf gives them.
	title         string
	heading, body string
}

func (c chapter) isEmpty() bool { return strings.TrimSpace(c.body) == "" }

func isSummary(c chapter) bool { return c.title == "summary" }

func isProtocol(c chapter) bool { return slices.Contains(protocol, c.title) }

func titleOf(words string) string { return strings.ToLower(oneLine(strings.Trim(words, "*_: \r"))) }

// chaptersOf splits a message. The first chapter has no heading.
func chaptersOf(message string) []chapter {
	source := []byte(message)
	chapters := []chapter{{}}
	done := 0
	for node := blocksOf(source).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindHeading || node.Lines().Len() == 0 {
			continue
		}
		words := node.Lines().At(0)
		start := strings.LastIndexByte(message[:words.Start], '\n') + 1
		line := strings.SplitAfterN(message[start:], "\n", 2)[0]
		if !strings.HasPrefix(strings.TrimSpace(line), "#") { // It is a paragraph above a rule of dashes.
			continue
		}
		chapters[len(chapters)-1].body = message[done:start]
		chapters = append(chapters, chapter{title: titleOf(string(words.Value(source))), heading: line})
		done = start + len(line)
	}
	chapters[len(chapters)-1].body = message[done:]
	return chapters
}

func headingsOf(text string) []string {
	var titles []string
	for _, c := range chaptersOf(text)[1:] {
		titles = append(titles, c.title)
	}
	return titles
}

// joinChapters leaves out those that are for Drover, unless the form has such a heading.
func joinChapters(chapters []chapter, form []string) string {
	var joined strings.Builder
	for _, c := range chapters {
		if !isProtocol(c) || slices.Contains(form, c.title) {
			joined.WriteString(c.heading + c.body)
		}
	}
	return fit(strings.TrimSpace(joined.String()))
}
