# Usage: SANDBOXED MANAGER... -- COMMAND...
#
# Runs a command with the versions that the current folder pins, and first
# fetches those that are missing. If a manager fails, it says why, and the
# command runs with what there is.

use_nvm() {
	[[ -f .nvmrc ]] || return 0
	. "$NVM_DIR/nvm.sh" --no-use
	nvm use --silent >/dev/null 2>&1 || nvm install -b --no-progress
}

use_asdf() {
	[[ -f .tool-versions ]] || return 0
	asdf install 2>&1 | grep -v 'already installed'
}

# mise is slow to start, and without settings it has nothing to say.
mise_has_settings() {
	[[ ${!MISE_*} != MISE_TRUSTED_CONFIG_PATHS ]] && return 0
	local dir=$PWD file
	local files=("${XDG_CONFIG_HOME:-$HOME/.config}"/mise* "$HOME/.tool-versions" /etc/mise)
	while :; do
		files+=("$dir"/{mise*,.mise*,.config/mise*,.rtx*,.tool-versions,.*-version,.nvmrc})
		[[ $dir ]] || break
		dir=${dir%/*}
	done
	for file in "${files[@]}"; do
		[[ -e $file ]] && return 0
	done
	return 1
}

use_mise() {
	mise_has_settings || return 0
	[[ $(mise ls --local 2>/dev/null) ]] && mise install --quiet
	if [[ $sandboxed == true ]]; then
		eval "$(mise env --shell bash)"
	else
		# Here mise reads the user's real settings, whose variables may be credentials.
		PATH=$(mise bin-paths | tr '\n' :)$PATH
	fi
}

sandboxed=$1
shift
managers=()
while [[ $1 != -- ]]; do
	managers+=("$1")
	shift
done
shift

# An agent that is written for Node.js keeps the user's version: the
# repository's may be too old for it.
read -r -d '' -n 19 start 2>/dev/null <"$1"
if [[ $start == '#!/usr/bin/env node' ]]; then
	node=$(cd / && node -p process.execPath </dev/null) && set -- "$node" "$@"
fi

# Standard input and output are the command's alone. An agent speaks ACP on them.
for manager in "${managers[@]}"; do
	"use_$manager" </dev/null >&2
done
exec "$@"
