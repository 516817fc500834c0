package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
)

// flawed is a real backend that gets something wrong about each child.
type flawed struct {
	confinement
	flaw func(*View, *process.Command)
}

func (f flawed) start(ctx context.Context, view View, c process.Command) (*process.Process, error) {
	f.flaw(&view, &c)
	return f.confinement.start(ctx, view, c)
}

func TestTheProofFindsEachLeak(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	for want, flaw := range map[string]func(*View, *process.Command){
		"<nil>": func(*View, *process.Command) {},
		"a command in it read a file outside its worktree;": func(v *View, c *process.Command) { v.Read = []string{filepath.Join(c.Dir, "../outside")} },
		", and changed a file outside its worktree;":        func(v *View, c *process.Command) { v.Write = []string{filepath.Dir(c.Dir)} },
		"a command in it connected to this machine's loopback;": func(v *View, _ *process.Command) {
			v.Network = network.Access{Network: network.Machine(), Open: true}
		},
		"cannot write in its worktree": func(_ *View, c *process.Command) { c.Args = []string{"true"} },
		"cannot reach the runner":      func(_ *View, c *process.Command) { c.Env = append(c.Env, "GIT_ALLOW_PROTOCOL=none") },
		"cannot start (exit status":    func(v *View, _ *process.Command) { *v = v.ReadOnly() },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := New(t.TempDir(), nil)
			sound, err := s.find(t.Context(), Options{Backend: Backend(testenv.SandboxMode())})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(s.prove(t.Context(), flawed{sound, flaw})); !strings.Contains(got, want) {
				t.Errorf("the proof says: %s", got)
			}
		})
	}
}
