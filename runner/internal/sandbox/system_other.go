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

// systemPaths hold the programs of macOS and their settings, and no user's files.
// /System/Volumes/Data is a second way to those, and /Library has the keychains.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/opt", "/nix/store", "/Applications",
	"/System/Library", "/System/Applications", "/System/Cryptexes", "/System/DriverKit", "/System/iOSSupport", "/System/Volumes/Preboot",
	"/Library/Apple", "/Library/Developer", "/Library/Fonts", "/Library/Frameworks", "/Library/Java", "/Library/Perl",
	"/Library/Preferences", "/Library/Python", "/Library/Ruby", "/Library/Security", "/Library/TeX",
	"/private/etc", "/private/var/db", "/private/var/select",
}

func supported() error { return errors.New("bubblewrap needs Linux") }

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
