package tools_test

import (
	"archive/zip"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/tools"
)

func TestMain(m *testing.M) {
	testenv.WithoutDNS()
	m.Run()
}

// registry is named only by a repository's own files.
const registry = "https://registry.example.com"

// fetcher is a real tool that gets a package, and then prints hello.
type fetcher struct {
	programs   []string
	script     string
	repository files
	serve      func(*machine) files
}

var npmProject = files{
	"package.json": `{"dependencies": {"greet": "1.0.0"}}`,
	".npmrc":       "registry=" + registry + "\nfetch-retries=0\naudit=false\nupdate-notifier=false\n",
}

var fetchers = map[string]fetcher{
	"go": {
		programs:   []string{"go"},
		script:     `GOPROXY=` + registry + ` GOSUMDB=off go mod download -modcacherw example.com/greet && cat ~/go/pkg/mod/example.com/greet@v1.0.0/word`,
		repository: files{"go.mod": "module app\ngo 1.21\nrequire example.com/greet v1.0.0\n"},
		serve:      goModule,
	},
	"npm":  {programs: []string{"node", "npm"}, script: `npm install >&2 && node -e 'require("greet")'`, repository: npmProject, serve: npmPackage},
	"pnpm": {programs: []string{"node", "pnpm"}, script: `pnpm install >&2 && node -e 'require("greet")'`, repository: npmProject, serve: npmPackage},
	"cargo": {
		programs: []string{"cargo", "rustc"},
		script:   `cargo fetch && cat ~/.cargo/registry/src/*/greet-1.0.0/word`,
		repository: files{
			"Cargo.toml": "[package]\nname = 'app'\nversion = '0.1.0'\n[dependencies]\ngreet = {version = '1', registry = 'own'}\n", "src/lib.rs": "",
			".cargo/config.toml": "net.retry = 0\nregistries.own.index = 'sparse+" + registry + "/'\n",
		},
		serve: crate,
	},
	"maven": {
		programs: []string{"mvn"},
		script: `mvn -q -B validate -Dmaven.repo.local=m2 -Dmaven.wagon.http.ssl.insecure=true -Daether.connector.https.securityMode=insecure >&2 &&
			grep -o hello m2/acme/greet/1/greet-1.pom`,
		repository: files{"pom.xml": `<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><packaging>pom</packaging>
			<parent><groupId>acme</groupId><artifactId>greet</artifactId><version>1</version><relativePath/></parent>
			<repositories><repository><id>central</id><url>` + registry + `</url></repository></repositories></project>`},
		serve: func(*machine) files {
			return files{"/acme/greet/1/greet-1.pom": `<project><modelVersion>4.0.0</modelVersion><groupId>acme</groupId><artifactId>greet</artifactId>
				<version>1</version><packaging>pom</packaging><name>hello</name></project>`}
		},
	},
	"git": {programs: []string{"git"}, script: `git clone -q ` + registry + `/greet && cat greet/word`, serve: gitRepository},
}

// withoutRustup puts the real Cargo on PATH. That of rustup would look for its toolchain in the empty home.
func withoutRustup(t *testing.T) {
	if sysroot, err := exec.CommandContext(t.Context(), "rustc", "--print", "sysroot").Output(); err == nil {
		t.Setenv("PATH", filepath.Join(strings.TrimSpace(string(sysroot)), "bin")+":"+os.Getenv("PATH"))
	}
}

func TestToolsFetchFromAHostOnlyOnceItIsAllowed(t *testing.T) {
	testenv.Costly(t)
	withoutRustup(t)
	for name, tool := range fetchers {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, tool.programs...)
			internet := m.newInternet(tool.serve(m))
			m.want(m.run("{ "+tool.script+"; } || echo refused", tool.repository), "refused")
			if internet.WasAskedFor("registry.example.com") {
				t.Fatal("a refused request left the runner")
			}
			m.allowed = []job.Host{"*.example.com"}
			m.want(m.run(tool.script, tool.repository), "hello")
		})
	}
}

// newInternet is named as the proxy in npm's settings alone, which the runner then uses for all.
func (m *machine) newInternet(content files) *testenv.Internet {
	internet := testenv.NewInternet(m, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, found := content[r.URL.Path]; found {
			_, _ = io.WriteString(w, text)
		} else {
			http.NotFound(w, r)
		}
	}))
	m.write(m.home, files{".npmrc": "https-proxy=" + internet.Proxy + "\n"})
	for _, name := range []string{"SSL_CERT_FILE", "NPM_CONFIG_CAFILE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"} {
		m.Setenv(name, internet.Certificate)
	}
	return internet
}

func goModule(m *machine) files {
	var zipped strings.Builder
	archive := zip.NewWriter(&zipped)
	entry, err := archive.Create("example.com/greet@v1.0.0/word")
	m.must(err)
	_, err = io.WriteString(entry, "hello")
	m.must(err)
	m.must(archive.Close())
	const version = "/example.com/greet/@v/v1.0.0"
	return files{version + ".info": `{"Version": "v1.0.0"}`, version + ".mod": "module example.com/greet\n", version + ".zip": zipped.String()}
}

func npmPackage(m *machine) files { return m.npmPackageAt(registry) }

