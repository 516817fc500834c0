package coder

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A reset is believed within these bounds: a shorter rest would be a busy loop,
// and no plan's limit lasts longer.
const (
	shortestRest = 10 * time.Second
	longestRest  = 32 * 24 * time.Hour
)

var (
	epochReset    = regexp.MustCompile(`(?i)(?:\||resets_?at\W{1,4})(\d{10})\b`)
	stampReset    = regexp.MustCompile(`(?i)(?:resets?|again|until)\D{1,12}(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d))`)
	relativeReset = regexp.MustCompile(`(?i)(?:again in|resets? (?:in|after)|retry[ _-]?(?:in|after|delay))\W{1,5}((?:[\d.]+ ?[a-z]*(?:,| and)? ?)+)`)
	amount        = regexp.MustCompile(`(\d+(?:\.\d+)?) ?(ms|milli|[dhms]|)`)
	clockReset    = regexp.MustCompile(`(?i)(?:resets?(?: at| on)?|again at) (?:([a-z]{3})[a-z]* (\d\d?)[a-z]{0,2},? (?:\d{4},? )?(?:at )?)?(\d\d?)(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)

	units = map[string]time.Duration{
		"ms": time.Millisecond, "milli": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
	}
)

// resetTime reads when a rate limit ends, or returns the zero time.
func resetTime(words string, now time.Time) time.Time {
	var reset time.Time
	if match := epochReset.FindStringSubmatch(words); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 64)
		reset = time.Unix(seconds, 0)
	} else if match := stampReset.FindStringSubmatch(words); match != nil {
		reset, _ = time.Parse(time.RFC3339, match[1])
	} else if match := relativeReset.FindStringSubmatch(words); match != nil {
		reset = now
		for _, part := range amount.FindAllStringSubmatch(strings.ToLower(match[1]), -1) {
			number, _ := strconv.ParseFloat(part[1], 64)
			reset = reset.Add(time.Duration(number * float64(units[part[2]])))
		}
	} else if match := clockReset.FindStringSubmatch(words); match != nil {
		reset = nextOnClock(match, now)
	}
	switch wait := reset.Sub(now); {
	case wait <= 0 || wait > longestRest:
		return time.Time{}
	case wait < shortestRest:
		return now.Add(shortestRest)
	}
	return reset
}

// nextOnClock reads a match of clockReset, in the machine's zone if it names none.
func nextOnClock(match []string, now time.Time) time.Time {
	month, day, clock, zoneName := match[1], match[2], match[3]+cmp.Or(match[4], ":00")+strings.ToLower(match[5]), match[6]
	if zone, err := time.LoadLocation(zoneName); zoneName != "" && err == nil {
		now = now.In(zone)
	}
	date, years, days := now.Format("2006 Jan 2"), 0, 1
	if month != "" {
		date, years, days = now.Format("2006 ")+month+" "+day, 1, 0
	}
	reset, _ := time.ParseInLocation("2006 Jan 2 3:04pm", date+" "+clock, now.Location())
	// A time that has only just passed is a reset that is late, and not tomorrow's.
	if now.Sub(reset) > time.Hour {
		return reset.AddDate(years, 0, days)
	}
	return reset
}
