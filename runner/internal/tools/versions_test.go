package tools_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/drover/drover/runner/internal/network"
)

// The tests here use the real tools. The versions that those fetch are scripts, from a mirror on loopback.

var (
	unameArch = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	nodeArch  = map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
)

func digest(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// asUser runs a script outside the sandbox.
func (m *machine) asUser(script string) {
	m.Helper()
	command := exec.CommandContext(m.Context(), "/bin/sh", "-ec", script)
	command.Dir = m.home
	if output, err := command.CombinedOutput(); err != nil {
		m.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// wantFetchedOnce runs a script as two jobs, of which the second finds the mirror empty.
func (m *machine) wantFetchedOnce(site *mirror, script string, repository files, want string) {
	m.Helper()
	m.want(m.run(script, repository), want)
	site.serve(nil)
	m.want(m.run(script, repository), want)
}

func TestUsersVersionsComeAndGo(t *testing.T) {
	m := newMachine(t)
	data := t.TempDir()
	t.Setenv("ASDF_DATA_DIR", data)
	m.write(data, files{"installs/lua/5.3/lua": says("5.3"), "installs/lua/5.4/lua": says("5.4"), "shims/lua": says("shim"), "downloads/private": ""})
	m.prependPath(data + "/shims")
	m.want(m.run(`lua; cd "$ASDF_DATA_DIR"; ls; installs/lua/5.4/lua; mkdir installs/lua/5.5; rm shims/lua; ! touch installs/lua/5.4/new`, nil), "shim\ninstalls\nshims\n5.4")

	m.must(os.RemoveAll(data + "/installs/lua/5.3"))
	m.freeze(data)
	m.want(m.run(`lua; ls "$ASDF_DATA_DIR/installs/lua"`, nil), "shim\n5.4\n5.5")
}

func TestLinkInACacheLeadsTheRunnerNowhere(t *testing.T) {
	m := newMachine(t)
	outside := t.TempDir()
	m.freeze(outside)
	m.run(fmt.Sprintf("cd ~/.rustup; ln -s %s toolchains; ln -s %[1]s/file settings.toml", outside), nil)
	m.write(m.home, files{".rustup/toolchains/stable/version": "1\n", ".rustup/settings.toml": "mine"})
	m.want(m.run("cd ~/.rustup; cat toolchains/stable/version settings.toml", nil), "1\nmine")
}

func (m *machine) nodeReleases(versions ...string) files {
	site := files{"/index.tab": "version\tdate\tfiles\tnpm\tv8\tuv\tzlib\topenssl\tmodules\tlts\tsecurity\n"}
	var index []string
	for _, version := range versions {
		name := "node-v" + version + "-linux-" + nodeArch
		archive := m.tarball(name, files{"bin/node": says("v" + version), "bin/npm": says("10.0.0")})
		site["/v"+version+"/"+name+".tar.gz"] = archive
		site["/v"+version+"/SHASUMS256.txt"] = digest(archive) + "  " + name + ".tar.gz\n"
		site["/index.tab"] += "v" + version + "\t2024-01-01\tlinux-" + nodeArch + "\t-\t-\t-\t-\t-\t-\t-\t-\n"
		index = append(index, fmt.Sprintf(`{"version": "v%s", "date": "2024-01-01", "files": ["linux-%s"]}`, version, nodeArch))
	}
	site["/index.json"] = "[" + strings.Join(index, ",") + "]"
	return site
}

func TestMise(t *testing.T) {
	for _, setup := range []string{"shims", "activated"} {
		t.Run(setup, func(t *testing.T) {
			m := newMachine(t, "mise")
			site := m.newMirror()
			site.serve(m.nodeReleases("22.1.0", "20.1.0"))
			config := filepath.Join(m.home, ".config")
			if setup == "shims" {
				config = t.TempDir()
				t.Setenv("XDG_CONFIG_HOME", config)
				t.Setenv("MISE_DATA_DIR", m.home+"/moved")
				m.prependPath(m.home + "/moved/shims")
			}
			m.write(config, files{"mise/config.toml": fmt.Sprintf(
				"tools.node = '20'\nenv.KEY = 'planted'\n[settings]\nuse_versions_host = false\nnode.gpg_verify = false\nnode.mirror_url = '%s/'", site.url)})
			m.asUser("mise install")
			m.freeze(m.home)

			m.want(m.run(`node; echo "[$KEY]"`, nil), "v20.1.0\n[]")
			pinned := files{"mise.toml": "tools.node = '22.1.0'\nenv.FLAVOUR = 'mint'\n"}
			m.wantFetchedOnce(site, `node; echo "$FLAVOUR"`, pinned, "v22.1.0\nmint")
			m.want(m.run("node", files{".tool-versions": "nodejs 22.1.0\n"}), "v22.1.0")
		})
	}
}

func TestNvm(t *testing.T) {
	script, err := os.ReadFile(os.Getenv("DROVER_TEST_NVM"))
	if err != nil {
		t.Skip("no package has nvm; set DROVER_TEST_NVM to the path of an nvm.sh")
	}
	m := newMachine(t, "curl", "xz")
	site := m.newMirror()
	releases := m.nodeReleases("22.1.0")
	name := "node-v22.1.0-linux-" + nodeArch + ".tar"
	m.write(m.home, files{name + ".gz": releases["/v22.1.0/"+name+".gz"]})
	m.asUser("gunzip *.gz; xz *.tar")
	archive, err := os.ReadFile(filepath.Join(m.home, name+".xz"))
	m.must(err)
	releases["/v22.1.0/"+name+".xz"] = string(archive)
	releases["/v22.1.0/SHASUMS256.txt"] = digest(string(archive)) + "  " + name + ".xz\n"
	site.serve(releases)
	dir := t.TempDir()
	t.Setenv("NVM_DIR", dir)
	t.Setenv("NVM_NODEJS_ORG_MIRROR", "http://"+proxiedHost) // It takes no port.
	m.write(dir, files{"nvm.sh": string(script), "versions/node/v18.2.0/bin/node": says("v18.2.0"), "alias/lts/hydrogen": "v18.2.0\n"})
	m.freeze(dir)

	m.want(m.run("node", files{".nvmrc": "lts/hydrogen\r\n"}), "v18.2.0")
	m.wantFetchedOnce(site, "node", files{".nvmrc": "22\n"}, "v22.1.0")
}

func TestAgentKeepsItsNodeWhileItsCommandsGetThePinnedOne(t *testing.T) {
	m := newMachine(t, "mise", "node")
	m.newMirror()
	m.write(m.home, files{
		".local/share/mise/installs/node/12.0.0/bin/node": says("v12.0.0"),
		"bin/agent": "#!/usr/bin/env node\nconsole.log('agent ran ' + require('child_process').execSync('node'))",
	})
	m.prependPath(m.home + "/bin")
	m.want(m.start(files{".tool-versions": "node 12.0.0\n"}, m.home+"/bin/agent"), "agent ran v12.0.0")
}

func TestRustupFetchesAPinnedToolchain(t *testing.T) {
	if _, err := exec.LookPath("rustup"); err != nil {
		t.Skip("neither Debian 12 nor conda-forge has rustup; put one on PATH")
	}
	m := newMachine(t, "rustup")
	site := m.newMirror()
	host := unameArch + "-unknown-linux-gnu"
	releases := files{}
	for _, version := range []string{"1.70.0", "1.80.0"} {
		archive := m.tarball("rustc", files{
			"rust-installer-version": "3\n", "components": "rustc\n", "rustc/manifest.in": "file:bin/rustc\n", "rustc/bin/rustc": says(version),
		})
		target := fmt.Sprintf("{available = true, url = '%s/%s.tar.gz', hash = '%s', components = [{pkg = 'rustc', target = '%s'}]}", site.url, version, digest(archive), host)
		manifest := fmt.Sprintf("manifest-version = '2'\ndate = '2024-01-01'\npkg.rust = {version = '%s', target.%s = %s}\n"+
			"pkg.rustc = {version = '%[1]s', target.%[2]s = %[3]s}\n", version, host, target)
		releases["/"+version+".tar.gz"] = archive
		releases["/dist/channel-rust-"+version+".toml"] = manifest
		releases["/dist/channel-rust-"+version+".toml.sha256"] = digest(manifest)
	}
	site.serve(releases)
	t.Setenv("RUSTUP_DIST_SERVER", site.url)
	m.asUser(`mkdir -p .cargo/bin; ln -s "$(command -v rustup)" .cargo/bin/rustc; rustup toolchain install --no-self-update 1.70.0; rustup default 1.70.0`)
	m.prependPath(m.home + "/.cargo/bin")
	m.freeze(m.home)

	m.wantFetchedOnce(site, "rustc", files{"rust-toolchain.toml": "[toolchain]\nchannel = '1.80.0'\n"}, "1.80.0")
	m.want(m.run("rustc; rustup default 1.80.0 >&2", nil), "1.70.0")
	m.want(m.run("rustc", nil), "1.70.0")
}

func TestUvFetchesAPinnedPython(t *testing.T) {
	m := newMachine(t, "uv")
	site := m.newMirror()
	releases := files{}
	var downloads []string
	for _, patch := range []string{"1", "2"} {
		releases["/"+patch+".tar.gz"] = m.tarball("python", files{
			"bin/python3.12": says("3.12." + patch), "lib/python3.12/_sysconfigdata__linux_.py": "# system configuration generated and used by the sysconfig module\nbuild_time_vars = {}\n",
		})
		downloads = append(downloads, fmt.Sprintf(`"%s": {"name": "cpython", "arch": {"family": %q}, "os": "linux", "libc": "gnu",
			"major": 3, "minor": 12, "patch": %[1]s, "url": "%[3]s/%[1]s.tar.gz"}`, patch, unameArch, site.url))
	}
	site.serve(releases)
	m.write(m.home, files{
		"downloads.json":     "{" + strings.Join(downloads, ",") + "}",
		".config/uv/uv.toml": fmt.Sprintf("python-downloads-json-url = '%s/downloads.json'", m.home),
	})
	m.named = network.HostsIn(site.url) // The list of downloads is no setting.
	m.asUser("uv python install 3.12.1")
	m.freeze(m.home)
	m.wantFetchedOnce(site, `uv python install; for python in "$(uv python dir)"/cpython-3.12.*/bin/python3.12; do "$python"; done`,
		files{".python-version": "3.12.2\n"}, "3.12.1\n3.12.2")
}

func TestGoFetchesAPinnedToolchain(t *testing.T) {
	m := newMachine(t, "go")
	m.newMirror()
	version := "v0.0.1-go1.99.0.linux-" + runtime.GOARCH
	var zipped strings.Builder
	archive := zip.NewWriter(&zipped)
	for _, name := range []string{"bin/go", "bin/gofmt", "pkg/tool/compile", "lib/none"} {
		entry, err := archive.Create("golang.org/toolchain@" + version + "/" + name)
		m.must(err)
		_, err = entry.Write([]byte(says("go1.99.0")))
		m.must(err)
	}
	m.must(archive.Close())
	// Go takes a toolchain that its checksum database lacks only from a folder.
	proxy := t.TempDir()
	m.write(proxy, files{"golang.org/toolchain/@v/" + version + ".zip": zipped.String()})
	m.write(m.home, files{".config/go/env": "GOPROXY=file://" + proxy + "\nGOSUMDB=off\nGOFLAGS=-modcacherw\nGOTOOLCHAIN=auto\n"})
	m.Cleanup(func() { m.must(exec.Command("/bin/chmod", "-R", "u+w", m.dir).Run()) }) //nolint:noctx // The test's context has ended.
	m.freeze(m.home)

	pinned := files{"go.mod": "module app\ngo 1.99.0\n"}
	m.want(m.run("go version", pinned), "go1.99.0")
	m.must(os.RemoveAll(proxy))
	m.want(m.run("go version", pinned), "go1.99.0")
}

func TestCorepackFetchesAPinnedPackageManager(t *testing.T) {
	m := newMachine(t, "node", "corepack")
	site := m.newMirror()
	site.serve(files{
		"/pnpm/9.9.9": `{"dist": {"tarball": "` + site.url + `/pnpm/-/pnpm-9.9.9.tgz"}}`,
		"/pnpm/-/pnpm-9.9.9.tgz": m.tarball("package", files{
			"package.json": `{"name": "pnpm", "bin": {"pnpm": "bin/pnpm.cjs"}}`, "bin/pnpm.cjs": "console.log('9.9.9')",
		}),
	})
	t.Setenv("COREPACK_NPM_REGISTRY", site.url)
	t.Setenv("COREPACK_INTEGRITY_KEYS", "0")
	m.freeze(m.home)
	m.wantFetchedOnce(site, "corepack pnpm", files{"package.json": `{"packageManager": "pnpm@9.9.9"}`}, "9.9.9")
}

func TestPnpmKeepsItsStoreOutOfTheWorktree(t *testing.T) {
	m := newMachine(t, "node", "pnpm")
	site := m.newMirror()
	site.serve(m.npmPackageAt(site.url))
	m.write(m.home, files{".npmrc": "registry=" + site.url + "\nupdate-notifier=false\n"})
	m.wantFetchedOnce(site, `pnpm install --prefer-offline >&2; node -e 'require("greet")'; ls -A`,
		files{"package.json": `{"dependencies": {"greet": "1.0.0"}}`}, "hello\nnode_modules\npackage.json\npnpm-lock.yaml")
}

func TestBundlersGemsOutlastSetup(t *testing.T) {
	m := newMachine(t, "ruby", "gem", "bundle")
	site := m.newMirror()
	m.write(m.home, files{
		"greet/lib/greet.rb":  "puts 'hello'",
		"greet/greet.gemspec": `Gem::Specification.new("greet", "1.0.0") { |s| s.summary = "-"; s.authors = ["-"]; s.files = ["lib/greet.rb"] }`,
		".bundle/config":      "BUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: \"" + site.url + "\"\n",
	})
	m.asUser("cd greet; gem build")
	gem, err := os.ReadFile(m.home + "/greet/greet-1.0.0.gem")
	m.must(err)
	info := "---\n1.0.0 |checksum:" + digest(string(gem)) + "\n"
	site.serve(files{"/versions": "---\ngreet 1.0.0 0\n", "/info/greet": info, "/gems/greet-1.0.0.gem": string(gem)})
	m.freeze(m.home)

	repository := files{"Gemfile": "source 'https://gems.example'\ngem 'greet'\n"}
	m.want(m.run("bundle install >&2; ls -A", repository), "Gemfile\nGemfile.lock")
	site.serve(nil)
	m.want(m.run("bundle exec ruby -rgreet -e ''", repository), "hello")
}

func TestJobsShareANewCacheAtOnce(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{".asdf/installs/lua/5.4/lua": says("5.4"), ".asdf/shims/lua": "#!/bin/sh\nexec ~/.asdf/installs/lua/5.4/lua"})
	m.prependPath(m.home + "/.asdf/shims")
	var jobs sync.WaitGroup
	for range 6 {
		jobs.Go(func() {
			t.Run("job", func(t *testing.T) {
				job := &machine{T: t, home: m.home, dir: m.dir, box: m.box}
				job.want(job.run("lua", nil), "5.4")
			})
		})
	}
	jobs.Wait()
}
