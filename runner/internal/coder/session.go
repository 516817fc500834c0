package coder

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// manners is how long an agent has to end a cancelled turn, and then to exit by
// itself. Agents end the commands that they started only when given that chance.
const manners = time.Second

// Options are the surroundings of a session.
type Options struct {
	// Dir is the worktree, with no symbolic link in its path.
	Dir string
	Env []string
	// Timeout bounds the time that the agent works, over all turns.
	Timeout time.Duration
	// IdleTimeout bounds the time that it may stay silent.
	IdleTimeout time.Duration
	Log         *slog.Logger
}

// Session is one conversation with a running agent. Its errors are a
// *job.Failure, or the cause with which the context ended.
type Session struct {
	name    string
	options Options
	client  *client
	conn    *acp.Connection
	id      acp.SessionId
	worked  time.Duration
	tokens  int64

	agent         *process.Process
	kill          context.CancelFunc
	input, output *os.File
	stderr        *process.Tail
}

// Open starts the agent and a session in it. The caller must Close it.
func (c Coder) Open(ctx context.Context, options Options) (*Session, error) {
	s := &Session{name: c.Name, options: options, client: newClient(options.Dir, options.Log), stderr: process.NewTail(job.MaxOutput)}
	if err := s.start(ctx, c.args); err != nil {
		return nil, s.failure(job.CoderFailed, "would not start: %v", err)
	}
	if err := s.greet(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) start(ctx context.Context, args []string) error {
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer closeAll(stdin)
	output, stdout, err := os.Pipe()
	if err != nil {
		closeAll(input)
		return err
	}
	defer closeAll(stdout)

	// The agent outlives ctx until Close, so that it can be asked to stop first.
	alive, kill := context.WithCancel(context.WithoutCancel(ctx))
	s.agent, err = process.Start(alive, process.Command{
		Args: args, Dir: s.options.Dir, Env: s.options.Env, Stdin: stdin, Stdout: stdout, Stderr: s.stderr,
	})
	if err != nil {
		kill()
		closeAll(input, output)
		return err
	}
	s.kill, s.input, s.output = kill, input, output
	// Reading starts only once the SDK's chatter has been turned off.
	reader := heldReader{Reader: output, released: make(chan struct{})}
	s.conn = acp.NewConnection(s.client.handle, input, reader)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(reader.released)
	return nil
}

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
	session, err := call[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew,
		acp.NewSessionRequest{Cwd: s.options.Dir, McpServers: []acp.McpServer{}})
	s.id = session.SessionId
	return err
}

// Prompt runs one turn, and returns the last messages of the agent's reply.
func (s *Session) Prompt(ctx context.Context, text string) ([]string, error) {
	response, err := call[acp.PromptResponse](ctx, s, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: s.id, Prompt: []acp.ContentBlock{acp.TextBlock(text)}})
	if response.Usage != nil {
		s.tokens += response.Usage.TotalTokens
	}
	switch {
	case err != nil:
	case response.StopReason == acp.StopReasonRefusal:
		err = s.failure(job.CoderFailed, "refused the task")
	case response.StopReason != acp.StopReasonEndTurn:
		err = s.failure(job.CoderFailed, "stopped before it had finished (%s)", response.StopReason)
	}
	return s.client.takeReply(), err
}

// Usage is the cost and the tokens that the agent has reported.
func (s *Session) Usage() job.Usage { return job.Usage{CostUSD: s.client.cost(), Tokens: s.tokens} }

// Close ends the agent and all in its process group.
func (s *Session) Close() {
	closeAll(s.input)
	within(manners, s.agent.Done())
	s.kill()
	<-s.agent.Done()
	closeAll(s.output)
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
			go func() { // an agent that has stopped reading would block this until Close
				_ = s.conn.SendNotification(context.WithoutCancel(ctx), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
			}()
			within(manners, answered)
		}
		return none, interrupted
	}
	if err != nil {
		return none, s.explain(err)
	}
	return response, nil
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
		case <-s.agent.Done():
			if within(manners, answered) {
				return nil
			}
			return s.exited()
		case <-time.After(s.options.IdleTimeout):
			return s.failure(job.Timeout, "was silent for %s", s.options.IdleTimeout)
		case <-total:
			return s.failure(job.Timeout, "did not finish within %s", s.options.Timeout)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// explain tells an agent's own error from the one that the SDK makes up for a
// broken pipe.
func (s *Session) explain(err error) error {
	answer, ok := errors.AsType[*acp.RequestError](err)
	if !ok {
		return s.failure(job.CoderFailed, "failed: %v", err)
	}
	if answer.Message == acp.NewInternalError(nil).Message && within(3*manners, s.agent.Done()) {
		return s.exited()
	}
	message, _, _ := strings.Cut(answer.Message, "\n")
	failure := s.failure(job.CoderFailed, "answered with an error: %.300s", message)
	failure.Output = process.Last(failure.Output+"\n"+answer.Error(), job.MaxOutput)
	return failure
}

func (s *Session) exited() error {
	status := "exit status 0"
	if err := s.agent.Wait(); err != nil {
		status = err.Error()
	}
	if s.id == "" {
		return s.failure(job.CoderFailed, "ended before it opened an ACP session (%s)", status)
	}
	return s.failure(job.CoderFailed, "ended in the middle of its turn (%s)", status)
}

func (s *Session) failure(class job.FailureClass, format string, args ...any) *job.Failure {
	return &job.Failure{
		Class:  class,
		Reason: "the coder " + s.name + " " + fmt.Sprintf(format, args...),
		Output: process.Last(s.client.lastMessage()+"\n"+s.stderr.String(), job.MaxOutput),
	}
}
