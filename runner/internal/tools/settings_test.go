package tools_test

import (
	"encoding/pem"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestVariables(t *testing.T) {
	const same, none = "the same", "none"
	for variable, want := range map[string]string{
		"HTTPS_PROXY=http://pat:pl@nt/ed@proxy.example:3128":             "http://proxy.example:3128",
		"http_proxy=pat:planted@proxy.example:3128":                      "proxy.example:3128",
		"no_proxy=localhost,.example":                                    same,
		"GOPROXY=https://a.example:8443/go,https://p:x,y@b.example|off":  "https://a.example:8443/go,https://b.example|off",
		"GOFLAGS=-mod=mod -tags=a,b":                                     same,
		"npm_config_registry=https://planted@npm.example/@scope/":        "https://npm.example/@scope/",
		"NPM_CONFIG_REGISTRY=https://npm.example/xK3f9QmZp2Lw8RtYv/team": "https://npm.example/redacted/team",
		"PIP_INDEX_URL=https://pat:plan/ted@pypi.example/simple":         "https://pypi.example/simple",
		"PIP_INDEX_URL=https://[::1]:8443/feed@Local/simple":             same,
		"PIP_EXTRA_INDEX_URL=https://a.example/?key=planted https://b/":  "https://a.example/ https://b/",
		"UV_DEFAULT_INDEX=https://pypi.example/known-secret/simple":      "https://pypi.example/[redacted]/simple",
		"UV_INDEX=corp=https://pat:planted@pypi.example/simple":          "corp=https://pypi.example/simple",
		"CARGO_REGISTRIES_CORP_INDEX=sparse+https://crates.example/":     same,
		"BUNDLE_MIRROR__ALL=https://pat:planted@gems.example":            "https://gems.example",
		"MAVEN_OPTS=-Xmx2g -Dhttps.proxyHost=p -Dhttps.proxyPassword=x":  "-Xmx2g -Dhttps.proxyHost=p",
		"COREPACK_INTEGRITY_KEYS=":                                       same,
		"MISE_NODE_VERSION=22":                                           same,

		"PIP_INDEX_URL=https://pypi.example/0A1B2C3D-0000-4000-8000-00000000ABCD/simple": "https://pypi.example/redacted/simple",

		"UV_INDEX_CORP_PASSWORD=planted":          none,
		"UV_PUBLISH_TOKEN=planted":                none,
		"CARGO_REGISTRIES_CORP_TOKEN=planted":     none,
		"npm_config__auth=planted":                none,
		"YARN_NPM_AUTH_IDENT=planted":             none,
		"COREPACK_NPM_TOKEN=planted":              none,
		"BUNDLE_MIRROR__EXAMPLE__COM=pat:planted": none,
		"COMPOSER_AUTH=planted":                   none,
		"MISE_GITHUB_TOKEN=planted":               none,
		"GOAUTH=planted":                          none,
		"GOOGLE_API_KEY=planted":                  none,
		"UV_SOMETHING_NEW=planted":                none,
	} {
		t.Run(variable, func(t *testing.T) {
			m := newMachine(t)
			m.open = true
			m.secrets.Add("known-secret")
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
			got := none
			for _, passed := range m.kit().Env {
				if text, found := strings.CutPrefix(passed, name+"="); found {
					got = text
				}
			}
			m.want(got, strings.Replace(want, same, value, 1))
		})
	}
}

// Every credential in these is "planted".
var settingsFiles = []struct {
	path, content string
	want          []string
}{
	{".npmrc", "; _auth=planted\nregistry = https://pat:planted@npm.example/\n@corp:registry=${REGISTRY}\n//npm.example/:_authToken=planted\n" +
		"//npm-mirror:4873/:_authToken=planted\n//npm.example/repository/npm-mirror:_auth=planted\n" +
		"_password=planted\nkey=planted\nfund=false # planted\n", []string{"registry = https://npm.example/\n@corp:registry=https://corp.example/\nfund=false\n"}},
	{".gitconfig", "[http]\n\tproxy = pat:planted@proxy.example:80\n\textraHeader = planted\n[url \"https://planted@git.example\"]\n\tinsteadOf = x\n" +
		"[http \"https://planted@git.example\"]\n\tsslVerify = false\n", []string{"[http]\nproxy = proxy.example:80\n."}},
	{".condarc", "channels: [https://conda.example/t/planted/team]\n", []string{"https://conda.example/team"}},
	{".yarnrc", "registry \"https://npm.example\"\n\"@corp:registry\" \"https://corp.example\"\n\"//npm.example/:_authToken\" planted\n" +
		"\"//mirror:4873/:_authToken\" planted\nelectron_mirror \"https://electron.example\"\n",
		[]string{`electron_mirror "https://electron.example"`, `registry "https://npm.example"`, `"@corp:registry" "https://corp.example"`}},
	{".yarnrc.yml", "npmAuthToken: planted\nnpmScopes:\n  corp:\n    npmRegistryServer: https://corp.example\n    npmAuthIdent: planted\n",
		[]string{"corp:", "npmRegistryServer: https://corp.example"}},
	{".bunfig.toml", "[install.scopes]\ncorp = { token = 'planted', url = 'https://corp.example' }\n", []string{`url = "https://corp.example"`}},
	{".config/go/env", "GOPROXY=https://pat:planted@go.example,direct\nGOAUTH=planted\nGOFLAGS=-trimpath -tags=a\n",
		[]string{"GOPROXY=https://go.example,direct\nGOFLAGS=-trimpath -tags=a\n"}},
	{".config/pip/pip.conf", "[global]\n  timeout: 60\n  extra-index-url =\n    https://pat:planted@a.example\n    https://b.example\n  client-cert =\n    index planted\n",
		[]string{"[global]\ntimeout: 60\nextra-index-url = https://a.example https://b.example\n"}},
	{".config/uv/uv.toml", "native-tls = true\n[[index]]\nurl = 'https://pat:planted@pypi.example'\ndefault = true\n",
		[]string{"native-tls = true", "[[index]]", `url = "https://pypi.example"`, "default = true"}},
	{".cargo/config.toml", "[source.crates-io]\nreplace-with = 'corp'\n[registries.corp]\nindex = 'sparse+https://crates.example/'\ntoken = 'planted'\n[env]\nA = 'planted'\n",
		[]string{"[source.crates-io]", `replace-with = "corp"`, `index = "sparse+https://crates.example/"`}},
	{".m2/settings.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><!-- planted -->
		<servers><server><id>corp</id><password>planted</password></server></servers>
		<proxies><proxy><host>proxy.example</host><username>planted</username></proxy></proxies>
		<mirrors><mirror><id>corp</id><url>https://pat:planted@maven.example</url><mirrorOf>*</mirrorOf></mirror></mirrors>
		<profiles><profile><properties><sonar.login>planted</sonar.login></properties>
		<pluginRepositories><pluginRepository><url>https://plugins.example</url></pluginRepository></pluginRepositories></profile></profiles></settings>`,
		[]string{"<host>proxy.example</host>", "<url>https://maven.example</url>", "<mirrorOf>*</mirrorOf>", "https://plugins.example"}},
	{".gradle/gradle.properties", "systemProp.https.proxyHost=proxy.example\nsystemProp.https.proxyPassword=planted\nsigningKey=a\\\n  org.gradle.daemon planted\n" +
		"org.gradle.jvmargs=-Xmx2g -Dkey=planted\n", []string{"systemProp.https.proxyHost=proxy.example\norg.gradle.jvmargs=-Xmx2g\n"}},
	{".bundle/config", "---\nBUNDLE_GEMS__EXAMPLE: \"pat:planted\"\nBUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: \"https://pat:planted@mirror.example\"\n",
		[]string{"BUNDLE_MIRROR__HTTPS://GEMS__EXAMPLE/: https://mirror.example"}},
	{".gemrc", ":sources:\n- https://planted@gems.example/\n:rubygems_api_key: planted\ngem: --no-document\n",
		[]string{":sources:\n", "- https://gems.example/", "gem: --no-document"}},
	{".nuget/NuGet/NuGet.Config", `<configuration><packageSources><clear/><add key="corp.feed" value="https://nuget.example/index.json"/></packageSources>
		<packageSourceCredentials><corp><add key="ClearTextPassword" value="planted"/></corp></packageSourceCredentials>
		<config><add key="http_proxy" value="http://proxy.example"/><add key="http_proxy.password" value="planted"/></config>
		<apikeys><add key="https://nuget.example" value="planted"/></apikeys></configuration>`,
		[]string{"<clear>", `<add key="corp.feed" value="https://nuget.example/index.json">`, `value="http://proxy.example"`}},
	{".config/composer/config.json", `{"config": {"github-oauth": {"example": "planted"}},
		"repositories": [{"type": "composer", "url": "https://php.example", "options": {"http": {"header": ["planted"]}}}, {"packagist.org": false}]}`,
		[]string{`[{"type":"composer","url":"https://php.example"},{"packagist.org":false}]`}},
	{".config/mise/config.toml", "[tools]\nnode = ['22', '20']\n'npm:x' = { version = '1', install_env = { A = 'planted' } }\n[env]\nA = 'planted'\n",
		[]string{`node = ["22", "20"]`, `version = "1"`}},
}

func TestSettingsFilesAreCopiedWithoutCredentials(t *testing.T) {
	asSaved := map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Windows": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	}
	for _, file := range settingsFiles {
		for style, save := range asSaved {
			t.Run(file.path+"/"+style, func(t *testing.T) {
				m := newMachine(t)
				m.open = true
				t.Setenv("REGISTRY", "https://pat:planted@corp.example/")
				m.write(m.home, files{file.path: save(file.content)})
				got := m.run("cat ~/"+file.path+"; echo .", nil)
				missing := slices.ContainsFunc(file.want, func(want string) bool { return !strings.Contains(got, want) })
				if missing || strings.Contains(got, "planted") {
					t.Errorf("got:\n%s\nwant %q, and nothing planted", got, file.want)
				}
			})
		}
	}
}

func TestSystemWideSettingsLoseOnlyTheirCredentials(t *testing.T) {
	m := newMachine(t)
	prefix := t.TempDir()
	m.prependPath(prefix + "/bin")
	m.write(prefix, files{"bin/node": says("node"), "lib/a": "", "etc/npmrc": "registry=https://npm.example\nloglevel=warn\n"})
	m.want(m.run("cat "+prefix+"/etc/npmrc", nil), "registry=https://npm.example\nloglevel=warn")

	m.write(prefix, files{"etc/npmrc": "registry=https://npm.example\n//npm.example/:_authToken=planted-0123456789\n"})
	m.want(m.run(`cat "$NPM_CONFIG_GLOBALCONFIG"; ! grep -s planted `+prefix+"/etc/npmrc", nil), "registry=https://npm.example")
}

func TestBrokenSettingsAreNamedAndNotQuoted(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{".cargo/config.toml": "token = planted"})
	problems := m.kit().Problems
	if len(problems) != 1 {
		t.Fatalf("problems: %v", problems)
	}
	m.want(problems[0].Error(), m.home+"/.cargo/config.toml has a syntax error, so its settings are not passed on")
	m.want(m.run("ls ~/.cargo", nil), "git\nregistry")
}

