package process

import "syscall"

// memberOf adds a parent-death signal, which reaches a child even after it has
// left its group.
func memberOf(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group, Pdeathsig: syscall.SIGKILL}
}
