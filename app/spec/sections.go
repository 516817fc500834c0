package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A topic is what a section is about.
type topic int

const (
	otherTopic topic = iota
	criteriaTopic
	filesTopic
	dependenciesTopic
)

// Labels rank below the six levels of heading.
const (
	boldLevel  = 7
	labelLevel = 8

	maxTitleWords = 6
)

const changeVerb = `(?:modif|chang|edit|updat|touch|creat|add|delet|remov|fix)\w*`

// titles match a title's words, in lower case.
var titles = []struct {
	topic   topic
	pattern *regexp.Regexp
}{
	{criteriaTopic, regexp.MustCompile(`^(?:(?:(?:acceptance|success|completion|exit|done) )?criteri(?:a|on|as)(?: ears| checklist)?|` +
		`acceptance(?: tests?| conditions| checklist)?|acs?|(?:functional )?requirements|definition of done|dod|(?:it s |this is )?done when|done means)$`)},
	{filesTopic, regexp.MustCompile(`^(?:(?:affected|relevant|changed|modified|touched|target|key|new|impacted) )?(?:files?|paths)` +
		`(?: (?:likely )?to (?:be )?` + changeVerb + `(?: (?:or |and )?` + changeVerb + `)?| affected| changed| modified| touched| involved| in scope| list)?$`)},
	{dependenciesTopic, regexp.MustCompile(`^(?:depends (?:up)?on|dependenc(?:y|ies)|blocked (?:by|on)|blockers?|prerequisites?)$`)},
	{otherTopic, regexp.MustCompile(`^(?:\w+ )?(?:spec|specification|summary|description|problem|context|background|motivation|goals?|` +
		`notes?|details|out of scope|references|links|related|see also|examples?|screenshots?|questions|plan|information)$`)},
}

var (
	atx   = regexp.MustCompile(`^(#{1,6})([^#].*)`)
	tag   = regexp.MustCompile(`</?\w+>`)
	aside = regexp.MustCompile(`\([^)]*\)|^\W*:\w+:|:\w+:\W*$`)
	words = regexp.MustCompile(`\pL+`)
	// longTitle matches a heading that runs on, as in "Acceptance criteria for the CLI".
	longTitle = regexp.MustCompile(`(?i)^\PL*(acceptance criteria|files to ` + changeVerb + `) `)
	// label matches a title and what follows it, as in "**Files:** a, b" and "Files: a, b".
	label = regexp.MustCompile(`^([^\pL*_]*(?:\*\*|__)[^*_]+(?:\*\*|__))(?: ?[:：])?(?: |$)(.*)|^([^:：]+)[:：][*_]*(.*)`)
)

type section struct {
	title
	lines []*line
	// head is the line that has a part's title, and written that line before it was read as one.
	head    *line
	written line
}

// leave gives a part's whole section back to the spec, so that none of its text is lost.
func (s section) leave() {
	if !slices.ContainsFunc(s.lines, func(l *line) bool { return !l.isEmpty() }) {
		return
	}
	*s.head = s.written
	for _, l := range s.lines {
		l.taken = false
	}
}

var (
	// vagueTitle matches the titles that bug reports use for other things.
	vagueTitle = regexp.MustCompile(`(?i)^[^:]*(?:requirements|dependenc|prerequisite)`)
	// pledge matches what a template has a reporter tick.
	pledge = regexp.MustCompile(`(?i)^\PL*(?:I(?:['’]ve| have| am (?:not|running|using)| agree| confirm| understand| searched| checked| read| acknowledge)|` +
		`did you|have you|are you|is this|this is (?:a bug|a feature|not a))\b`)
	// installed matches a package, with or without its version.
	installed = regexp.MustCompile("^`?[\\w./@-]+`?(?:[:=<>~^!@, ]+v?\\d[\\w.*+-]*)*`?$")
)

// isReport tells a bug report's checklist, or its list of packages, from a part with the same title.
func (s section) isReport() bool {
	if s.topic == otherTopic || s.topic == filesTopic || !vagueTitle.MatchString(s.written.text) {
		return false
	}
	entries, packages := 0, 0
	for _, l := range s.lines {
		if l.isEmpty() {
			continue
		}
		if l.bullet && pledge.MatchString(l.text) {
			return true
		}
		entries++
		if installed.MatchString(l.text) {
			packages++
		}
	}
	return s.topic == criteriaTopic && 2*packages > entries
}

