package notify

import (
	"strings"
	"time"
	_ "time/tzdata" // A container or a function may have no zones of its own.

	"github.com/drover/drover/app/query"
)

// DigestSchedule is when the digest is sent. It is zero for never.
type DigestSchedule struct {
	Time string `json:"time" doc:"The time of day."`
	Zone string `json:"zone" doc:"The time zone."`
}

const clockLayout = "15:04"

// IsZero reports whether no digest is sent.
func (s DigestSchedule) IsZero() bool { return s.Time == "" }

func (s DigestSchedule) String() string { return strings.TrimSpace(s.Time + " " + s.Zone) }

func parseSchedule(clock, zone string) (DigestSchedule, error) {
	clock = strings.ToLower(strings.Join(strings.Fields(clock), ""))
	zone = strings.TrimSpace(zone)
	switch {
	case clock == "" && zone == "":
		return DigestSchedule{}, nil
	case clock == "":
		return DigestSchedule{}, query.Invalid.Errorf("a time zone is for the digest; give the digest's time too")
	case zone == "" || strings.EqualFold(zone, "UTC"):
		zone = "UTC"
	}
	// Replicas need not agree on what is local.
	if _, err := time.LoadLocation(zone); err != nil || zone == "Local" {
		return DigestSchedule{}, query.Invalid.Errorf("no time zone is named %.32q; write it like Europe/Berlin or America/New_York, with its capitals", zone)
	}
	for _, layout := range []string{clockLayout, "15.04", "15", "3:04pm", "3.04pm", "3pm"} {
		if at, err := time.Parse(layout, clock); err == nil {
			return DigestSchedule{Time: at.Format(clockLayout), Zone: zone}, nil
		}
	}
	return DigestSchedule{}, query.Invalid.Errorf("the digest takes a time of day, such as 08:30")
}

// location is UTC for a zone that this release does not know.
func (s DigestSchedule) location() *time.Location {
	zone, err := time.LoadLocation(s.Zone)
	if err != nil {
		return time.UTC
	}
	return zone
}

// after is the first time of a digest after this one. Each day has exactly one,
// also when a change of the clocks skips or repeats its hour.
func (s DigestSchedule) after(at time.Time) time.Time {
	clock, _ := time.Parse(clockLayout, s.Time) // It was parsed before it was stored.
	zone := s.location()
	year, month, day := at.In(zone).Date()
	for ; ; day++ {
		if next := time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, zone); next.After(at) {
			return next.UTC()
		}
	}
}
