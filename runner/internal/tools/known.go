package tools

import "path/filepath"

// variables are those of the system, and of tools that have no settings file.
var variables = allow(map[kind]string{
	proxy:       `HTTP_PROXY HTTPS_PROXY ALL_PROXY FTP_PROXY GRPC_PROXY GLOBAL_AGENT_HTTP_PROXY GLOBAL_AGENT_HTTPS_PROXY`,
	proxyDetail: `NO_PROXY`,
	plain: `TZ CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS MAKEFLAGS
		NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA NODEJS_ORG_MIRROR NVM_NODEJS_ORG_MIRROR FNM_NODE_DIST_MIRROR ELECTRON_MIRROR
		PLAYWRIGHT_DOWNLOAD_HOST PUPPETEER_DOWNLOAD_BASE_URL CYPRESS_DOWNLOAD_MIRROR SASS_BINARY_SITE DENO_TLS_CA_STORE JSR_URL
		COREPACK_NPM_REGISTRY COREPACK_INTEGRITY_KEYS COREPACK_DEFAULT_TO_LATEST COREPACK_ENABLE_NETWORK COREPACK_ENABLE_STRICT
		COREPACK_ENABLE_AUTO_PIN COREPACK_ENABLE_PROJECT_SPEC COREPACK_HOME NVM_DIR
		RUSTUP_HOME RUSTUP_DIST_SERVER RUSTUP_UPDATE_ROOT RUSTUP_TOOLCHAIN RUSTUP_AUTO_INSTALL RUSTFLAGS RUSTDOCFLAGS RUST_BACKTRACE
		ASDF_DATA_DIR ASDF_CONFIG_FILE ASDF_*_VERSION ASDF_TOOL_VERSIONS_FILENAME ASDF_DEFAULT_TOOL_VERSIONS_FILENAME
		PYENV_VERSION RBENV_VERSION NODENV_VERSION GOENV_VERSION PYTHON_BUILD_MIRROR_URL RUBY_BUILD_MIRROR_URL NODE_BUILD_MIRROR_URL
		GEMRC MVNW_REPOURL PIPENV_PYPI_MIRROR HEX_MIRROR PUB_HOSTED_URL FLUTTER_STORAGE_BASE_URL
		DOTNET_CLI_TELEMETRY_OPTOUT DOTNET_NOLOGO DOTNET_ROLL_FORWARD DOTNET_SYSTEM_GLOBALIZATION_INVARIANT COMPOSER_ALLOW_SUPERUSER DO_NOT_TRACK`,
	visible: `SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE AWS_CA_BUNDLE NODE_EXTRA_CA_CERTS DENO_CERT
		GIT_SSL_CAINFO GIT_SSL_CAPATH HTTPLIB2_CA_CERTS GRPC_DEFAULT_SSL_ROOTS_FILE_PATH HEX_CACERTS_PATH COMPOSER_CAFILE
		JAVA_HOME JAVA_HOME_*_X64 JAVA_HOME_*_ARM64 JDK_HOME GRAALVM_HOME MAVEN_HOME M2_HOME GRADLE_HOME ANDROID_HOME ANDROID_SDK_ROOT
		ANDROID_NDK_HOME DOTNET_ROOT PKG_CONFIG_PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH PLAYWRIGHT_BROWSERS_PATH
		PYENV_ROOT RBENV_ROOT NODENV_ROOT GOENV_ROOT VOLTA_HOME FNM_DIR SDKMAN_CANDIDATES_DIR ASDF_DIR`,
	toolHome:    `XDG_CONFIG_HOME XDG_DATA_HOME CARGO_HOME GRADLE_USER_HOME COMPOSER_HOME`,
	javaOptions: `JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTS MAVEN_OPTS GRADLE_OPTS SBT_OPTS`,
})

// javaProperties are those that a JVM's options may set.
var javaProperties = allow(map[kind]string{
	plain:       `java.net.* javax.net.ssl.trustStoreType file.encoding`,
	proxyDetail: `http*ProxyHost http*ProxyPort http*NonProxyHosts socksProxyHost socksProxyPort`,
	visible:     `javax.net.ssl.trustStore`,
})

