package workspace

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const (
	// localTimeout exists because a worktree can hang git, with a FIFO named .gitignore.
	localTimeout  = 5 * time.Minute
	remoteTimeout = time.Hour
)

// networkVariables tell git how this machine reaches the network.
var networkVariables = []string{
	"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
}

// git runs the runner's own git commands, deaf to the user's and the system's
// configuration. Its methods return changed copies.
type git struct {
	dir     string
	env     []string
	config  []setting
	input   io.Reader
	timeout time.Duration
	start   process.Starter
}

type setting struct{ key, value string }

func newGit(dir string) git {
	return git{
		dir: dir,
		env: append(process.Environment(networkVariables...),
			"HOME="+os.DevNull, "LC_ALL=C", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
			"GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=http:https"),
		config: []setting{
			{"core.hooksPath", os.DevNull},
			{"core.fsmonitor", "false"},
			// Worktrees borrow the mirror's objects, so none may vanish under them.
			{"gc.auto", "0"},
			{"maintenance.auto", "false"},
			{"core.quotePath", "false"},
		},
		timeout: localTimeout,
		start:   process.Start,
	}
}

func (g git) with(variables ...string) git {
	g.env = slices.Concat(g.env, variables)
	return g
}

// reading gives the next command its standard input.
func (g git) reading(text string) git { return g.readingFrom(strings.NewReader(text)) }

func (g git) readingFrom(input io.Reader) git {
	g.input = input
	return g
}

func (g git) configured(settings ...setting) git {
	g.config = slices.Concat(g.config, settings)
	return g
}

// authorized sends the header to remote's host alone. It is passed in the
// environment, where other users cannot read it and nothing stores it.
func (g git) authorized(remote, authorization string) git {
	g.timeout = remoteTimeout
	return g.configured(
		setting{"http." + site(remote) + ".extraHeader", "Authorization: " + authorization},
		setting{"http." + site(remote) + ".followRedirects", "false"}, // the header would follow too
		setting{"http.lowSpeedLimit", "1"},
		setting{"http.lowSpeedTime", "120"},
	)
}

// site cuts a URL down to "scheme://host/".
func site(remote string) string {
	u, err := url.Parse(remote)
	if err != nil {
		return remote
	}
	return u.Scheme + "://" + u.Host + "/"
}

func basic(credential job.Credential) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+credential.Token))
}

// run returns the standard output, also on failure.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := g.stream(ctx, &stdout, args...)
	return stdout.String(), err
}

// test runs a command whose exit status 1 means no.
func (g git) test(ctx context.Context, args ...string) (out string, yes bool, err error) {
	out, err = g.run(ctx, args...)
	if exitStatus(err) == 1 {
		return out, false, nil
	}
	return out, err == nil, err
}

func exitStatus(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

func (g git) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, g.timeout)
	defer cancel()
	env := append(slices.Clone(g.env), fmt.Sprint("GIT_CONFIG_COUNT=", len(g.config)))
	for i, s := range g.config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	stderr := process.NewTail(job.MaxOutput)
	err := g.start.Run(ctx, process.Command{
		Args: append([]string{"git"}, args...), Dir: g.dir, Env: env,
		Stdin: g.input, Stdout: stdout, Stderr: stderr,
	})
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return fmt.Errorf("git %s: %w\n%s", args[0], err, stderr)
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

func (g git) sha(ctx context.Context, args ...string) (job.SHA, error) {
	out, err := g.run(ctx, args...)
	return job.SHA(strings.TrimSpace(out)), err
}

// CheckGit returns git's version, or why it will not do.
func CheckGit(ctx context.Context) (string, error) {
	const need = "a runner needs git 2.38 or later; install it"
	out, err := newGit("/").run(ctx, "version")
	if err != nil {
		return "", fmt.Errorf("%s: %w", need, err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil || major == 2 && minor < 38 {
		return "", fmt.Errorf("%s in place of %s", need, strings.TrimSpace(out))
	}
	return strings.TrimSpace(out), nil
}

// records splits the output of a command that was given -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
