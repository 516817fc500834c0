package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/infra/testenv"
)

func TestOfficialClientsDispatchAndRollUp(t *testing.T) {
	node := testenv.Program(t, "node", "install Node.js 20 or later")
	testenv.NPM(t, "@modelcontextprotocol/sdk/package.json")
	testenv.NPM(t, "@a2a-js/sdk/package.json")
	w := newWorld(t)
	w.serve()
	agent := manager{w, w.newToken("agent", access.RoleDispatch, "acme")}
	for _, script := range []string{"mcp.mjs", "a2a.mjs"} {
		client := exec.CommandContext(t.Context(), node, filepath.Join(testenv.Root(), "testdata", "npm", "clients", script), drover())
		client.Env = append(agent.env(), "HOME="+t.TempDir(), "PATH="+os.Getenv("PATH"))
		if output, err := client.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}
	for i, want := range []string{"By MCP over http", "By MCP over stdio", "By A2A"} {
		if title := must(w.maintainer.Issue(repo, i+1)).GetTitle(); title != want {
			t.Errorf("issue %d on GitHub is %q, want %q", i+1, title, want)
		}
	}
}
