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

use_mise() {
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
if [[ $(head -c 19 "$1" 2>/dev/null | tr -d '\0') == '#!/usr/bin/env node' ]]; then
	node=$(cd / && node -p process.execPath </dev/null) && set -- "$node" "$@"
fi

# Standard input and output are the command's alone. An agent speaks ACP on them.
for manager in "${managers[@]}"; do
	"use_$manager" </dev/null >&2
done
exec "$@"
