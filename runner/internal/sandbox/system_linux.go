package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// systemPaths hold programs and their settings, and no user's files or sockets.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys",
	"/nix/store", "/gnu/store", "/snap", "/home/linuxbrew",
	"/etc/resolv.conf", // often a link into /run
}

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

func supported() error {
	if architectures[runtime.GOARCH] == 0 {
		return fmt.Errorf("the sandbox needs amd64 or arm64, not %s", runtime.GOARCH)
	}
	return nil
}

// syscallFilter returns a seccomp program that shuts the kernel's keyrings,
// which no mount hides. Calls of another architecture have other numbers, so
// they are all refused.
func syscallFilter() (*os.File, error) {
	const (
		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		atLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		answer  = unix.BPF_RET | unix.BPF_K

		numberOffset, architectureOffset = 0, 4
		firstX32Call                     = 0x40000000
	)
	program := []unix.SockFilter{ // every jump leads to the last line
		{Code: load, K: architectureOffset},
		{Code: equal, K: architectures[runtime.GOARCH], Jf: 6},
		{Code: load, K: numberOffset},
		{Code: atLeast, K: firstX32Call, Jt: 4},
		{Code: equal, K: unix.SYS_KEYCTL, Jt: 3},
		{Code: equal, K: unix.SYS_ADD_KEY, Jt: 2},
		{Code: equal, K: unix.SYS_REQUEST_KEY, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(binary.Write(writer, binary.NativeEndian, program), writer.Close()); err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	return reader, nil
}

// processesWith returns the processes that were started with this NAME=value.
func processesWith(variable string) []int {
	var pids []int
	entries, _ := os.ReadDir("/proc") // without it, the process group is all there is
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); strings.Contains("\x00"+string(env), "\x00"+variable+"\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}
