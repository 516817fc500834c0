package runner_test

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

// onlyGreets is an MCP server that answers each request as if it were the greeting.
const onlyGreets = `while read -r line; do echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/{"jsonrpc":"2.0","id":\1,` +
	`"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"a","version":"1"}}}/p'; done`

func TestMCPServerThatCannotStartIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.script(writes("hello.txt", "hello\n"))
	a := w.assignment(1)
	a.Order.MCP = []job.MCPServer{{Name: "sound", Command: onlyGreets}, {Name: "missing", Command: "no-such-program"}}
	result := w.build(a)
	w.wantPushed(result, "A hello.txt")
	notes := strings.Join(result.Notes, "\n")
	wantIn(t, notes, "The MCP server `missing` did not start")
	wantEqual(t, "servers that are named", strings.Count(notes, "The MCP server"), 1)
}
