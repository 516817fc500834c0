package coder

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/login"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
)

// exitGrace is how long an agent has to end a cancelled turn, and then to exit by
// itself. Agents end the commands that they started only when given that chance.
const exitGrace = time.Second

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
	// Readable are folders of View, outside Dir, that the agent gets leave to read.
	Readable []string
	// Servers are the MCP servers of the runner's settings, and PolicyServers the repository's.
	Servers       []Server
	PolicyServers []job.MCPServer
	// ReadOnly refuses every edit that the agent asks leave for.
	ReadOnly bool
	// MayAsk lets the agent end a turn with a question, through its own tool.
	MayAsk bool
	// Steering may be nil.
	Steering Steering
	// Store is a folder for the agent's own record of the session, which otherwise ends
	// with the sandbox. Resume is a session in it to go on with.
	Store  string
	Resume Stored
	// Timeout bounds the time that the agent works, over all turns.
	Timeout time.Duration
	// IdleTimeout bounds the time that it may stay silent.
	IdleTimeout time.Duration
	// Secrets are removed from all that the session returns.
	Secrets *secret.Set
	// Record takes the transcript.
	Record func(job.EntryKind, string)
	// Note takes a sentence for the card. Only a session with MCP servers needs it.
	Note func(...string)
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

	resumable, resumed bool
	exchange           exchange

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
	if err := c.addStore(options.Store, equipped); err != nil {
		equipped.release()
		return nil, fmt.Errorf("make a folder for the coder's session: %w", err)
	}
	equipped.tryServers(ctx, options)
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
	if options.MayAsk {
		s.client.stopTurn = func() { within(exitGrace, s.cancelTurn(context.Background())) }
	}
	s.client.isTemporary = func(path string) bool { return options.Sandbox.IsTemporary(equipped.view, path) }
	s.client.isReadable = func(path string) bool {
		return c.isInSkill(path) || slices.ContainsFunc(options.Readable, func(dir string) bool { return inside(dir, path) })
	}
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
		command.KeepOpen = []*os.File{input, output, s.refreshLock}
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

// Usage is the cost and the tokens that the agent has reported.
func (s *Session) Usage() job.Usage { return job.Usage{CostUSD: s.client.cost(), Tokens: s.tokens} }

// Close ends the agent and all that it started.
func (s *Session) Close() {
	s.stop()
	s.equipment.release()
}

func (s *Session) stop() {
	closeAll(s.input)
	within(exitGrace, s.agent.Done())
	s.kill()
	<-s.agent.Done()
	closeAll(s.output)
}
