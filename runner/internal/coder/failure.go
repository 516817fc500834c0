package coder

import (
	"errors"
	"fmt"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// explain tells an agent's own error from the one that the SDK makes up for a
// broken pipe, and its provider's faults from its own.
func (s *Session) explain(err error) error {
	answer, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return s.failure(job.CoderFailed, "failed: %v", err)
	}
	words := s.options.Secrets.Redact(strings.TrimSpace(answer.Message + " " + string(answer.Data)))
	if answer.Code == acp.NewAuthRequired(nil).Code {
		return &ProviderError{Cause: job.LoggedOut, Words: brief(words)}
	}
	if fault := s.providerFault(fmt.Sprintf("%s (code %d)", words, answer.Code)); fault != nil {
		return fault
	}
	if answer.Message == acp.NewInternalError(nil).Message && within(3*exitGrace, s.agent.Done()) {
		return s.exited()
	}
	failure := s.failure(job.CoderFailed, "answered with an error: %s", brief(words))
	failure.Output = process.Last(failure.Output+"\n"+words, job.MaxOutput)
	return failure
}

// providerFault returns nil unless words tell of one.
func (s *Session) providerFault(words string) error {
	words = s.options.Secrets.Redact(words)
	if failure := diagnose(words, time.Now()); failure != nil {
		failure.Words = brief(failure.Words)
		return failure
	}
	if outage.MatchString(words) {
		return s.failure(job.Infrastructure, "could not reach its model: %s", brief(words))
	}
	return nil
}

// judgeTurn does not take "end_turn" at its word: some agents pass their
// provider's error on as ordinary text.
func (s *Session) judgeTurn(reason acp.StopReason) error {
	switch {
	case reason == acp.StopReasonRefusal:
		return s.failure(job.CoderFailed, "refused the task")
	case reason != acp.StopReasonEndTurn:
		return s.failure(job.CoderFailed, "stopped before it had finished (%s)", reason)
	}
	said, signs := s.client.lastMessage(), s.client.signsOfTurn()
	if !signs.systemError && !isErrorText(said, signs.modelReached) {
		return nil
	}
	if fault := s.providerFault(said); fault != nil || !signs.systemError {
		return fault
	}
	return s.failure(job.CoderFailed, "failed: %s", brief(s.options.Secrets.Redact(said)))
}

// timedOut is a Timeout only for a coder that has reached its model, and is not
// waiting for it. A higher tier is not what any other lacks.
func (s *Session) timedOut(how string, limit time.Duration) error {
	if fault := s.providerFault(s.client.signsOfTurn().retry); fault != nil {
		return fault
	}
	if s.reachedModel || s.client.signsOfTurn().modelReached {
		return s.failure(job.Timeout, "%s %s", how, limit)
	}
	if fault := s.providerFault(s.client.signsOfTurn().complaint + "\n" + s.lastWords()); fault != nil {
		return fault
	}
	return s.failure(job.Infrastructure, "%s %s, with no sign that it reached its model", how, limit)
}

func (s *Session) exited() error {
	status := "exit status 0"
	if err := s.agent.Wait(); err != nil {
		status = err.Error()
	}
	if fault := s.providerFault(s.lastWords()); fault != nil && !s.client.signsOfTurn().modelReached {
		return fault
	}
	if s.id == "" {
		return s.failure(job.CoderFailed, "ended before it opened an ACP session (%s)", status)
	}
	return s.failure(job.CoderFailed, "ended in the middle of its turn (%s)", status)
}

func (s *Session) failure(class job.FailureClass, format string, args ...any) *job.Failure {
	return &job.Failure{Class: class, Reason: "the coder " + s.coder.Name + " " + fmt.Sprintf(format, args...), Output: s.lastWords()}
}

func (s *Session) lastWords() string {
	return process.Last(s.options.Secrets.Redact(s.client.lastMessage()+"\n"+s.stderr.String()), job.MaxOutput)
}

func brief(words string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(words), "\n")
	return process.First(line, 300)
}
