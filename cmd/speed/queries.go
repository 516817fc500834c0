package main

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/tools/benchmark/parse"
)

// portfolio's targets are for 1,000 repositories, which is its size at a scale of 10.
func portfolio(ctx context.Context, _ lab, scale int) (lines []line, err error) {
	repos := 100 * scale
	for _, store := range []string{"SQLite", "PostgreSQL"} {
		name := fmt.Sprintf("BenchmarkPortfolio/%s/repos=%d", strings.TrimSuffix(strings.ToLower(store), "ql"), repos)
		times, err := goBenchmark(ctx, "./store", name)
		if err != nil {
			return nil, err
		}
		result := line{
			what:   fmt.Sprintf("%s repositories, %s cards, %s edges, %s", count(repos), count(100*repos), count(10*repos), store),
			target: "rollup at most 100 ms, plan 200 ms", figure: "the benchmark has no such size, or its store is not installed", verdict: unmeasured,
		}
		if rollup, plan := times["rollup-every-board"], times["plan"]; rollup > 0 && plan > 0 {
			result.figure = fmt.Sprintf("rollup **%s**, plan **%s**", millis(rollup), millis(plan))
			result.verdict = judge(rollup <= 100*time.Millisecond && plan <= 200*time.Millisecond)
		}
		lines = append(lines, result)
	}
	return lines, nil
}

// goBenchmark runs the Go benchmarks below a name, and gives their times by the rest of theirs.
func goBenchmark(ctx context.Context, pkg, name string) (map[string]time.Duration, error) {
	pattern := "^" + strings.ReplaceAll(name, "/", "$/^") + "$"
	said, err := exec.CommandContext(ctx, "go", "test", pkg, "-run=^$", "-bench="+pattern, "-benchtime=300ms").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", name, err, said)
	}
	times := map[string]time.Duration{}
	for text := range strings.Lines(string(said)) {
		if result, err := parse.ParseLine(text); err == nil {
			// Go appends the number of cores.
			below := strings.TrimSuffix(strings.TrimRight(strings.TrimPrefix(result.Name, name+"/"), "0123456789"), "-")
			times[below] = time.Duration(result.NsPerOp)
		}
	}
	return times, nil
}
