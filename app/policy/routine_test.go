package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func routineOn(t *testing.T, schedule, zone string) Routine {
	t.Helper()
	rules, err := Parse(File{Path, fmt.Sprintf("routines: [{name: a, title: A, schedule: %q, timezone: %q}]", schedule, zone)})
	if err != nil {
		t.Fatal(err)
	}
	return rules.Routines[0]
}

func TestTheTimesOfASchedule(t *testing.T) {
	const layout = "2006-01-02 15:04"
	for _, c := range []struct {
		name, schedule, zone string
		// times are in UTC. Each is the next after the one before it.
		times string
	}{
		{"a descriptor", "@Daily", "utc", "2027-01-01 00:00, 2027-01-02 00:00, 2027-01-03 00:00"},
		{"names in full", " 30  6 * January Monday,THURS ", "", "2027-01-01 00:00, 2027-01-04 06:30, 2027-01-07 06:30"},
		{"Sunday as 7", "0 0 * * 7", "", "2027-01-01 00:00, 2027-01-03 00:00, 2027-01-10 00:00"},
		{"a weekend", "0 0 * * sat-sun", "", "2027-01-01 00:00, 2027-01-02 00:00, 2027-01-03 00:00, 2027-01-09 00:00"},
		{"a weekend that ends with 0", "0 0 * * 6-0", "", "2027-01-01 00:00, 2027-01-02 00:00, 2027-01-03 00:00, 2027-01-09 00:00"},
		{"either kind of day", "0 0 5 * 6-7", "", "2027-01-02 00:00, 2027-01-03 00:00, 2027-01-05 00:00"},
		{"a leap day", "0 0 29 2 *", "", "2027-01-01 00:00, 2028-02-29 00:00, 2032-02-29 00:00"},
		{"half an hour's offset", "0 9 * * *", "Asia/Kolkata", "2027-01-01 00:00, 2027-01-01 03:30"},
		{"a skipped time", "30 2 * * *", "Europe/Berlin", "2027-03-27 01:30, 2027-03-28 01:30, 2027-03-29 00:30"},
		{"a skipped time, seen after the jump", "30 2 * * *", "Europe/Berlin", "2027-03-28 01:10, 2027-03-28 01:30"},
		{"a skipped time in the west", "30 2 * * *", "America/New_York", "2027-03-13 07:30, 2027-03-14 07:30, 2027-03-15 06:30"},
		{"a skipped midnight", "@daily", "America/Santiago", "2027-09-04 04:00, 2027-09-05 04:00, 2027-09-06 03:00"},
		{"a repeated time", "30 2 * * *", "Europe/Berlin", "2027-10-30 00:30, 2027-10-31 00:30, 2027-11-01 01:30"},
		{"a repeated time in the west", "30 1 * * *", "America/New_York", "2027-11-06 05:30, 2027-11-07 05:30, 2027-11-08 06:30"},
		{"each hour through a jump", "@hourly", "Europe/Berlin", "2027-03-28 00:00, 2027-03-28 01:00, 2027-03-28 02:00"},
	} {
		routine := routineOn(t, c.schedule, c.zone)
		times := strings.Split(c.times, ", ")
		for i, want := range times[1:] {
			if got := routine.Next(must(time.Parse(layout, times[i]))).Format(layout); got != want {
				t.Errorf("%s: after %s comes %s, want %s", c.name, times[i], got, want)
			}
		}
	}
}

func TestADailyRoutineRunsOnEachDayOfTheYear(t *testing.T) {
	for _, zone := range []string{"Europe/London", "America/Havana", "Australia/Lord_Howe", "Africa/Cairo", "Pacific/Chatham"} {
		for hour := range 4 {
			routine := routineOn(t, fmt.Sprintf("15 %d * * *", hour), zone)
			at := time.Date(2026, time.December, 31, 12, 0, 0, 0, must(time.LoadLocation(zone)))
			for want := 1; want <= 365; want++ {
				at = routine.Next(at).In(at.Location())
				if at.YearDay() != want {
					t.Fatalf("%s: run %d of %q is at %s", zone, want, routine.Schedule, at)
				}
			}
		}
	}
}

func TestARoutinesProblemsAreNamed(t *testing.T) {
	const named = "routines:\n  - name: a\n    title: A\n"
	const daily = named + "    schedule: '@daily'\n"
	for text, want := range map[string]string{
		named: `:2: an entry of routines needs the key "schedule"`,
		"routines: [{name: a, schedule: '@daily'}]":              `needs the key "title"`,
		"routines: [{title: a, schedule: '@daily'}]":             `needs the key "name"`,
		"routines: [{name: '`a`'}]":                              "routines.name must be up to 40 letters",
		named + "    schedule: @daily\n":                         `:4: not valid YAML: put quotes around a value that starts with "@"`,
		named + "    schedule: */5 * * * *\n":                    "put quotes around",
		named + "    schedule: '* 3 * * *'\n":                    `:4: routines.schedule "* 3 * * *" comes more than once an hour`,
		named + "    schedule: 0 0 31 2,4 *\n":                   "never comes",
		named + "    schedule: '@every 2h'\n":                    "must be five fields",
		named + "    schedule: '@reboot'\n":                      "must be five fields",
		named + "    schedule: daily\n":                          "@daily",
		named + "    schedule: 0 0 9 * * *\n":                    "must be five fields",
		named + "    schedule: 0 24 * * *\n":                     "above maximum (23)",
		named + "    schedule: 0 9 * * mondy\n":                  "(Drover does not understand mondy)",
		named + "    schedule: ', 9 * * *'\n":                    "must be five fields",
		named + "    schedule: TZ=UTC\n":                         "give that under timezone",
		daily + "    timezone: EST\n":                            ":5: routines.timezone must be UTC, or a name",
		daily + "    timezone: Local\n":                          "must be UTC, or a name",
		daily + "    timezone: europe/berlin\n":                  "with its capitals",
		daily + "    timezone: Europe/Atlantis\n":                "must be UTC, or a name",
		daily + "    time_zone: Europe/Paris\n":                  `did you mean "timezone"`,
		daily + "    labels: ['drover:done']\n":                  "Drover's own",
		daily + "    labels: ['base:a', 'Base: b']\n":            "more than one base",
		daily + "    labels: ['base:a..b']\n":                    "valid branch name",
		daily + "    labels: ['coder:']\n":                       "lacks a name",
		daily + "  - {name: A, title: B, schedule: 0 0 * * *}\n": `two entries of routines are named "A"`,
		"red_base: {branches: [a, b, c, d, e, f]}":               "more than 5 entries",
	} {
		if _, err := Parse(File{Path, text}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gives %v, want one problem with %q", text, err, want)
		}
	}
}

func TestAdviceOnARoutineThatWouldBeBlocked(t *testing.T) {
	rules := must(Parse(File{Path, `
ready: {require: [files]}
routines:
  - {name: bare, title: A, schedule: '@daily'}
  - {name: report, title: B, schedule: '@daily', labels: [Task]}`}))
	advice := rules.Advice()
	if len(advice) != 1 || !slices.ContainsFunc(advice, func(text string) bool {
		return strings.Contains(text, `"bare" would be blocked: The issue names no files`)
	}) {
		t.Errorf("the advice is %q", advice)
	}
}
