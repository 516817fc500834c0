package spec

import (
	"regexp"
	"strconv"
	"strings"
)

// Dependency is an issue that must be done first.
type Dependency struct {
	// Repo is owner/name as it was written, or "" for the issue's own repository.
	// An issue's URL always gives one, even if it is the same.
	Repo   string
	Number int
}

func (d Dependency) String() string { return d.Repo + "#" + strconv.Itoa(d.Number) }

const (
	repoPattern = `([\w-]+/[\w.-]+)`
	urlPattern  = `https?://[^\s/]+/` + repoPattern + `/(?:issues|pull)/(\d{1,9})\b(?:[/#?][\w#=&-]*)?`
	// refPattern has three pairs of groups, each a repository and a number.
	refPattern = `(?:\[[^\]]*\]\(` + urlPattern + `\)|<?` + urlPattern + `>?|(?:\b` + repoPattern + `#|\B#|\bgh-)(\d{1,9})\b)`
)

var (
	reference = regexp.MustCompile(`(?i)` + refPattern)
	// phrase matches "Depends on" with its references, and any negation before it.
	phrase = regexp.MustCompile(`(?i)(\b(?:not|no longer|never|nothing)\s+|n['’]t\s+)?[*_]*(?:\b|_)(?:depends?[ -](?:up)?on|blocked[ -](?:by|on)|dependenc(?:y|ies)[*_]*:)` +
		`((?:(?:[\s:,;&+*_]|and\b|issues?\b|pr\b)*` + refPattern + `(?: \([^)#]*\))?)+)`)
	codeSpan = regexp.MustCompile("``.*?``|`[^`]*`")
)

// readDependencies takes every reference in a section.
func (i *Issue) readDependencies(lines []*line) {
	for _, l := range lines {
		if l.kind == quoted || l.level > 0 || phrase.MatchString(l.raw) {
			continue
		}
		// Prose after the list may mention any issue.
		if at := reference.FindStringIndex(l.text); at != nil && (l.bullet || l.kind == tableRow || !words.MatchString(l.text[:at[0]])) {
			i.addDependencies(l.text)
			l.taken = l.bullet || saysNothing(reference.ReplaceAllString(l.text, ""))
		}
		l.taken = l.taken || l.kind != blank && l.kind != frame && l.isEmpty()
	}
}

// readDependencyPhrases finds "Depends on #12" anywhere but in code and quotes,
// and takes a line that says nothing else.
func (i *Issue) readDependencyPhrases(lines []*line) {
	for _, l := range lines {
		if l.kind != prose {
			continue
		}
		found := false
		for _, match := range phrase.FindAllStringSubmatch(codeSpan.ReplaceAllString(l.raw, "code"), -1) {
			if match[1] == "" {
				i.addDependencies(match[2])
				found = true
			}
		}
		if found && saysNothing(phrase.ReplaceAllString(strings.TrimPrefix(squeeze(l.raw), bullet.FindString(squeeze(l.raw))), "")) {
			l.taken = true
		}
	}
}

func saysNothing(text string) bool {
	return placeholder.MatchString(strings.ReplaceAll(text, " and ", ""))
}

func (i *Issue) addDependencies(text string) {
	for _, ref := range reference.FindAllStringSubmatch(text, -1) {
		if number, _ := strconv.Atoi(ref[2] + ref[4] + ref[6]); number > 0 {
			i.DependsOn = append(i.DependsOn, Dependency{ref[1] + ref[3] + ref[5], number})
		}
	}
}
