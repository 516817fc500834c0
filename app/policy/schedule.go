package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Lambda and small images have no time zones of their own.

	"github.com/robfig/cron/v3"
)

// Next is the routine's first time after the given one. It is zero for a routine that Parse would refuse.
//
// The schedule goes by the clock on the wall. A time that the clocks pass twice counts
// once, and one that they skip comes as much later as they have jumped.
func (r Routine) Next(after time.Time) time.Time {
	schedule, badSchedule := parseSchedule(r.Schedule)
	zone, badZone := loadZone(r.Zone())
	if badSchedule != nil || badZone != nil {
		return time.Time{}
	}
	// The library skips and repeats times around a change of the clocks, so it is given clock readings as UTC.
	start := after.UTC().Add(min(offsetAt(after, zone), offsetAt(after.Add(-day), zone)))
	for reading := schedule.Next(start); !reading.IsZero(); reading = schedule.Next(reading) {
		if at := whenClockShows(reading, zone); at.After(after) {
			return at
		}
	}
	return time.Time{}
}

// Local gives a time as the routine's clock shows it.
func (r Routine) Local(at time.Time) time.Time {
	zone, err := loadZone(r.Zone())
	if err != nil {
		return at.UTC()
	}
	return at.In(zone)
}

// Zone names the time zone of the routine's schedule.
func (r Routine) Zone() string { return cmp.Or(r.Timezone, "UTC") }

const day = 24 * time.Hour

func offsetAt(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// whenClockShows does what time.Date does, which promises nothing about a change of the clocks.
func whenClockShows(reading time.Time, zone *time.Location) time.Time {
	before := offsetAt(reading.Add(-day), zone)
	after := offsetAt(reading.Add(day), zone)
	if offsetAt(reading.Add(-before), zone) != before && offsetAt(reading.Add(-after), zone) == after {
		return reading.Add(-after)
	}
	return reading.Add(-before)
}

const scheduleForm = `five fields of cron, such as "30 6 * * mon-fri", or @hourly, @daily, @weekly, @monthly or @yearly`

func checkSchedule(text string) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	schedule, err := parseSchedule(text)
	if err != nil {
		return "", err
	}
	const minutesOfHour = 1<<60 - 1
	if bits.OnesCount64(schedule.Minute&minutesOfHour) > 1 {
		return "", fmt.Errorf("%s comes more than once an hour; make its first field one minute, such as 0", quote(text))
	}
	if schedule.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return "", fmt.Errorf("%s never comes: none of its months has such a day", quote(text))
	}
	return text, nil
}

var (
	// longName is the name of a day or a month, of which the library takes only the first three letters.
	longName = regexp.MustCompile(`\b(mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|r|rs|rsday|urday)\b|` +
		`\b(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b`)
	// untilSunday is a range of days that ends the week. The library has Sunday only at its start.
	untilSunday = regexp.MustCompile(`^([1-6]|mon|tue|wed|thu|fri|sat)-(?:0|7|sun)$`)
)

func parseSchedule(text string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(longName.ReplaceAllString(strings.ToLower(text), "$1$2"))
	switch {
	case strings.Contains(text, "="):
		return nil, errors.New("cannot name a time zone; give that under timezone")
	case len(fields) == 5:
		fields[4] = withSundayFirst(fields[4])
	case len(fields) != 1 || !strings.HasPrefix(fields[0], "@"):
		return nil, fmt.Errorf("must be %s, not %s", scheduleForm, quote(text))
	}
	// The library takes a bare comma for no value at all, and would search years for that.
	if slices.ContainsFunc(fields, func(field string) bool { return strings.Trim(field, ",") == "" }) {
		return nil, fmt.Errorf("must be %s, not %s", scheduleForm, quote(text))
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	schedule, isSpec := parsed.(*cron.SpecSchedule)
	if !isSpec {
		cause, _, _ := strings.Cut(fmt.Sprint(err), ": strconv")
		cause = strings.Replace(cause, "failed to parse int from", "Drover does not understand", 1)
		return nil, fmt.Errorf("must be %s, not %s (%.100s)", scheduleForm, quote(text), cause)
	}
	return schedule, nil
}

func withSundayFirst(days string) string {
	parts := strings.Split(days, ",")
	for i, part := range parts {
		switch part {
		case "7":
			parts[i] = "0"
		case "0-7":
			parts[i] = "0-6"
		default:
			parts[i] = untilSunday.ReplaceAllString(part, "${1}-6,0")
		}
	}
	return strings.Join(parts, ",")
}

// zoneName leaves out what differs between machines, such as Local, and abbreviations
// such as EST, which ignore summer time.
var zoneName = regexp.MustCompile(`^[A-Z][A-Za-z]+(/[A-Z][\w+-]*){1,2}$`)

// CheckZone gives the name of a time zone as it is stored, which is empty for UTC.
func CheckZone(text string) (string, error) {
	name := strings.TrimSpace(text)
	if name == "" || strings.EqualFold(name, "UTC") || strings.EqualFold(name, "GMT") {
		return "", nil
	}
	refusal := fmt.Errorf("must be UTC, or a name such as Europe/Berlin or America/New_York with its capitals, not %s", quote(name))
	if !zoneName.MatchString(name) {
		return "", refusal
	}
	if _, err := loadZone(name); err != nil {
		return "", refusal
	}
	return name, nil
}

// zones are by their names. Every pass reads a policy, and need not read its zones again.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if known, found := zones.Load(name); found {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}