// A title is a heading or a label.
type title struct {
	topic topic
	known bool
	level int
	// rest is what follows the title on its line.
	rest string
}

// sections groups lines under their titles, and takes the titles of the parts.
func sections(lines []*line) []section {
	all := []section{{}}
	for i, l := range lines {
		current := &all[len(all)-1]
		t, found := titleOf(l, i > 0 && lines[i-1].kind == prose && !lines[i-1].bullet)
		switch {
		case found && t.topic != otherTopic:
			all = append(all, open(t, l))
		case found && current.endsAt(t), l.kind == blank && current.rest != "":
			all = append(all, section{})
		default:
			current.lines = append(current.lines, l)
			l.formal = found && current.topic != otherTopic
		}
		if found && t.topic == otherTopic && t.rest == "" {
			l.groups = true
			l.formal = l.formal || t.known
			if t.known || t.level < boldLevel {
				l.level = t.level
			}
		}
	}
	return all
}

// open starts the section of a part. What follows its title is its first line.
func open(t title, l *line) section {
	opened := section{title: t, head: l, written: *l}
	l.level = 0
	if t.rest == "" {
		l.taken, l.kind = true, blank
		return opened
	}
	l.text, l.bullet = newLine(t.rest).text, t.topic == criteriaTopic
	opened.lines = []*line{l}
	return opened
}

// endsAt tells the title of another section from one that groups this one's items.
func (s *section) endsAt(t title) bool {
	if t.known && t.rest == "" {
		return true
	}
	begun := slices.ContainsFunc(s.lines, func(l *line) bool { return l.kind != blank })
	return t.level <= s.level && (begun || t.level < boldLevel)
}

// titleOf reads a line as a title. midParagraph says that it follows running text.
func titleOf(l *line, midParagraph bool) (t title, found bool) {
	if l.kind != prose {
		return t, false
	}
	name := tag.ReplaceAllString(l.text, "")
	t.level = labelLevel
	if name != l.text || strings.Contains(name, "**") || strings.Contains(name, "__") {
		t.level = boldLevel
	}
	if heading := atx.FindStringSubmatch(name); heading != nil {
		name, t.level = heading[2], len(heading[1])
	}
	t.level = cmp.Or(l.level, t.level)
	t.topic, t.known, t.rest = splitTitle(name)
	if long := longTitle.FindStringSubmatch(name); long != nil && !t.known && l.level > 0 {
		t.topic, t.known = topicOf(long[1])
		t.rest = ""
	}
	// A title is known by its letters, so "Depends on #12" looks like a bare one.
	if at := reference.FindStringIndex(name); at != nil && t.topic == dependenciesTopic && t.rest == "" {
		t.rest = name[at[0]:]
	}
	isLabel := t.rest == "" && label.MatchString(name)

	switch {
	case l.bullet: // The sections themselves may be a numbered list.
		return t, isLabel && l.indent == 0 && t.topic != otherTopic
	case !t.known:
		t.rest = ""
		return t, l.level > 0 || isLabel && l.indent < 2
	case t.level == labelLevel && t.rest == "" && !isLabel:
		// A bare word may be a path, or the end of a wrapped sentence.
		return t, !strings.ContainsAny(name, "./`") && (!midParagraph || name != strings.ToLower(name))
	}
	return t, true
}

func splitTitle(name string) (about topic, known bool, rest string) {
	about, known = topicOf(name)
	parts := label.FindStringSubmatch(aside.ReplaceAllStringFunc(name, withoutColons))
	if parts == nil || known && !strings.ContainsAny(name, ":：") {
		return about, known, ""
	}
	about, known = topicOf(parts[1] + parts[3])
	rest = strings.TrimSpace(parts[2] + parts[4])
	if known && parts[1] != "" && rest != "" && !strings.ContainsAny(strings.TrimSuffix(name, rest), ":：") && !pathLike.MatchString(rest) {
		return otherTopic, false, rest // A sentence that opens with a bold word.
	}
	return about, known, rest
}

// withoutColons keeps an emoji's :name: from being read as a label's end.
func withoutColons(aside string) string {
	if aside[0] == '(' {
		return aside
	}
	return ""
}

func topicOf(name string) (about topic, known bool) {
	name = strings.ToLower(strings.Join(words.FindAllString(aside.ReplaceAllString(name, ""), maxTitleWords+1), " "))
	for _, title := range titles {
		if title.pattern.MatchString(name) {
			return title.topic, true
		}
	}
	return otherTopic, false
}