func (m *machine) npmPackageAt(url string) files {
	archive := m.tarball("package", files{"package.json": `{"name": "greet", "version": "1.0.0"}`, "index.js": "console.log('hello')"})
	sum := sha512.Sum512([]byte(archive))
	return files{"/greet.tgz": archive, "/greet": fmt.Sprintf(`{"name": "greet", "dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": "2020-01-01T00:00:00Z"},
		"versions": {"1.0.0": {"name": "greet", "version": "1.0.0", "dist": {"tarball": "%s/greet.tgz", "integrity": "sha512-%s"}}}}`,
		url, base64.StdEncoding.EncodeToString(sum[:]))}
}

func crate(m *machine) files {
	archive := m.tarball("greet-1.0.0", files{"Cargo.toml": "[package]\nname = 'greet'\nversion = '1.0.0'\n", "src/lib.rs": "", "word": "hello"})
	return files{
		"/config.json":          `{"dl": "` + registry + `"}`,
		"/gr/ee/greet":          `{"name": "greet", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "` + digest(archive) + `"}`,
		"/greet/1.0.0/download": archive,
	}
}

// gitRepository is served as plain files.
func gitRepository(m *machine) files {
	m.asUser(`git init -q greet; cd greet; echo hello >word; git add word
		git -c user.name=Pat -c user.email=pat@example.com commit -qm Greet; git update-server-info`)
	served := files{}
	root := filepath.Join(m.home, "greet/.git")
	m.must(filepath.Walk(root, func(path string, _ os.FileInfo, err error) error {
		if content, notFile := os.ReadFile(path); notFile == nil {
			served["/greet"+strings.TrimPrefix(path, root)] = string(content)
		}
		return err
	}))
	return served
}

func (m *machine) registries() *tools.Registries {
	testenv.NeedSandbox(m.T)
	return &tools.Registries{Find: m.kit, Sandbox: m.box, Log: slog.New(slog.NewTextHandler(m.Output(), nil))}
}

func TestToolsSayWhichRegistriesTheyUse(t *testing.T) {
	testenv.Costly(t)
	withoutRustup(t)
	m := newMachine(t, "go", "node", "npm", "cargo", "rustc", "mvn")
	internet := m.newInternet(nil)
	// Drover does not read this variable as a URL, so only Go can have told.
	t.Setenv("GOSUMDB", "sums.example.com+01234567+key")
	registries := m.registries()
	hosts := registries.Hosts()
	if !slices.Contains(hosts, "sums.example.com") || len(m.kit().Hosts) > 0 {
		t.Errorf("the tools name %q, and the settings %q", hosts, m.kit().Hosts)
	}
	if registries.KeepFilesAt("other.example.com") || len(internet.Asked()) > 0 {
		t.Error("a registry was asked before any child used it")
	}

	// Each tool now asks for its own default, and the stand-in answers in its place.
	m.guard = &network.Warden{Registries: registries, Log: registries.Log}
	for name, script := range map[string]string{"npm": "npm view greet --fetch-retries=0", "cargo": "CARGO_NET_RETRY=0 cargo fetch", "mvn": "mvn -B -q compile"} {
		before := len(internet.Asked())
		m.run(script+" >/dev/null 2>&1 || true", firstDependency)
		if len(internet.Asked()) == before {
			t.Errorf("%s was kept from its registry; the tools name %q", name, hosts)
		}
	}
}

// firstDependency is a project that names no registry.
var firstDependency = files{
	"Cargo.toml": "[package]\nname = 'app'\nversion = '0.1.0'\n[dependencies]\ngreet = '1'\n", "src/lib.rs": "",
	"pom.xml": "<project><modelVersion>4.0.0</modelVersion><groupId>acme</groupId><artifactId>app</artifactId><version>1</version></project>",
}

func TestACratesFirstDependencyComesFromWhereTheIndexSays(t *testing.T) {
	testenv.Costly(t)
	withoutRustup(t)
	m := newMachine(t, "cargo", "rustc")
	served := crate(m)
	served["/config.json"] = `{"dl": "https://files.example.com", "api": "https://uploads.example.com"}`
	m.newInternet(served)
	m.write(m.home, files{".cargo/config.toml": "source.crates-io.replace-with = 'own'\nsource.own.registry = 'sparse+" + registry + "/'\n"})
	warden := &network.Warden{Registries: m.registries(), Log: slog.New(slog.DiscardHandler)}
	m.guard = warden
	m.want(m.run(fetchers["cargo"].script+"; git ls-remote https://uploads.example.com || true", firstDependency), "hello")
	m.want(fmt.Sprint(warden.TakeRefusals()), fmt.Sprint([]network.Refusal{{Host: "uploads.example.com"}}))
}

func TestProxiesStayWithTheRunner(t *testing.T) {
	m := newMachine(t)
	t.Setenv("HTTPS_PROXY", "http://first.example:3128")
	t.Setenv("MAVEN_OPTS", "-Xmx1g -Dhttps.proxyHost=first.example")
	m.write(m.home, files{
		".npmrc":           "registry=http://npm.example:4873\nproxy=http://pat:pw@second.example:3128\n",
		".m2/settings.xml": "<settings><proxies><proxy><host>first.example</host></proxy></proxies></settings>",
	})
	kit := m.kit()
	m.want(fmt.Sprint(kit.Hosts, " ", kit.Proxy), "[npm.example:4873] http://pat:pw@second.example:3128")
	m.want(m.run("{ env; cat ~/.npmrc ~/.m2/settings.xml; } | grep example", nil), "registry=http://npm.example:4873")
}
