package coder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
)

func (s *Session) greet(ctx context.Context) error {
	hello, err := call[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber,
		ClientInfo:      &acp.Implementation{Name: "drover", Version: "1"},
	})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return s.failure(job.CoderFailed, "speaks version %d of ACP, and Drover speaks version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	s.takesImages = hello.AgentCapabilities.PromptCapabilities.Image
	session, err := call[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew,
		acp.NewSessionRequest{Cwd: s.options.Dir, McpServers: []acp.McpServer{}})
	if err != nil {
		return err
	}
	s.id = session.SessionId
	if err := s.chooseMode(ctx, session.Modes); err != nil {
		return err
	}
	return s.chooseModel(ctx, session.ConfigOptions)
}

func (s *Session) chooseMode(ctx context.Context, modes *acp.SessionModeState) error {
	mode := acp.SessionModeId(s.coder.preset.mode)
	if s.options.Sandboxed {
		mode = cmp.Or(acp.SessionModeId(s.coder.preset.sandboxedMode), mode)
	}
	if modes == nil || !slices.ContainsFunc(modes.AvailableModes, func(offered acp.SessionMode) bool { return offered.Id == mode }) {
		return nil
	}
	_, err := call[json.RawMessage](ctx, s, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: s.id, ModeId: mode})
	return err
}

// chooseModel leaves an agent that offers no choice to the model of its command line.
func (s *Session) chooseModel(ctx context.Context, options []acp.SessionConfigOption) error {
	model := acp.SessionConfigValueId(s.coder.Model)
	if model == "" || s.coder.preset.modelVariable != "" {
		return nil
	}
	for _, option := range options {
		choice := option.Select
		if choice == nil || choice.Category == nil || *choice.Category != acp.SessionConfigOptionCategoryModel || choice.CurrentValue == model {
			continue
		}
		_, err := call[json.RawMessage](ctx, s, acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionRequest{
			ValueId: &acp.SetSessionConfigOptionValueId{SessionId: s.id, ConfigId: choice.Id, Value: model},
		})
		if failure, ok := errors.AsType[*job.Failure](err); ok && failure.Class == job.CoderFailed {
			return &ProviderError{Cause: job.ModelRefused, Words: failure.Reason}
		}
		return err
	}
	return nil
}