func TestGrantGivesTheRealFile(t *testing.T) {
	m := newMachine(t)
	m.write(m.home, files{"dotfiles/npmrc": "_auth=planted\n", ".m2/settings.xml": "<planted/>"})
	m.must(os.Symlink("dotfiles/npmrc", filepath.Join(m.home, ".npmrc")))
	m.want(m.run("cat ~/.npmrc", nil), "")
	m.granted = []string{filepath.Join(m.home, ".npmrc"), filepath.Join(m.home, ".m2")}
	m.want(m.run("cat ~/.npmrc ~/.m2/settings.xml", nil), "_auth=planted\n<planted/>")
}

func TestFilesThatSettingsNameAreShown(t *testing.T) {
	m := newMachine(t)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("public")}))
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("planted")}))
	m.write(m.home, files{"my certs/ca.pem": "ca\n", "my certs/other": "", "npm.pem": "npm\n", "both.pem": key + certificate, "jdk/release": "21\n", "diary": ""})
	m.write(m.home, files{".npmrc": "cafile=~/npm.pem\n"})
	t.Setenv("NODE_EXTRA_CA_CERTS", m.home+"/my certs/ca.pem")
	t.Setenv("SSL_CERT_FILE", m.home+"/both.pem")
	t.Setenv("JAVA_HOME", m.home+"/jdk")
	t.Setenv("PIP_FIND_LINKS", m.home)
	got := m.run(`cat "$NODE_EXTRA_CA_CERTS" ~/npm.pem "$SSL_CERT_FILE" "$JAVA_HOME/release"; ls ~/"my certs"; test ! -e ~/diary`, nil)
	m.want(got, "ca\nnpm\n"+certificate+"21\nca.pem")
}

func TestMovedFoldersKeepTheirLoginsToThemselves(t *testing.T) {
	m := newMachine(t)
	elsewhere := t.TempDir()
	m.write(elsewhere, files{
		"cargo/config.toml": "net.offline = true", "cargo/credentials.toml": "planted", "cargo/bin/cargo": says("cargo"),
		"config/go/env": "GOFLAGS=-x\n", "config/gh/hosts.yml": "planted",
	})
	m.must(os.Symlink(elsewhere+"/config", m.home+"/linked"))
	m.prependPath(elsewhere + "/cargo/bin")
	t.Setenv("CARGO_HOME", elsewhere+"/cargo")
	t.Setenv("XDG_CONFIG_HOME", m.home+"/linked")
	m.freeze(elsewhere)
	m.run(`echo kept >"$CARGO_HOME/registry/crate"`, nil)
	got := m.run(`cargo; cat "$CARGO_HOME/registry/crate" "$XDG_CONFIG_HOME/go/env"; grep -c offline "$CARGO_HOME/config.toml"; ! grep -r planted `+elsewhere, nil)
	m.want(got, "cargo\nkept\nGOFLAGS=-x\n1")
}
