package coder

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
)

// openedSession is an agent's answer to session/new.
type openedSession struct {
	SessionID     acp.SessionId
	Modes         *acp.SessionModeState
	ConfigOptions []configOption
	// Models is how Gemini names its model.
	Models struct{ CurrentModelID string }
}

func (s *Session) greet(ctx context.Context) error {
	hello, err := call[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion:    acp.ProtocolVersionNumber,
		ClientCapabilities: s.capabilities(),
		ClientInfo:         &acp.Implementation{Name: "drover", Version: "1"},
	})
	if err != nil {
		return err
	}
	if hello.ProtocolVersion != acp.ProtocolVersionNumber {
		return s.failure(job.CoderFailed, "speaks version %d of ACP, and Drover speaks version %d", hello.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	s.takesImages = hello.AgentCapabilities.PromptCapabilities.Image
	s.offerServers(hello.AgentCapabilities.McpCapabilities)
	session, err := s.openSession(ctx, hello.AgentCapabilities)
	if err != nil {
		return err
	}
	s.id = session.SessionID
	if err := s.chooseMode(ctx, session.Modes); err != nil {
		return err
	}
	return s.chooseModel(ctx, session)
}

func (s *Session) chooseMode(ctx context.Context, modes *acp.SessionModeState) error {
	mode := acp.SessionModeId(s.coder.preset.mode)
	if s.options.Sandbox.Enabled() {
		mode = cmp.Or(acp.SessionModeId(s.coder.preset.sandboxedMode), mode)
	}
	if modes == nil || !slices.ContainsFunc(modes.AvailableModes, func(offered acp.SessionMode) bool { return offered.Id == mode }) {
		return nil
	}
	_, err := call[json.RawMessage](ctx, s, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: s.id, ModeId: mode})
	return err
}
