package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const tableHead = "| Row | What | Target | Figure | Verdict |\n|---|---|---|---|---|"

// line is one row of the table.
type line struct {
	what, target, figure string
	verdict              verdict
	// costs are what may grow as the work does, and no faster.
	costs costs
}

// costs are amounts of time, memory or calls, by name.
type costs map[string]float64

// keepsPace reports whether a cost has grown no faster than the work, with a fifth for noise.
func keepsPace(growth float64, scale int) bool { return growth <= 1.2*float64(scale) }

// grownFrom adds how a line's costs compare with those at the usual size.
func (l line) grownFrom(usual line, scale int) line {
	if l.costs == nil || usual.costs == nil {
		return l
	}
	var ratios []string
	for _, name := range slices.Sorted(maps.Keys(usual.costs)) {
		ratio := l.costs[name] / usual.costs[name]
		ratios = append(ratios, fmt.Sprintf("%s %.1f×", name, ratio))
		if !keepsPace(ratio, scale) {
			l.verdict = misses
		}
	}
	l.figure += ". Growth: " + strings.Join(ratios, ", ")
	return l
}

func (l line) row(benchmark string) string {
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s |", benchmark, l.what, l.target, l.figure, l.verdict)
}

type verdict string

const (
	holds      verdict = "holds"
	misses     verdict = "**misses**"
	unmeasured verdict = "**not measured**"
)

func judge(met bool) verdict {
	if met {
		return holds
	}
	return misses
}

// megabytes are of a million bytes.
type megabytes float64

func (m megabytes) String() string { return fmt.Sprintf("%.0f MB", float64(m)) }

func count[N int | float64](n N) string { return humanize.Comma(int64(n)) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

func millis(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return count(int(d.Milliseconds())) + " ms"
}

// percentile is by nearest rank.
func percentile[T time.Duration | float64](samples []T, percent float64) T {
	return slices.Sorted(slices.Values(samples))[int(math.Ceil(percent*float64(len(samples))/100))-1]
}

func median[T time.Duration | float64](samples []T) T { return percentile(samples, 50) }
