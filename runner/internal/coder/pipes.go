package coder

import (
	"os"
	"time"
)

func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close() // a pipe has nothing to flush
	}
}

// within reports whether done is closed before the time is up.
func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
