package testenv

import (
	"net"
	"os"
	"testing"
)

func TestIsolatedHasOnlyLoopbackAndItsOwnProcesses(t *testing.T) {
	t.Parallel()
	if !Isolated(t) {
		return
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if up, loopback := each.Flags&net.FlagUp != 0, each.Flags&net.FlagLoopback != 0; up != loopback {
			t.Errorf("interface %s is %v", each.Name, each.Flags)
		}
	}
	if parent := os.Getppid(); parent != 1 {
		t.Errorf("the parent is process %d, want the namespace's first", parent)
	}
}
