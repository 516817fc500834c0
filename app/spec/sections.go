package spec

import (
	"regexp"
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

// titles match a title's words, in lower case.
var titles = []struct {
	topic   topic
	pattern *regexp.Regexp
}{
	{criteriaTopic, regexp.MustCompile(`^(?:(?:(?:acceptance|success|completion|exit|done) )?criteri(?:a|on|as)(?: ears| checklist)?|` +
		`acceptance(?: tests?| conditions| checklist)?|acs?|(?:functional )?requirements|definition of done|dod|(?:it s |this is )?done when|done means)$`)},
	{filesTopic, regexp.MustCompile(`^(?:(?:affected|relevant|changed|modified|touched|target|key|new|impacted) )?(?:files?|paths)` +
		`(?: (?:likely )?to (?:be )?\w+(?: (?:or |and )?\w+)?| affected| changed| modified| touched| involved| in scope| list)?$`)},
	{dependenciesTopic, regexp.MustCompile(`^(?:depends (?:up)?on|dependenc(?:y|ies)|blocked (?:by|on)|blockers?|prerequisites?)$`)},
	{otherTopic, regexp.MustCompile(`^(?:\w+ )?(?:spec|specification|summary|description|problem|context|background|motivation|goals?|` +
		`notes?|details|out of scope|references|links|related|see also|examples?|screenshots?|questions|plan|information)$`)},
}

var (
	atx   = regexp.MustCompile(`^(#{1,6})([^#].*)`)
	tag   = regexp.MustCompile(`</?\w+>`)
	aside = regexp.MustCompile(`\([^)]*\)|^\W*:\w+:|:\w+:\W*$`)
	words = regexp.MustCompile(`\pL+`)
	// label matches a title and what follows it, as in "**Files:** a, b" and "Files: a, b".
	label = regexp.MustCompile(`^([^\pL*_]*(?:\*\*|__)[^*_]+(?:\*\*|__))(?: ?[:：])?(?: |$)(.*)|^([^:：]+)[:：][*_]*(.*)`)
)

type section struct {
	topic topic
	level int
	lines []*line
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
	for _, l := range lines {
		current := &all[len(all)-1]
		t, found := titleOf(l)
		switch {
		case !found:
			current.lines = append(current.lines, l)
		case t.topic != otherTopic:
			next := section{topic: t.topic, level: t.level}
			if l.level = 0; t.rest == "" {
				l.taken, l.kind = true, blank
			} else {
				inline := newLine(t.rest)
				l.text, l.bullet, next.lines = inline.text, inline.bullet, []*line{l}
			}
			all = append(all, next)
		default:
			if t.rest == "" && (t.known || t.level < boldLevel) {
				l.level = t.level
			}
			if current.endsAt(t) {
				all = append(all, section{})
			} else {
				current.lines = append(current.lines, l)
			}
		}
	}
	return all
}

// endsAt tells the title of another section from one that groups this one's items.
func (s *section) endsAt(t title) bool {
	if t.known || t.level < boldLevel {
		return t.known && t.rest == "" || t.level <= s.level
	}
	for _, l := range s.lines {
		if l.kind != blank {
			return t.level <= s.level
		}
	}
	return false
}

func titleOf(l *line) (t title, found bool) {
	numbered := l.bullet && l.indent == 0 && (strings.HasSuffix(strings.TrimRight(l.text, "*_"), ":") || strings.HasSuffix(l.text, "**"))
	if l.kind != prose || l.bullet && !numbered {
		return t, false
	}
	name := tag.ReplaceAllString(l.text, "")
	t.level = l.level
	if heading := atx.FindStringSubmatch(name); heading != nil {
		name, t.level = heading[2], len(heading[1])
	}
	if t.topic, t.known = topicOf(name); !t.known || strings.ContainsAny(name, ":：") {
		if parts := label.FindStringSubmatch(aside.ReplaceAllStringFunc(name, withoutColons)); parts != nil {
			t.topic, t.known = topicOf(parts[1] + parts[3])
			t.rest = strings.TrimSpace(parts[2] + parts[4])
		}
	}
	isLabel := t.rest == "" && label.MatchString(name)
	switch {
	case l.bullet && (t.topic == otherTopic || t.topic == criteriaTopic && l.raw[0] == '-'):
		return t, false
	case l.level > 0 && !t.known:
		t.rest = ""
	case t.level > 0 && (t.known || l.level > 0):
	case strings.Contains(name, "**") || strings.Contains(name, "__") || strings.Contains(l.text, "<"):
		t.level = boldLevel
	default:
		t.level = labelLevel
	}
	// A sentence's last word, or a path, on a line of its own.
	bare := t.level == labelLevel && t.rest == "" && !isLabel
	if bare && (strings.ContainsAny(name, "./`") || t.topic == otherTopic && name == strings.ToLower(name)) {
		return t, false
	}
	return t, t.known || l.level > 0 || isLabel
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
