package limit

import (
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestOnlyProcessesNewerThanTheJobAreRead(t *testing.T) {
	processes := listerOfNewer()
	newer := exec.CommandContext(t.Context(), "sleep", "600")
	if err := newer.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = newer.Wait() })
	for look := range 2 {
		listed := processes.list(t.Context())
		for id, want := range map[int]bool{os.Getpid(): false, newer.Process.Pid: true} {
			if got := slices.ContainsFunc(listed, func(m member) bool { return m.id == id }); got != want {
				t.Errorf("look %d lists process %d: %t", look, id, got)
			}
		}
	}
}
