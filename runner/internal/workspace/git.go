package workspace

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"os"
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
	input   string
	timeout time.Duration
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
		},
		timeout: localTimeout,
	}
}

func (g git) with(variables ...string) git {
	g.env = slices.Concat(g.env, variables)
	return g
}

func (g git) reading(input string) git {
	g.input = input
	return g
}

// authorized passes the header in the environment, where other users cannot
// read it and nothing stores it.
func (g git) authorized(authorization string) git {
	g.timeout = remoteTimeout
	g.config = slices.Concat(g.config, []setting{
		{"http.extraHeader", "Authorization: " + authorization},
		{"http.followRedirects", "false"}, // the header would follow too
		{"http.lowSpeedLimit", "1"},
		{"http.lowSpeedTime", "120"},
	})
	return g
}

func basic(credential job.Credential) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+credential.Token))
}

// run returns the standard output, also on failure.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, g.timeout)
	defer cancel()
	env := append(slices.Clone(g.env), fmt.Sprint("GIT_CONFIG_COUNT=", len(g.config)))
	for i, s := range g.config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	var stdout bytes.Buffer
	stderr := process.NewTail(job.MaxOutput)
	err := process.Run(ctx, process.Command{
		Args: append([]string{"git"}, args...), Dir: g.dir, Env: env,
		Stdin: strings.NewReader(g.input), Stdout: &stdout, Stderr: stderr,
	})
	if err == nil {
		return stdout.String(), nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return stdout.String(), fmt.Errorf("git %s: %w\n%s", args[0], err, stderr)
}

func (g git) do(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, args...)
	return err
}

func (g git) sha(ctx context.Context, args ...string) (job.SHA, error) {
	out, err := g.run(ctx, args...)
	return job.SHA(strings.TrimSpace(out)), err
}

// records splits the output of a command that was given -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
