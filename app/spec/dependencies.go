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
	// A part that could run on past many references would be searched again from each of them.
	repoPattern = `([\w-]{1,39}/[\w.-]+)`
	urlPattern  = `https?://[^\s/]+/` + repoPattern + `/(?:issues|pull)/(\d{1,9})\b(?:[/#?][\w#=&-]*)?`
	// refPattern has three pairs of groups, each a repository and a number.
	refPattern = `(?:\[[^\[\]]*\]\(` + urlPattern + `\)|<?` + urlPattern + `>?|(?:\b` + repoPattern + `#|\B#|\bgh-)(\d{1,9})\b)`
)

var (
	reference = regexp.MustCompile(`(?i)` + refPattern)
	// phrase matches "Depends on" with its references, and any words before it that take it back.
	phrase = regexp.MustCompile(`(?i)(\b(?:not|no longer|never|nothing|was|were|used to|previously|originally)\s+|n['’]t\s+)?[*_]*(?:\b|_)(?:depends?[ -](?:up)?on|blocked[ -](?:by|on)|dependenc(?:y|ies)[*_]*:)` +
		`((?:(?:[\s:,;&+*_]|and\b|issues?\b|pr\b)*` + refPattern + `(?: \([^()#]*\))?)+)`)
	// unsaid matches code, and text that has been struck out.
	unsaid = regexp.MustCompile("``.*?``|`[^`]*`|~~.+?~~")
	// otherSubject matches the text before a phrase that is about another issue:
	// "#5, which is", or a tracking list's "#5 Add the parser (".
	otherSubject = regexp.MustCompile(`(?i)` + refPattern + `(?:,? which)?(?: is| also| still)* $|^` + refPattern + `[^.]*$`)
	// otherRelation matches the words before a reference that is not waited for.
	otherRelation = regexp.MustCompile(`(?i)\b(?:(?:un)?block(?:s|ing)|enables|(?:required|needed|used) (?:by|for)|relate[sd]|see|part of|parent|epic|none)\b`)
)

// readDependencies takes the references in a section. One that says more stays in the spec.
func (i *Issue) readDependencies(s section) {
	saysMore := false
	underOtherLabel := false
	for _, l := range s.lines {
		if l.groups || strings.HasSuffix(strings.TrimRight(l.text, "*_"), ":") {
			underOtherLabel = otherRelation.MatchString(l.text)
		}
		if l.kind == blank || l.kind == frame || l.kind == prose && phrase.MatchString(l.raw) {
			continue
		}
		l.taken = l.isEmpty() || saysNothing(reference.ReplaceAllString(l.text, ""))
		saysMore = saysMore || !l.taken
		if !underOtherLabel && l.namesBlocker() {
			i.addDependencies(l.text)
		}
	}
	if saysMore {
		s.leave()
	}
}

// namesBlocker is for a line among the dependencies. Prose after the list may
// mention any issue, and a stack trace numbers its frames like issues.
func (l *line) namesBlocker() bool {
	at := reference.FindStringIndex(l.text)
	switch {
	case at == nil || l.kind == quoted || l.level > 0 || strings.HasPrefix(l.text, "~~"):
		return false
	case l.kind == fencedCode:
		return saysNothing(reference.ReplaceAllString(l.text, ""))
	case l.bullet || l.kind == tableRow:
		return !otherRelation.MatchString(l.text[:at[0]])
	}
	return !words.MatchString(l.text[:at[0]])
}

// readDependencyPhrases finds "Depends on #12" anywhere but in code and quotes,
// and takes a line that says nothing else.
func (i *Issue) readDependencyPhrases(lines []*line) {
	// maxLead bounds the look back from each phrase.
	const maxLead = 300
	for _, l := range lines {
		if l.kind != prose {
			continue
		}
		bare := strings.TrimPrefix(squeeze(l.raw), bullet.FindString(squeeze(l.raw)))
		text := unsaid.ReplaceAllString(bare, "code")
		found := false
		from := 0
		for _, at := range phrase.FindAllStringSubmatchIndex(text, -1) {
			takenBack := at[2] >= 0
			if !takenBack && !otherSubject.MatchString(text[max(from, at[0]-maxLead):at[0]]) {
				i.addDependencies(text[at[4]:at[5]])
				found = true
			}
			from = at[1]
		}
		if found && saysNothing(phrase.ReplaceAllString(bare, "")) {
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
