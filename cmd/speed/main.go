// Speed measures the built program against the simulated GitHub on loopback, and
// prints the table of docs/performance.md. Run it at the top of a clone, on Linux:
//
//	go run ./cmd/speed
//
// It exits with 1 unless every target that it was asked about holds.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// A benchmark gives its lines of the table, for the usual size times scale.
type benchmark struct {
	name    string
	measure func(ctx context.Context, lab lab, scale int) ([]line, error)
	// ownSizes is true for one that takes no scale.
	ownSizes bool
}

var benchmarks = []benchmark{
	{name: "webhooks", measure: inWorld(webhooks)},
	{name: "claim", measure: inWorld(labelToClaim)},
	{name: "prompt", measure: inWorld(labelToPrompt)},
	{name: "calls", measure: inWorld(callsPerCard)},
	{name: "burst", measure: inWorld(burstOfChecks)},
	{name: "runners", measure: inWorld(waitingRunners)},
	{name: "idle", measure: inWorld(idleService)},
	{name: "portfolio", measure: onBothStores("BenchmarkPortfolio", portfolio), ownSizes: true},
	{name: "console", measure: onBothStores("BenchmarkConsole", console), ownSizes: true},
}

// lab is where benchmarks run.
type lab struct{ program, dir string }

const patience = 5 * time.Minute

func main() {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	rows := pflag.StringSlice("rows", names, "`names` of the benchmarks to run")
	scales := pflag.IntSlice("scales", []int{1, 10}, "`multiples` of the usual size, from 1 to 10")
	program := pflag.String("program", "", "`path` of a drover to measure (default: build this clone's)")
	pflag.Parse()
	wanted := slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return !slices.Contains(*rows, b.name) })
	if len(wanted) != len(*rows) || pflag.NArg() > 0 || slices.ContainsFunc(*scales, func(scale int) bool { return scale < 1 || scale > 10 }) {
		pflag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	held, err := run(ctx, *program, wanted, *scales)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
	}
	if !held {
		os.Exit(1)
	}
}

func run(ctx context.Context, program string, wanted []benchmark, scales []int) (allHeld bool, err error) {
	dir, err := os.MkdirTemp("", "drover-speed-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if program == "" {
		program = filepath.Join(dir, "drover")
		build := exec.CommandContext(ctx, "go", "build", "-o", program, "./cmd/drover")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr // as a release is built
		if err := build.Run(); err != nil {
			return false, fmt.Errorf("build drover: %w", err)
		}
	} else if program, err = filepath.Abs(program); err != nil {
		return false, err
	}

	fmt.Printf("%s/%s, %d cores, %s.\n\n%s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), tableHead)
	allHeld = true
	for _, b := range wanted {
		var usual line
		for _, scale := range scales {
			for _, line := range b.run(ctx, lab{program, dir}, scale) {
				if scale == 1 {
					usual = line
				} else {
					line = line.grownFrom(usual, scale)
				}
				fmt.Println(line.row(b.name))
				allHeld = allHeld && line.verdict == holds
			}
			if ctx.Err() != nil {
				return false, context.Cause(ctx)
			} else if b.ownSizes {
				break
			}
		}
	}
	return allHeld, nil
}

func (b benchmark) run(ctx context.Context, lab lab, scale int) []line {
	debug.FreeOSMemory() // The last simulator's garbage is not to be collected on this one's time.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lines, err := b.measure(ctx, lab, scale)
	if err != nil {
		fmt.Fprintf(os.Stderr, "speed: %s at %d×: %v\n", b.name, scale, err)
		return []line{{what: fmt.Sprintf("At %d× the usual size", scale), figure: "it failed, and said why on standard error", verdict: unmeasured}}
	}
	return lines
}
