package limit

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"strings"
)

// listWithPS is for systems without /proc. It cannot count threads.
func listWithPS(ctx context.Context) []member {
	listing, _ := exec.CommandContext(ctx, "/bin/ps", "-A", "-o", "pid=,ppid=,pgid=,rss=,comm=").Output() // The next look tries again.
	var members []member
	for line := range strings.Lines(string(listing)) {
		m := member{threads: 1}
		if _, err := fmt.Sscan(line, &m.id, &m.parent, &m.group, &m.resident); err != nil {
			continue
		}
		m.resident *= 1024
		m.name = path.Base(strings.Join(strings.Fields(line)[4:], " "))
		members = append(members, m)
	}
	return members
}
