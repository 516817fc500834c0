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
	// compared is true for one that is run on the baseline too.
	compared bool
}

var benchmarks = []benchmark{
	{name: "webhooks", measure: inWorld(webhooks)},
	{name: "claim", measure: inWorld(labelToClaim)},
	{name: "prompt", measure: inWorld(labelToPrompt)},
	{name: "setup", measure: inWorld(labelToPromptWithInstall), compared: true},
	{name: "reuse", measure: inWorld(runsPerCard), compared: true},
	{name: "train", measure: inWorld(mergeTrain), compared: true},
	{name: "calls", measure: inWorld(callsPerCard), compared: true},
	{name: "polling", measure: inWorld(pollingQuota), compared: true},
	{name: "burst", measure: inWorld(burstOfChecks)},
	{name: "runners", measure: inWorld(waitingRunners)},
	{name: "idle", measure: inWorld(idleService)},
	{name: "portfolio", measure: onBothStores("BenchmarkPortfolio", portfolio), ownSizes: true},
	{name: "console", measure: onBothStores("BenchmarkConsole", console), ownSizes: true},
}

// lab is where benchmarks run.
type lab struct {
	program, dir string
	// isBaseline is true while the program is that of baselineCommit.
	isBaseline bool
}

// options are the command's flags.
type options struct {
	scales            []int
	program, baseline string
}

const patience = 5 * time.Minute

func main() {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	rows := pflag.StringSlice("rows", names, "`names` of the benchmarks to run")
	scales := pflag.IntSlice("scales", []int{1, 10}, "`multiples` of the usual size, from 1 to 10")
	program := pflag.String("program", "", "`path` of a drover to measure (default: build this clone's)")
	baseline := pflag.String("baseline", "", "`path` of a drover of "+baselineCommit+", or none (default: build it)")
	pflag.Parse()
	wanted := slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return !slices.Contains(*rows, b.name) })
	if len(wanted) != len(*rows) || pflag.NArg() > 0 || slices.ContainsFunc(*scales, func(scale int) bool { return scale < 1 || scale > 10 }) {
		pflag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	held, err := run(ctx, wanted, options{scales: *scales, program: *program, baseline: *baseline})
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
	}
	if !held {
		os.Exit(1)
	}
}

func run(ctx context.Context, wanted []benchmark, flags options) (allHeld bool, err error) {
	dir, err := os.MkdirTemp("", "drover-speed-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	current := lab{dir: dir}
	current.program, err = programIn(dir, "drover", flags.program, func(program string) error { return build(ctx, ".", program) })
	if err != nil {
		return false, err
	}
	baseline := lab{dir: dir, isBaseline: true}
	if flags.baseline != "none" && slices.ContainsFunc(wanted, func(b benchmark) bool { return b.compared }) {
		baseline.program, err = programIn(dir, "baseline", flags.baseline, func(program string) error { return buildBaseline(ctx, program) })
		if err != nil {
			return false, err
		}
	}

	fmt.Printf("%s/%s, %d cores, %s.\n\n%s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), tableHead)
	allHeld = true
	for _, b := range wanted {
		held := b.print(ctx, current, baseline, flags.scales)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		allHeld = allHeld && held
	}
	return allHeld, nil
}

// print measures each size and prints its lines. A baseline without a program is left out.
func (b benchmark) print(ctx context.Context, current, baseline lab, scales []int) (allHeld bool) {
	if b.ownSizes {
		scales = scales[:1]
	}
	allHeld = true
	var usual []line
	for _, scale := range scales {
		lines := b.run(ctx, current, scale)
		if scale == 1 {
			usual = lines
		}
		var before []line
		if b.compared && baseline.program != "" && ctx.Err() == nil {
			before = b.run(ctx, baseline, scale)
		}
		if ctx.Err() != nil {
			return false
		}
		for i, line := range lines {
			if scale > 1 && i < len(usual) {
				line = line.grownFrom(usual[i], scale)
			}
			if before != nil { // A run that failed has only one line.
				line = line.beside(before[min(i, len(before)-1)])
			}
			fmt.Println(line.row(b.name))
			allHeld = allHeld && line.verdict == holds
		}
	}
	return allHeld
}

func (b benchmark) run(ctx context.Context, lab lab, scale int) []line {
	debug.FreeOSMemory() // The last simulator's garbage is not to be collected on this one's time.
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lines, err := b.measure(ctx, lab, scale)
	if err != nil {
		fmt.Fprintf(os.Stderr, "speed: %s at %d× of %s: %v\n", b.name, scale, filepath.Base(lab.program), err)
		return []line{{what: fmt.Sprintf("At %d× the usual size", scale), figure: "it failed, and said why on standard error", verdict: unmeasured}}
	}
	return lines
}
