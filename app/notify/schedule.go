package notify

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/drover/drover/app/policy"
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
	}
	zone, err := policy.CheckZone(zone)
	if err != nil {
		return DigestSchedule{}, query.Invalid.Errorf("the time zone %v", err)
	}
	for _, layout := range []string{clockLayout, "15.04", "15", "3:04pm", "3.04pm", "3pm"} {
		if at, err := time.Parse(layout, clock); err == nil {
			return DigestSchedule{Time: at.Format(clockLayout), Zone: cmp.Or(zone, "UTC")}, nil
		}
	}
	return DigestSchedule{}, query.Invalid.Errorf("the digest takes a time of day, such as 08:30")
}

// routine is the schedule as a policy would write it, so that digests and routines follow the clocks alike.
func (s DigestSchedule) routine() policy.Routine {
	clock, _ := time.Parse(clockLayout, s.Time) // It was parsed before it was stored.
	zone, _ := policy.CheckZone(s.Zone)         // One that this process does not know counts as UTC.
	return policy.Routine{Schedule: fmt.Sprintf("%d %d * * *", clock.Minute(), clock.Hour()), Timezone: zone}
}

// local gives a time in the digest's zone.
func (s DigestSchedule) local(at time.Time) time.Time { return s.routine().Local(at) }

// after is the first time of a digest after this one. Each day has exactly one,
// also when a change of the clocks skips or repeats its hour.
func (s DigestSchedule) after(at time.Time) time.Time { return s.routine().Next(at).UTC() }
