package coder

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// Asked is how a job ends whose coder has a question for a person.
func (c Coder) Asked(question string) *job.Failure {
	return &job.Failure{Class: job.Question, Reason: "the coder " + c.Name + " has a question", Words: process.First(question, job.MaxWords)}
}

// capabilities give an agent its own tool for questions only if it may ask.
func (s *Session) capabilities() acp.ClientCapabilities {
	if !s.options.MayAsk {
		return acp.ClientCapabilities{}
	}
	return acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}}
}

// form is as much of an elicitation as a person needs to read.
type form struct {
	Mode            string
	Message         string
	RequestedSchema struct{ Properties map[string]formField }
}

type formField struct {
	Title, Description string
	formChoices
	// Items has the choices of a field that takes several.
	Items formChoices
}

type formChoices struct {
	OneOf, AnyOf []struct{ Const, Title, Description string }
	Enum         []string
}

// elicit ends the turn, since an answer may take days and the job's slot is needed.
// It comes in the next job, as a prompt.
func (c *client) elicit(params json.RawMessage) (any, *acp.RequestError) {
	var asked form
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, acp.NewInvalidParams(err.Error())
	}
	type response struct {
		Action string `json:"action"`
	}
	question := asked.markdown()
	if c.stopTurn == nil || asked.Mode == "url" || question == "" {
		return response{"decline"}, nil
	}
	c.mu.Lock()
	c.signs.question = strings.TrimSpace(c.signs.question + "\n\n" + question)
	c.mu.Unlock()
	c.stopTurn() // This comes first, or the model would go on without an answer.
	return response{"cancel"}, nil
}

// freeText are the titles of the fields that agents add for an answer in a person's own words.
var freeText = []string{"Other", "Additional answer or note"}

func (f form) markdown() string {
	blocks := []string{f.Message}
	fields := f.RequestedSchema.Properties
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field := fields[name]
		if slices.Contains(freeText, field.Title) {
			continue
		}
		label := cmp.Or(field.Title, name)
		if field.Description != "" {
			label += ": " + field.Description
		}
		blocks = append(blocks, label)
		if rows := slices.Concat(field.rows(), field.Items.rows()); rows != nil {
			blocks = append(blocks, strings.Join(rows, "\n"))
		}
	}
	return strings.TrimSpace(strings.Join(blocks, "\n\n"))
}

func (c formChoices) rows() []string {
	var rows []string
	for _, choice := range slices.Concat(c.OneOf, c.AnyOf) {
		row := "- " + cmp.Or(choice.Title, choice.Const)
		if choice.Description != "" {
			row += ": " + choice.Description
		}
		rows = append(rows, row)
	}
	for _, choice := range c.Enum {
		rows = append(rows, "- "+choice)
	}
	return rows
}
