package coder

import (
	"context"
	"encoding/base64"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/attachment"
)

// Prompt runs one turn, and returns the last messages of the agent's reply.
func (s *Session) Prompt(ctx context.Context, text string, images ...attachment.Image) ([]string, error) {
	var reply []string
	text += s.takeNotes()
	err := s.equipment.login.retrying(ctx, func(again bool) (err error) {
		preface := ""
		if again {
			preface = afterNewLogin
		}
		reply, err = s.runTurn(ctx, preface+text, images)
		return err
	})
	return reply, err
}

func (s *Session) runTurn(ctx context.Context, text string, images []attachment.Image) ([]string, error) {
	stop, err := s.sendUntilDone(ctx, text, images)
	s.relearnLogin()
	if question := s.client.signsOfTurn().question; question != "" && ctx.Err() == nil {
		err = s.coder.Asked(s.options.Secrets.Redact(question))
	} else if err == nil {
		err = s.judgeTurn(stop)
	}
	s.reachedModel = s.reachedModel || err == nil
	reply := s.client.endTurn()
	for i, message := range reply {
		reply[i] = s.options.Secrets.Redact(message)
	}
	return reply, err
}

// sendUntilDone sends a prompt, and then others for as long as notes come, or the
// agent stops before its time.
func (s *Session) sendUntilDone(ctx context.Context, text string, images []attachment.Image) (acp.StopReason, error) {
	s.carryOns = 0
	for {
		end := s.beginExchange()
		stop, err := s.send(ctx, text, images)
		cutEarly := end()
		if err != nil {
			return stop, err
		}
		if cutEarly {
			text = afterEarlyInterruption + strings.TrimPrefix(text, afterEarlyInterruption) + s.takeNotes()
			continue
		}
		images = nil
		text = s.nextPrompt()
		if text == "" {
			return stop, nil
		}
	}
}

// nextPrompt is empty when the turn is over. A note comes before a question, which it may answer.
func (s *Session) nextPrompt() string {
	notes := s.takeNotes()
	carryOn := s.client.takeCarryOn()
	if carryOn == "" || s.carryOns == maxCarryOns || s.client.signsOfTurn().question != "" {
		return notes
	}
	s.carryOns++
	return carryOn + notes
}

func (s *Session) send(ctx context.Context, text string, images []attachment.Image) (acp.StopReason, error) {
	s.options.Record(job.PromptEntry, text)
	blocks := []acp.ContentBlock{acp.TextBlock(text)}
	for _, image := range images {
		blocks = append(blocks, acp.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.Type))
	}
	response, err := call[turnEnd](ctx, s, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: s.id, Prompt: blocks})
	if tokens := response.tokens(); tokens > 0 {
		s.tokens += tokens
		s.options.Spend(job.Usage{Tokens: tokens})
		s.client.noteTokens()
	}
	return response.StopReason, err
}

// call sends one request under both deadlines. Once a deadline has passed, the
// agent's answer no longer counts: some answer a cancellation with "end_turn".
func call[Response any](ctx context.Context, s *Session, method string, request any) (Response, error) {
	var (
		response, none Response
		err            error
		answered       = make(chan struct{})
	)
	go func() {
		defer close(answered)
		response, err = acp.SendRequest[Response](s.conn, context.WithoutCancel(ctx), method, request)
	}()
	if interrupted := s.await(ctx, answered); interrupted != nil {
		if s.id != "" {
			s.cancelTurn(ctx)
			within(exitGrace, answered)
		}
		return none, interrupted
	}
	if err != nil {
		return none, s.explain(err)
	}
	return response, nil
}

// cancelTurn returns a channel that is closed once the agent has been told.
func (s *Session) cancelTurn(ctx context.Context) <-chan struct{} {
	sent := make(chan struct{})
	go func() { // An agent that has stopped reading would block this until Close.
		defer close(sent)
		_ = s.conn.SendNotification(context.WithoutCancel(ctx), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
	}()
	return sent
}

func (s *Session) await(ctx context.Context, answered <-chan struct{}) error {
	began := time.Now()
	defer func() { s.worked += time.Since(began) }()
	total := time.After(s.options.Timeout - s.worked)
	for {
		select {
		case <-answered:
			return nil
		case <-s.client.active:
		case <-s.client.refused:
		case <-s.client.signsOfTurn().patienceEnds():
			if fault := s.providerFault(s.client.signsOfTurn().retry); fault != nil {
				return fault
			}
		case <-s.exchange.startsBy:
			s.exchange.started = true
		case <-s.noteArrives():
			s.interrupt(ctx)
		case <-s.answerLost():
			s.options.Log.Warn("interrupted a step in which the coder hung")
			s.client.noteInterruption()
			s.cancelTurn(ctx)
		case <-s.agent.Done():
			if within(exitGrace, answered) {
				return nil
			}
			return s.exited()
		case <-time.After(s.options.IdleTimeout):
			return s.timedOut("was silent for", s.options.IdleTimeout)
		case <-total:
			return s.timedOut("did not finish within", s.options.Timeout)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
