# Defines how the installed tools are asked for their registries. A tool that is
# missing, or that fails, prints nothing.

export GOTOOLCHAIN=local COREPACK_ENABLE_NETWORK=0 npm_config_update_notifier=false CARGO_NET_RETRY=0
exec </dev/null 2>/dev/null

ask_go() {
	go env GOPROXY
	go env GOSUMDB | sed -n '/\./s|^\([^+ ]*\)[^ ]*|https://\1|p'
}

ask_yarn() {
	yarn config get registry || yarn config get npmRegistryServer
}

ask_pip() {
	python3 -m pip config list | grep '\.index-url=' ||
		python3 -c 'from pip._internal.models.index import PyPI; print(PyPI.simple_url, "https://" + PyPI.file_storage_domain)'
}

# Maven names its repositories when it has to do without them.
ask_maven() {
	MAVEN_OPTS="$MAVEN_OPTS -XX:TieredStopAtLevel=1" mvn --batch-mode --offline drover:none:0:none | grep -o 'Cannot access [^ ]* ([^)]*'
}

# Has Cargo look for a dependency, which it will not find.
resolve_crate() {
	cd "$(mktemp -d)" || return
	printf '%s\n' '[package]' 'name = "probe"' 'version = "0.0.0"' '[lib]' 'path = "lib.rs"' '[dependencies]' 'drover = "=0.0.0-none"' >Cargo.toml
	cargo generate-lockfile 2>&1
}

# Prints the registries' URLs. It must have no network: only a Cargo that fails names its index.
registries() {
	ask_go &
	ask_yarn &
	ask_pip &
	ask_maven &
	resolve_crate | grep -o 'http[^ `]*/config\.json' &
	npm config get registry &
	pnpm config get registry &
	gem sources --list &
	dotnet nuget list source --format short | grep '^E' &
	wait
}

# Prints the settings of Cargo's index, which it must be able to reach.
crate_index_settings() {
	resolve_crate >/dev/null
	cat "${CARGO_HOME:-$HOME/.cargo}"/registry/index/*/config.json
}
