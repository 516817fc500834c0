package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/benchmark/parse"
)

// onBothStores runs a Go benchmark of package store, and has a line read from its times on each.
func onBothStores(benchmark string, read func(store string, times timings) line) func(context.Context, lab, int) ([]line, error) {
	return func(ctx context.Context, _ lab, _ int) (lines []line, err error) {
		for _, store := range []struct{ name, id string }{{"SQLite", "sqlite"}, {"PostgreSQL", "postgres"}} {
			times, err := goBenchmark(ctx, benchmark+"/"+store.id)
			if err != nil {
				return nil, err
			}
			if len(times) == 0 {
				lines = append(lines, line{what: store.name, figure: "it is not installed, and `DROVER_TEST_POSTGRES` names no server", verdict: unmeasured})
			} else {
				lines = append(lines, read(store.name, times))
			}
		}
		return lines, nil
	}
}

func portfolio(store string, times timings) line {
	var figures []string
	met := true
	for _, answer := range []struct {
		name, benchmark string
		limit           time.Duration
	}{
		{"rollup", "rollup-first-page", 100 * time.Millisecond},
		{"its largest page", "rollup-every-board", 100 * time.Millisecond},
		{"plan", "plan", 200 * time.Millisecond},
	} {
		took := times["repos=1000/"+answer.benchmark]
		growth := took.Seconds() / times["repos=100/"+answer.benchmark].Seconds()
		figures = append(figures, fmt.Sprintf("%s **%s** (%.1f×)", answer.name, millis(took), growth))
		met = met && took <= answer.limit && keepsPace(growth, 10)
	}
	return line{
		"1,000 repositories, 100,000 cards, 10,000 edges, " + store,
		"any page of a rollup at most 100 ms, plan 200 ms; at most 12× a tenth of the data",
		strings.Join(figures, ", "), judge(met), nil,
	}
}

// console leaves the weight of a page to the benchmark, which fails on one that is too heavy.
func console(store string, times timings) line {
	slowest := slices.MaxFunc(slices.Collect(maps.Keys(times)), func(a, b string) int { return cmp.Compare(times[a], times[b]) })
	return line{
		fmt.Sprintf("%d pages of the console, 10,000 cards, %s", len(times), store), "each in 100 ms and under 200 KB",
		fmt.Sprintf("the slowest, %s, **%s**", slowest, millis(times[slowest])), judge(times[slowest] <= 100*time.Millisecond), nil,
	}
}

// timings are the median of one operation, by the name of the sub-benchmark.
type timings map[string]time.Duration

var coreCount = regexp.MustCompile(`-\d+$`)

func goBenchmark(ctx context.Context, name string) (timings, error) {
	said, err := exec.CommandContext(ctx, "go", "test", "./store", "-run=^$", "-bench=^"+name+"$", "-benchtime=500ms", "-count=5").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", name, err, said)
	}
	samples, times := map[string][]time.Duration{}, timings{}
	for text := range strings.Lines(string(said)) {
		if result, err := parse.ParseLine(text); err == nil {
			sub := coreCount.ReplaceAllString(strings.TrimPrefix(result.Name, name+"/"), "")
			samples[sub] = append(samples[sub], time.Duration(result.NsPerOp))
		}
	}
	for sub, all := range samples {
		times[sub] = median(all)
	}
	return times, nil
}
