# Prints the URLs of the registries that the installed tools would use. A tool
# that is missing, or that fails, prints none.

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

export GOTOOLCHAIN=local COREPACK_ENABLE_NETWORK=0 npm_config_update_notifier=false
exec </dev/null 2>/dev/null
ask_go &
ask_yarn &
ask_pip &
npm config get registry &
pnpm config get registry &
gem sources --list &
dotnet nuget list source --format short | grep '^E' &
wait
