// Package prose words lists, counts and times for people, and lays out comments.
package prose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const maxNamed = 4

// Quoted lists names as code, in an order that does not change from pass to pass.
func Quoted(names []string) string {
	var spans []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		spans = append(spans, "`"+strings.ReplaceAll(name, "`", "'")+"`")
	}
	return Enumerate(spans)
}

// Enumerate gives "a, b and c". It shortens a long list.
func Enumerate(items []string) string {
	if len(items) > maxNamed {
		items = append(slices.Clone(items[:maxNamed-1]), fmt.Sprintf("%d more", len(items)-maxNamed+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// plainStart is a first word that is no name, path or commit.
var plainStart = regexp.MustCompile(`^[a-z]+ `)

// Sentence makes one of a clause, such as an error's message. A sentence stays as it is.
func Sentence(clause string) string {
	if !plainStart.MatchString(clause) {
		return clause
	}
	return strings.ToUpper(clause[:1]) + strings.TrimSuffix(clause[1:], ".") + "."
}

// Counted gives "1 run" or "2 runs".
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", count, noun)
}

// Spoken gives a duration in its largest unit, or in hours and minutes.
func Spoken(d time.Duration) string {
	minutes := int(d / time.Minute)
	switch {
	case minutes == 0:
		return Counted(int(d/time.Second), "second")
	case minutes < 60:
		return Counted(minutes, "minute")
	case minutes%60 == 0:
		return Counted(minutes/60, "hour")
	}
	return Counted(minutes/60, "hour") + " and " + Counted(minutes%60, "minute")
}

// ClockTime gives a time as a reader in any zone can take it.
func ClockTime(at time.Time) string { return at.UTC().Format("15:04:05 UTC on 2 January") }

// Newest adds the items that are not yet there, and keeps the last few. It does not change have.
func Newest[T comparable](have, more []T, limit int) []T {
	for _, item := range more {
		if !slices.Contains(have, item) {
			have = append(slices.Clip(have), item)
		}
	}
	return have[max(len(have)-limit, 0):]
}