// tool is a program that has settings files.
type tool struct {
	// prefixes start the variables that set its keys.
	prefixes []string
	keys     keys
	files    func(places) []settingsFile
}

type settingsFile struct {
	format format
	path   string
}

func file(format format, path ...string) settingsFile {
	return settingsFile{format: format, path: filepath.Join(path...)}
}

var known = []tool{git, npm, yarn, bun, golang, pip, uv, poetry, conda, cargo, maven, gradle, bundler, rubygems, nuget, composer, mise, asdf}

// Package managers fetch with git too.
var git = tool{
	keys: allow(map[kind]string{plain: `sslVerify sslBackend`, proxy: `proxy`, visible: `sslCAInfo sslCAPath`}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(lines, p.home, ".gitconfig"), file(lines, p.config, "git/config")}
	},
}

// npm shares its settings with pnpm and Yarn 1. No pattern may start with "*",
// which would match the host in a login such as "//npm-mirror:4873/:_authToken".
var npm = tool{
	prefixes: []string{"NPM_CONFIG_", "PNPM_CONFIG_", "YARN_"},
	keys: allow(map[kind]string{
		plain: `registry @*:registry registries.* strict-ssl ca userconfig disturl \w+-mirror \w+-binary-site replace-registry-host
			omit-lockfile-registry-resolved fetch-retries fetch-retry-* fetch-timeout network-timeout network-concurrency maxsockets
			offline prefer-offline audit fund update-notifier yes ignore-scripts legacy-peer-deps engine-strict save-exact save-prefix
			before min-release-age minimum-release-age manage-package-manager-versions`,
		proxy:       `proxy http-proxy https-proxy`,
		proxyDetail: `noproxy`,
		visible:     `cafile nodedir python`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{
			file(lines, p.named("NPM_CONFIG_USERCONFIG", p.home, ".npmrc")),
			file(lines, p.home, ".yarnrc"),
			file(lines, p.config, "pnpm/rc"),
			file(yamlTree, p.config, "pnpm/config.yaml"),
		}
	},
}

var yarn = tool{
	prefixes: []string{"YARN_"},
	keys: allow(map[kind]string{
		plain: `npmRegistryServer npmScopes.*.npmRegistryServer enableStrictSsl unsafeHttpWhitelist httpTimeout httpRetry
			enableTelemetry enableScripts nodeLinker npmMinimalAgeGate`,
		proxy:   `httpProxy httpsProxy networkSettings.*.httpProxy networkSettings.*.httpsProxy`,
		visible: `caFilePath httpsCaFilePath networkSettings.*.httpsCaFilePath`,
	}),
	files: func(p places) []settingsFile { return []settingsFile{file(yamlTree, p.home, ".yarnrc.yml")} },
}

var bun = tool{
	prefixes: []string{"BUN_CONFIG_"},
	keys: allow(map[kind]string{
		plain:   `registry install.registry install.registry.url install.scopes.* install.scopes.*.url install.ca`,
		visible: `install.cafile`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(tomlTree, p.home, ".bunfig.toml"), file(tomlTree, p.config, ".bunfig.toml")}
	},
}

var golang = tool{
	prefixes: []string{""},
	keys: allow(map[kind]string{
		plain: `GOENV GOSUMDB GONOSUMDB GONOSUMCHECK GONOPROXY GOPRIVATE GOINSECURE GOVCS GOFLAGS GOTOOLCHAIN GOEXPERIMENT GODEBUG
			GOMAXPROCS GOAMD64 GOARM64 GO111MODULE CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS CC CXX`,
		visible: `GOPROXY GOROOT`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(lines, p.named("GOENV", p.config, "go/env"))}
	},
}

var pip = tool{
	prefixes: []string{"PIP_"},
	keys: allow(map[kind]string{
		plain: `config-file index no-index trusted-host timeout default-timeout retries disable-pip-version-check prefer-binary only-binary
			no-binary break-system-packages root-user-action`,
		proxy:   `proxy`,
		visible: `index-url extra-index-url find-links cert`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{
			file(pipLines, p.home, ".pip/pip.conf"),
			file(pipLines, p.config, "pip/pip.conf"),
			file(pipLines, p.named("PIP_CONFIG_FILE")),
		}
	},
}

var uv = tool{
	prefixes: []string{"UV_"},
	keys: allow(map[kind]string{
		plain: `config-file python-install-dir tool-dir index.name index.default index.explicit index.format index-strategy no-index offline
			native-tls system-certs insecure-host allow-insecure-host http-timeout http-retries concurrent-* exclude-newer
			python python-preference python-downloads managed-python no-managed-python compile-bytecode pip.index-strategy`,
		proxy:       `http-proxy https-proxy`,
		proxyDetail: `no-proxy`,
		visible: `index index.url default-index index-url extra-index-url find-links pip.index-url pip.extra-index-url pip.find-links
			python-install-mirror pypy-install-mirror python-downloads-json-url`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(tomlTree, p.named("UV_CONFIG_FILE", p.config, "uv/uv.toml"))}
	},
}

var poetry = tool{
	prefixes: []string{"POETRY_"},
	keys: allow(map[kind]string{
		plain: `repositories.*.url virtualenvs.create virtualenvs.in-project installer.parallel installer.max-workers requests.max-retries`,
	}),
	files: func(p places) []settingsFile { return []settingsFile{file(tomlTree, p.config, "pypoetry/config.toml")} },
}

var conda = tool{
	prefixes: []string{"CONDA_", "MAMBA_"},
	keys: allow(map[kind]string{
		plain:   `channels default_channels channel_alias channel_priority custom_channels.*`,
		proxy:   `proxy_servers.*`,
		visible: `ssl_verify`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(yamlTree, p.home, ".condarc"), file(yamlTree, p.home, ".mambarc")}
	},
}

var cargo = tool{
	prefixes: []string{"CARGO_"},
	keys: allow(map[kind]string{
		plain: `registry.default registries.*.index registries.*.protocol source.*.replace-with source.*.registry source.*.git
			net.retry net.offline net.git-fetch-with-cli http.timeout http.check-revoke http.multiplexing http.ssl-version
			incremental build.incremental build.jobs build.rustflags target.*.linker target.*.rustflags profile.*.debug term.color alias.*`,
		proxy:   `http.proxy`,
		visible: `http.cainfo http.proxy-cainfo source.*.directory source.*.local-registry`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(tomlTree, p.cargo(), "config.toml"), file(tomlTree, p.cargo(), "config")}
	},
}

var maven = tool{
	keys: allow(map[kind]string{
		plain: `offline mirrors.mirror.(id|name|mirrorOf|layout|blocked)
			pluginGroups.pluginGroup activeProfiles.activeProfile profiles.profile.id profiles.profile.activation.(activeByDefault|jdk)
			profiles.profile.activation.(property.name|property.value|os.*|file.*)
			profiles.profile.*repositories.*repository.(id|name|layout|releases.*|snapshots.*) toolchain.type toolchain.provides.*`,
		proxyDetail: `proxies.proxy.(id|active|protocol|host|port|nonProxyHosts)`,
		visible:     `mirrors.mirror.url profiles.profile.*repositories.*repository.url toolchain.configuration.jdkHome`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(xmlTree, p.home, ".m2/settings.xml"), file(xmlTree, p.home, ".m2/toolchains.xml")}
	},
}

var gradle = tool{
	keys: allow(map[kind]string{
		proxyDetail: `systemProp.(http|https|socks).(proxyHost|proxyPort|nonProxyHosts)`,
		plain: `systemProp.javax.net.ssl.trustStoreType
			org.gradle.(daemon|parallel|caching|console|workers.max) org.gradle.java.installations.(auto-detect|auto-download)`,
		visible:     `systemProp.javax.net.ssl.trustStore org.gradle.java.home org.gradle.java.installations.paths`,
		javaOptions: `org.gradle.jvmargs`,
	}),
	files: func(p places) []settingsFile { return []settingsFile{file(lines, p.gradle(), "gradle.properties")} },
}

// Bundler keeps a login under its host's name, which may start with "mirror" or "build".
var bundler = tool{
	prefixes: []string{""},
	keys: allow(map[kind]string{
		plain: `BUNDLE_MIRROR__(ALL|HTTPS?://*) BUNDLE_(USER_CONFIG|JOBS|RETRY|TIMEOUT|WITH|WITHOUT|SSL_VERIFY_MODE)
			BUNDLE_(FORCE_RUBY_PLATFORM|SILENCE_ROOT_WARNING)`,
		visible: `BUNDLE_SSL_CA_CERT`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(yamlTree, p.named("BUNDLE_USER_CONFIG", p.home, ".bundle/config"))}
	},
}

var rubygems = tool{
	keys: allow(map[kind]string{
		plain:   `:?(sources|ssl_verify_mode|ipv4_fallback_enabled) gem install update`,
		proxy:   `:?http_proxy`,
		visible: `:?ssl_ca_cert`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(yamlTree, p.home, ".gemrc"), file(yamlTree, p.config, "gem/gemrc"), file(yamlTree, p.named("GEMRC"))}
	},
}

var nuget = tool{
	keys: allow(map[kind]string{
		plain: `packageSources.clear packageSources.*.(protocolVersion|allowInsecureConnections) disabledPackageSources.*.value
			packageSourceMapping.*.package.pattern`,
		proxyDetail: `config.no_proxy.value`,
		proxy:       `config.https?_proxy.value`,
		visible:     `packageSources.*.value`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(xmlTree, p.home, ".nuget/NuGet/NuGet.Config"), file(xmlTree, p.config, "NuGet/NuGet.Config")}
	},
}

var composer = tool{
	keys: allow(map[kind]string{
		plain: `repositories.(name|packagist|packagist.org) repositories.(*.)?(type|url|canonical|only|exclude)
			config.(secure-http|disable-tls|process-timeout|preferred-install|github-protocols)`,
		visible: `config.cafile config.capath`,
	}),
	files: func(p places) []settingsFile {
		return []settingsFile{
			file(jsonTree, p.named("COMPOSER_HOME", p.config, "composer"), "config.json"),
			file(jsonTree, p.home, ".composer/config.json"),
		}
	},
}

// The [env] table of mise is where people keep tokens, so it is not here.
var mise = tool{
	prefixes: []string{"MISE_"},
	keys: allow(map[kind]string{
		plain: `data_dir config_dir global_config_file env *_version tools.* tools.*.version plugins.* (tool_)?alias.* (tool_)?alias.*.versions.*
			(settings.)?(experimental|jobs|offline|lockfile|http_timeout|disable_tools|disable_backends|use_versions_host|*auto_install)
			(settings.)?(idiomatic_version_file*|legacy_version_file*|*.compile|*.mirror_url|go.download_mirror|*.verify|*.gpg_verify|node.corepack)
			settings.url_replacements.*`,
	}),
	files: func(p places) []settingsFile {
		files := []settingsFile{
			file(tomlTree, p.named("MISE_GLOBAL_CONFIG_FILE", p.miseConfig(), "config.toml")),
			file(tomlTree, p.miseConfig(), "mise.toml"),
			file(tomlTree, p.miseConfig(), "settings.toml"),
		}
		more, _ := filepath.Glob(filepath.Join(p.miseConfig(), "conf.d/*.toml")) // A folder whose name is no pattern has none.
		for _, path := range more {
			files = append(files, file(tomlTree, path))
		}
		return files
	},
}

var asdf = tool{
	keys: allow(map[kind]string{plain: `legacy_version_file concurrency disable_plugin_short_name_repository`}),
	files: func(p places) []settingsFile {
		return []settingsFile{file(lines, p.named("ASDF_CONFIG_FILE", p.home, ".asdfrc"))}
	},
}
