// Package coder is a scripted coding agent for the demo and the tests. It
// speaks real ACP; only its decisions come from a script instead of a model.
package coder

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Script says how to answer prompts. The first rule that matches wins, and a
// prompt that matches none is improvised. Only a rule whose Match has
// "## Setup and gate" answers a prompt for those commands, only one with
// "## Lessons to draft" a prompt for lessons, and only one with "asks" a person's question.
type Script []Rule

// Rule answers the prompts that contain Match and each of All.
type Rule struct {
	Match string   `json:"match"`
	All   []string `json:"all,omitempty"`
	Steps []Step   `json:"steps"`
}

// Step is one thing that the coder does. If several fields are set, they act
// in the order of their declaration. Relative paths start at the session's folder.
type Step struct {
	// Record appends the prompt to this file.
	Record string `json:"record,omitempty"`
	// Plan announces these steps, with the first under way.
	Plan []string `json:"plan,omitempty"`
	// LoseAnswer asks for permission to edit, and acts as if no answer came.
	LoseAnswer bool `json:"lose_answer,omitempty"`
	// Write asks for permission, and writes the file if it is given.
	Write *File `json:"write,omitempty"`
	// Run asks for permission, and runs this shell command if it is given. A
	// command that fails ends the turn with an error.
	Run string `json:"run,omitempty"`
	// Improvise gives the prompt a plausible answer: a harmless change to every
	// file that it lists, both sides of a conflict, or a clean review. It reports
	// each requirement done and replies to each comment.
	Improvise bool `json:"improvise,omitempty"`
	// Teach answers a prompt for lessons.
	Teach []Lesson `json:"teach,omitempty"`
	// Say sends this text as part of the reply.
	Say string `json:"say,omitempty"`
	// Cost adds US dollars to the cost that the session reports.
	Cost float64 `json:"cost,omitempty"`
	// Tokens adds to the tokens that the turn reports.
	Tokens int64 `json:"tokens,omitempty"`
	// WaitFor waits, in silence, until this file exists.
	WaitFor string `json:"wait_for,omitempty"`
	// Hang waits, in silence, until the turn is cancelled.
	Hang bool `json:"hang,omitempty"`
	// Exit makes Serve return an error without answering the prompt.
	Exit bool `json:"exit,omitempty"`
	// Error answers the prompt with this error.
	Error string `json:"error,omitempty"`
}

// File is the whole content of one file.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Load reads a Script from a JSON file.
func Load(path string) (Script, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the coder's script: %w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	var script Script
	if err := decoder.Decode(&script); err != nil {
		return nil, fmt.Errorf("%s is not a list of rules: %w", path, err)
	}
	return script, nil
}

func (s Script) stepsFor(prompt string) []Step {
	lacks := func(part string) bool { return !strings.Contains(prompt, part) }
	for _, rule := range s {
		// A rule that was written for a card's work must not do it when the coder is only asked for commands.
		if asksForCommands(prompt) && !strings.Contains(rule.Match, commandsHeading) {
			continue
		}
		// Nor when it is asked for lessons, from the words and the logs of such work.
		if asksForLessons(prompt) && !strings.Contains(rule.Match, lessonsHeading) {
			continue
		}
		// Nor when someone only asks about the card.
		if strings.HasPrefix(prompt, "## Someone asks\n") && !strings.Contains(rule.Match, "asks") {
			continue
		}
		if !lacks(rule.Match) && !slices.ContainsFunc(rule.All, lacks) {
			return rule.Steps
		}
	}
	return []Step{{Improvise: true}}
}
