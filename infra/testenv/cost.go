package testenv

import (
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"time"
)

const (
	maxAllocated = 100 << 20
	// maxProcessorTime is four times what Drover promises, so that only a cost
	// of another order fails on a slow machine. Waiting for a core does not count.
	maxProcessorTime = 2 * time.Second
)

// Cheap runs work, and fails the test if that costs more than reading a text
// may. It measures the whole process, so the test must not be a parallel one.
func Cheap(tb testing.TB, work func()) {
	tb.Helper()
	before := usedSoFar(tb)
	work()
	after := usedSoFar(tb)
	if hasRaceDetector() {
		return // It multiplies both figures.
	}
	if allocated := after.bytes - before.bytes; allocated > maxAllocated {
		tb.Errorf("allocated %d MB", allocated>>20)
	}
	if took := after.processor - before.processor; took > maxProcessorTime {
		tb.Errorf("took %s of processor time", took)
	}
}

type usage struct {
	bytes     uint64
	processor time.Duration
}

func usedSoFar(tb testing.TB) usage {
	tb.Helper()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var process syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &process); err != nil {
		tb.Fatal(err)
	}
	return usage{bytes: memory.TotalAlloc, processor: time.Duration(process.Utime.Nano())}
}

func hasRaceDetector() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
