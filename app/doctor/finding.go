package doctor

import (
	"fmt"
	"slices"
)

// Check names what a finding is about.
type Check string

// The checks.
const (
	Storage       Check = "store"
	Key           Check = "key"
	Deliveries    Check = "deliveries"
	Installation  Check = "installation"
	Permissions   Check = "permissions"
	Events        Check = "events"
	Repository    Check = "repository"
	Policy        Check = "policy"
	Base          Check = "base"
	Card          Check = "card"
	Project       Check = "project"
	Runners       Check = "runners"
	Notifications Check = "notifications"
)

// Verdict says how much a finding matters.
type Verdict string

// The verdicts.
const (
	OK Verdict = "ok"
	// Warning is for what Drover can work with, or what may be meant.
	Warning Verdict = "warning"
	Problem Verdict = "problem"
)

// Finding is one result of one check.
type Finding struct {
	Check   Check   `json:"check" doc:"What was checked, such as store, key, policy or runners."`
	Subject string  `json:"subject,omitempty" doc:"An account, a repository or a destination. It is absent for the service."`
	Verdict Verdict `json:"verdict" doc:"ok, warning or problem."`
	Message string  `json:"message" doc:"What was found."`
	Fix     string  `json:"fix,omitempty" doc:"What to do about it."`
	URL     string  `json:"url,omitempty" doc:"Where on GitHub to do that."`
}

// Findings are in the order in which they were made.
type Findings []Finding

// Healthy reports whether none is a Problem.
func (f Findings) Healthy() bool {
	return !slices.ContainsFunc(f, func(finding Finding) bool { return finding.Verdict == Problem })
}

func (f Findings) fix(advice, url string) Findings {
	for n := range f {
		f[n].Fix, f[n].URL = advice, url
	}
	return f
}

// topic is a finding that has no verdict yet.
type topic Finding

func about(check Check, subject string) topic { return topic{Check: check, Subject: subject} }

func (t topic) ok(format string, args ...any) Findings      { return t.say(OK, format, args...) }
func (t topic) warning(format string, args ...any) Findings { return t.say(Warning, format, args...) }
func (t topic) problem(format string, args ...any) Findings { return t.say(Problem, format, args...) }

func (t topic) say(verdict Verdict, format string, args ...any) Findings {
	t.Verdict, t.Message = verdict, fmt.Sprintf(format, args...)
	return Findings{Finding(t)}
}

func (t topic) unread(err error) Findings {
	return t.problem("cannot be read from GitHub: %v", err).fix("Fix any problem above, check --github-url and the network, and try again.", "")
}

func storeIsDown(err error) Findings {
	return about(Storage, "").problem("the store does not answer: %v", err).fix("Check that the database is up, and --store.", "")
}
