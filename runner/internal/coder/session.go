package coder

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/attachment"
	"github.com/drover/drover/runner/internal/login"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
)

// manners is how long an agent has to end a cancelled turn, and then to exit by
// itself. Agents end the commands that they started only when given that chance.
const manners = time.Second

// Options are the surroundings of a session.
type Options struct {
	// Dir is the worktree, with no symbolic link in its path.
	Dir string
	// Env is added to by the coder's own.
	Env     []string
	Sandbox *sandbox.Sandbox
	// View is added to by the coder's own files.
	View   sandbox.View
	Logins *login.Keeper
	// Servers are the MCP servers of the runner's settings, and PolicyServers the repository's.
	Servers       []Server
	PolicyServers []job.MCPServer
	// ReadOnly refuses every edit that the agent asks leave for.
	ReadOnly bool
	// Timeout bounds the time that the agent works, over all turns.
	Timeout time.Duration
	// IdleTimeout bounds the time that it may stay silent.
	IdleTimeout time.Duration
	// Secrets are removed from all that the session returns.
	Secrets *secret.Set
	// Record takes the transcript.
	Record func(job.EntryKind, string)
	// Spend takes each rise in cost or tokens, as the agent reports it.
	Spend func(job.Usage)
	Log   *slog.Logger
}

// Session is one conversation with a running agent. Its errors are a
// *job.Failure, a *ProviderError, or the cause with which the context ended.
type Session struct {
	coder       Coder
	options     Options
	client      *client
	conn        *acp.Connection
	id          acp.SessionId
	takesImages bool
	model       string

	equipment *equipment
	// servers are the MCP servers that the agent is given.
	servers []acp.McpServer
	// refreshLock is set in a session that refreshes the user's login.
	refreshLock *os.File

	worked time.Duration
	tokens int64
	// carryOns counts how often in this turn the agent was told to go on.
	carryOns int
	// reachedModel says that an earlier turn has ended well.
	reachedModel bool
	// recorded is the kind of the agent's last entry in the transcript.
	recorded job.EntryKind

	agent         *process.Process
	kill          context.CancelFunc
	input, output *os.File
	stderr        *process.Tail
}

// Open starts the agent and a session in it. The caller must Close it.
func (c Coder) Open(ctx context.Context, options Options) (*Session, error) {
	equipped, err := c.equip(ctx, options)
	if err != nil {
		return nil, err
	}
	var s *Session
	err = equipped.login.retrying(ctx, func(bool) error {
		s = c.newSession(options, equipped)
		return s.open(ctx)
	})
	if err != nil {
		equipped.release()
		return nil, err
	}
	return s, nil
}

func (c Coder) newSession(options Options, equipped *equipment) *Session {
	s := &Session{coder: c, options: options, equipment: equipped}
	s.client = newClient(options.Dir, options.Log, s.record)
	s.client.readOnly = options.ReadOnly
	s.client.spend = options.Spend
	s.client.isTemporary = func(path string) bool { return options.Sandbox.IsTemporary(equipped.view, path) }
	s.client.isInSkill = c.isInSkill
	// Longer than what is shown of it, so that no secret is cut in two before it is masked.
	s.stderr = process.NewTail(4 * job.MaxOutput)
	return s
}

func (s *Session) open(ctx context.Context) error {
	if err := s.start(ctx); err != nil {
		return s.failure(job.CoderFailed, "would not start: %v", err)
	}
	err := s.greet(ctx)
	if err != nil {
		s.stop()
	}
	return err
}

// record is called under the client's lock. The pieces of one message share a look at the login.
func (s *Session) record(kind job.EntryKind, text string) {
	if kind != s.recorded || kind == job.OutputEntry {
		s.relearnLogin()
	}
	s.recorded = kind
	s.options.Record(kind, text)
}

// relearnLogin comes before text leaves that may quote a token that the agent has just refreshed.
func (s *Session) relearnLogin() {
	s.options.Secrets.AddFiles(slices.Concat(s.coder.Logins(), s.coder.State))
}

func (s *Session) start(ctx context.Context) error {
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
	command := process.Command{
		Args: s.equipment.command(s.coder.args), Dir: s.options.Dir, Env: s.equipment.env,
		Stdin: stdin, Stdout: stdout, Stderr: io.MultiWriter(s.stderr, &logReader{client: s.client}),
	}
	if s.refreshLock != nil {
		// The agent must not notice that the runner has died, or it would exit with a new token unsaved.
		command.Linger = refreshLinger
		command.Held = []*os.File{input, output, s.refreshLock}
		command.Stderr = nil
	}
	s.agent, err = s.options.Sandbox.Starter(s.equipment.view)(alive, command)
	if err != nil {
		kill()
		closeAll(input, output)
		return err
	}
	s.kill, s.input, s.output = kill, input, output
	// Reading starts only once the SDK's chatter has been turned off.
	reader := newInbox(output, func(method string, params json.RawMessage) {
		_, _ = s.client.handle(alive, method, params) // A notification gets no answer.
	})
	s.conn = acp.NewConnection(s.client.handle, input, reader)
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	close(reader.released)
	return nil
}

// TakesImages reports whether the agent can be shown images.
func (s *Session) TakesImages() bool { return s.takesImages }

// Prompt runs one turn, and returns the last messages of the agent's reply.
func (s *Session) Prompt(ctx context.Context, text string, images ...attachment.Image) ([]string, error) {
	var reply []string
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
	s.carryOns = 0
	stop, err := s.send(ctx, text, images)
	for err == nil && s.carryOns < maxCarryOns {
		carryOn := s.client.takeCarryOn()
		if carryOn == "" {
			break
		}
		s.carryOns++
		stop, err = s.send(ctx, carryOn, nil)
	}
	if s.relearnLogin(); err == nil {
		err = s.judgeTurn(stop)
	}
	s.reachedModel = s.reachedModel || err == nil
	reply := s.client.endTurn()
	for i, message := range reply {
		reply[i] = s.options.Secrets.Redact(message)
	}
	return reply, err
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

// Usage is the cost and the tokens that the agent has reported.
func (s *Session) Usage() job.Usage { return job.Usage{CostUSD: s.client.cost(), Tokens: s.tokens} }

// Close ends the agent and all that it started.
func (s *Session) Close() {
	s.stop()
	s.equipment.release()
}

func (s *Session) stop() {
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
			s.cancelTurn(ctx)
			within(manners, answered)
		}
		return none, interrupted
	}
	if err != nil {
		return none, s.explain(err)
	}
	return response, nil
}

func (s *Session) cancelTurn(ctx context.Context) {
	go func() { // an agent that has stopped reading would block this until Close
		_ = s.conn.SendNotification(context.WithoutCancel(ctx), acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id})
	}()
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
		case <-s.answerLost():
			s.options.Log.Warn("interrupted a step in which the coder hung")
			s.client.noteInterruption()
			s.cancelTurn(ctx)
		case <-s.agent.Done():
			if within(manners, answered) {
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
