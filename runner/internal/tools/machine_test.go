package tools_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/secret"
	"github.com/drover/drover/runner/internal/tools"
)

type files map[string]string

// machine is a user with an empty home and no variables, and their runner's folder.
type machine struct {
	*testing.T
	box            *sandbox.Sandbox
	home, dir      string
	secrets        secret.Set
	granted        []string
	named, allowed []job.Host
	guard          network.Guard
	// open has the proxy settings passed on, as they are when the network is open.
	open bool
	// worktree is that of the last command.
	worktree string
}

// newMachine puts only the system's programs and the named ones on PATH.
func newMachine(t *testing.T, programs ...string) *machine {
	testenv.Slow(t)
	m := &machine{T: t, home: t.TempDir(), dir: t.TempDir()}
	m.box = sandbox.New(m.dir, nil)
	if mode := testenv.SandboxMode(); mode != "off" {
		m.must(m.box.Enable(t.Context(), sandbox.Options{Backend: sandbox.Backend(mode)}))
	}
	bin := t.TempDir()
	for _, name := range programs {
		m.must(os.Symlink(testenv.Program(t, name, "see .ci/run"), filepath.Join(bin, name)))
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if name != "TMPDIR" && !strings.HasPrefix(name, "DROVER_TEST_") {
			t.Setenv(name, "")
			m.must(os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", m.home)
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	return m
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) write(dir string, content files) {
	m.Helper()
	for name, text := range content {
		path := filepath.Join(dir, name)
		m.must(os.MkdirAll(filepath.Dir(path), 0o755))
		m.must(os.WriteFile(path, []byte(text), 0o755))
	}
}

func (m *machine) prependPath(dir string) { m.Setenv("PATH", dir+":"+os.Getenv("PATH")) }

func (m *machine) kit() tools.Kit {
	return tools.Find(tools.Options{Worktrees: m.dir, Sandboxed: true, Proxied: !m.open, Secrets: &m.secrets})
}

// run returns the output of a script in a new sandbox and a new worktree, as a job's command has them.
func (m *machine) run(script string, repository files) string {
	m.Helper()
	return m.start(repository, "/bin/sh", "-ec", script)
}

func (m *machine) start(repository files, args ...string) string {
	m.Helper()
	testenv.NeedSandbox(m.T)
	var err error
	m.worktree, err = os.MkdirTemp(m.dir, "worktree")
	m.must(err)
	m.write(m.worktree, repository)
	kit := m.kit()
	view := sandbox.View{Read: m.granted, Write: []string{m.worktree}, Caches: filepath.Join(m.dir, "caches"), Tools: kit.View}
	view.Network, err = m.box.ClosedNetwork(m.Context())
	m.must(err)
	defer view.Network.Network.Close()
	view.Network.Named = slices.Concat(kit.Hosts, m.named)
	view.Network.Allowed = m.allowed
	view.Network.Guard = m.guard
	view.Network.Proxy = kit.Proxy
	var stdout, stderr strings.Builder
	command := process.Command{Args: args, Dir: m.worktree, Env: kit.Env, Stdout: &stdout, Stderr: &stderr}
	if err := m.box.Starter(view).Run(m.Context(), command); err != nil {
		m.Fatalf("%s: %v\n%s%s", args, err, &stdout, &stderr)
	}
	if stderr.Len() > 0 {
		m.Log(&stderr)
	}
	return strings.TrimSpace(stdout.String())
}

func (m *machine) want(got, want string) {
	m.Helper()
	if got != want {
		m.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// freeze fails the test if anything in dir has changed by its end.
func (m *machine) freeze(dir string) {
	list := func() string {
		var listing strings.Builder
		m.must(filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
			if err == nil {
				listing.WriteString(path + " " + info.ModTime().String() + "\n")
			}
			return err
		}))
		return listing.String()
	}
	before := list()
	m.Cleanup(func() { m.want(list(), before) })
}

// proxiedHost is the mirror's name when it is asked as a proxy.
const proxiedHost = "mirror.example"

// mirror serves files on loopback. It is the machine's proxy too, and forwards
// nothing, so that no tool reaches any other host.
type mirror struct {
	url   string
	mu    sync.Mutex
	files files
}

func (m *machine) newMirror() *mirror {
	site := &mirror{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site.mu.Lock()
		content, found := site.files[r.URL.Path]
		site.mu.Unlock()
		if !found || r.URL.IsAbs() && r.URL.Host != proxiedHost {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, content)
	}))
	m.Cleanup(server.Close)
	site.url = server.URL
	for _, name := range []string{"http_proxy", "https_proxy", "HTTPS_PROXY"} {
		m.Setenv(name, server.URL)
	}
	m.Setenv("no_proxy", "127.0.0.1")
	return site
}

// serve replaces all that the mirror has.
func (site *mirror) serve(content files) {
	site.mu.Lock()
	defer site.mu.Unlock()
	site.files = content
}

// tarball returns a .tar.gz with one folder.
func (m *machine) tarball(folder string, content files) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		m.must(archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o755, Size: int64(len(content[name]))}))
		_, err := io.WriteString(archive, content[name])
		m.must(err)
	}
	m.must(errors.Join(archive.Close(), zipped.Close()))
	return out.String()
}

// says is a program that prints text.
func says(text string) string { return "#!/bin/sh\necho " + text + "\n" }
