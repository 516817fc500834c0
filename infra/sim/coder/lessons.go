package coder

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

const lessonsHeading = "## Lessons to draft"

func asksForLessons(prompt string) bool { return strings.HasPrefix(prompt, lessonsHeading+"\n") }

// Lesson is a line for AGENTS.md. It cites each piece of evidence that contains ShownBy.
type Lesson struct {
	Text    string `json:"text"`
	ShownBy string `json:"shown_by"`
}

// evidence matches a label, a card, what is quoted below them, and the last line of that.
var evidence = regexp.MustCompile(`(?m)^### (e\d+), on card #(\d+): .*\n\n((?:>.*\n)*> (.*)\n)`)

// teach answers a prompt for lessons with these.
func teach(prompt string, lessons []Lesson) string {
	type line struct {
		Text     string   `json:"text"`
		Evidence []string `json:"evidence"`
	}
	lines := []line{}
	for _, lesson := range lessons {
		var labels []string
		for _, match := range evidence.FindAllStringSubmatch(prompt, -1) {
			if strings.Contains(match[3], lesson.ShownBy) {
				labels = append(labels, match[1])
			}
		}
		if labels != nil {
			lines = append(lines, line{Text: lesson.Text, Evidence: labels})
		}
	}
	answer, _ := json.Marshal(map[string][]line{"lessons": lines}) // Strings always encode.
	return "```json\n" + string(answer) + "\n```"
}

// recurring has a lesson for each remark or failure that ends alike on two cards.
func recurring(prompt string) []Lesson {
	const longest = 65
	var lessons []Lesson
	cards := map[string][]string{}
	for _, match := range evidence.FindAllStringSubmatch(prompt, -1) {
		card := match[2]
		ending := match[4]
		if slices.Contains(cards[ending], card) {
			continue
		}
		cards[ending] = append(cards[ending], card)
		if len(cards[ending]) == 2 {
			letters := []rune(ending)
			lessons = append(lessons, Lesson{Text: "This keeps coming back: " + string(letters[:min(len(letters), longest)]), ShownBy: ending})
		}
	}
	return lessons
}
