package store

import (
	"context"
	"path/filepath"
	"testing"
	"time"
)

func TestIntakeGoesOnAfterAPanic(t *testing.T) {
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "drover.db"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var items intake[int]
	var first *batch[int]
	func() {
		defer func() { _ = recover() }() // As an HTTP server does.
		first, _ = items.join(nil)
		items.write(t.Context(), s, first, func(*tx, context.Context, []int) error { panic("a bug") })
	}()
	select {
	case <-first.written:
	default:
		t.Fatal("those who joined the batch wait for ever")
	}
	if first.err == nil {
		t.Error("those who joined the batch take it for written")
	}
	if !items.writing.TryLock() {
		t.Error("the lock is still held")
	}
}
