// Package holder is the process that keeps a network namespace open. A socket
// belongs to the namespace in which it was made, so the holder makes them for the
// runner, which then listens and connects there.
//
// The holder is the runner's own program, started again with Variable set. It takes
// over while packages are initialised, so a test binary can be one too. This package
// imports little, so that its turn comes before that of the slow ones.
package holder

import (
	"strconv"
	"syscall"
)

const (
	// Variable makes the program a holder.
	Variable = "DROVER_HOLDS_NETWORK"
	// channel is the inherited socket. The holder first sends its process id. It then
	// answers each byte, an address family, with that byte and a socket if it could make one.
	channel = 3
)

func init() {
	if _, isHolder := syscall.Getenv(Variable); isHolder {
		hold()
		syscall.Exit(0)
	}
}

func hold() {
	_, err := syscall.Write(channel, []byte(strconv.Itoa(syscall.Getpid())))
	family := make([]byte, 1)
	for err == nil {
		if n, _ := syscall.Read(channel, family); n != 1 {
			return
		}
		err = sendSocket(family)
	}
}

func sendSocket(family []byte) error {
	socket, err := syscall.Socket(int(family[0]), syscall.SOCK_STREAM, 0)
	if err != nil {
		return syscall.Sendmsg(channel, family, nil, nil, 0)
	}
	defer func() { _ = syscall.Close(socket) }() // The runner has its own copy.
	return syscall.Sendmsg(channel, family, syscall.UnixRights(socket), nil, 0)
}
