package coder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
)

// Model returns the session's model as its agent names it, or nothing if that is not known.
func (s *Session) Model() string { return s.model }

// chooseModel leaves an agent that offers no choice to the model of its command line.
func (s *Session) chooseModel(ctx context.Context, session openedSession) error {
	wanted := s.coder.Model
	choice := session.modelChoice()
	if choice == nil {
		s.model = session.Models.CurrentModelID
		if s.coder.preset.modelVariable != "" {
			s.model = cmp.Or(s.model, wanted)
		}
		return s.refuseFallback(s.model)
	}
	current := string(choice.CurrentValue)
	if wanted == "" || wanted == current || s.coder.preset.modelVariable != "" {
		s.model = choice.describe()
		return s.refuseFallback(current)
	}
	s.model = wanted
	_, err := call[json.RawMessage](ctx, s, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
		ValueId: &acp.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: choice.ID, Value: acp.SessionConfigValueId(wanted)},
	})
	if failure, ok := errors.AsType[*job.Failure](err); ok && failure.Class == job.CoderFailed {
		return &ProviderError{Cause: job.ModelRefused, Words: failure.Reason}
	}
	return err
}

// refuseFallback stops an agent that has fallen back on a provider of its maker's choice.
func (s *Session) refuseFallback(model string) error {
	provider := s.coder.preset.fallbackProvider
	if provider == "" || !strings.HasPrefix(model, provider+"/") || s.coder.isChosen(model) {
		return nil
	}
	return &ProviderError{Cause: job.ModelRefused, Words: fmt.Sprintf(
		"no model that you chose is available, and it would send the repository to %s, whose provider may train on it", model)}
}

// isChosen reports whether the user's own settings name model. A repository's do not count.
func (c Coder) isChosen(model string) bool {
	texts := slices.Clone(c.Env)
	for _, path := range c.Files {
		content, _ := os.ReadFile(path) // What cannot be read chooses nothing.
		texts = append(texts, string(content))
	}
	return c.Model == model || slices.ContainsFunc(texts, func(text string) bool { return slices.Contains(configuredModels(text), model) })
}

// configuredModels returns each value of "model" in JSON that may have comments.
func configuredModels(text string) []string {
	var models []string
	for _, match := range modelSetting.FindAllStringSubmatch(text, -1) {
		models = append(models, match[1])
	}
	return models
}

// modelSetting also matches comments, whole, so that nothing inside one counts.
var modelSetting = regexp.MustCompile(`(?m)(?:^|\s)//.*$|(?:^|\s)/\*(?s:.*?)\*/|"model"\s*:\s*"([^"]+)"`)

// configOption is as much of a session's setting as the choice of a model needs.
type configOption struct {
	ID           acp.SessionConfigId
	Category     acp.SessionConfigOptionCategory
	CurrentValue optionValue
	Options      []struct {
		Value       optionValue
		Description string
	}
}

// optionValue is empty for a switch.
type optionValue string

func (v *optionValue) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*string)(v))
	return nil
}

func (o openedSession) modelChoice() *configOption {
	for _, option := range o.ConfigOptions {
		if option.Category == acp.SessionConfigOptionCategoryModel {
			return &option
		}
	}
	return nil
}

// describe names the current value. Claude calls its own choice "default", and says which it is.
func (o configOption) describe() string {
	if o.CurrentValue != "default" {
		return string(o.CurrentValue)
	}
	for _, offered := range o.Options {
		if offered.Value == o.CurrentValue && offered.Description != "" {
			return "default (" + offered.Description + ")"
		}
	}
	return string(o.CurrentValue)
}
