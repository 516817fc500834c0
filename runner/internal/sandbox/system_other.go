//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

func supported() error { return errors.New("the sandbox needs Linux") }

func syscallFilter() (*os.File, error) { return nil, supported() }

// processesWith returns the processes that were started with this NAME=value.
func processesWith(variable string) []int {
	var pids []int
	listing, _ := exec.CommandContext(context.Background(), "/bin/ps", "-xEww", "-o", "pid=,command=").Output() // without it, the process group is all there is
	for line := range strings.Lines(string(listing)) {
		if words := strings.Fields(line); slices.Contains(words, variable) {
			if pid, err := strconv.Atoi(words[0]); err == nil {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
