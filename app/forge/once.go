package forge

import (
	"slices"
	"time"
)

// SettleTime is how long a write of unknown outcome gets to show up before it is
// sent again. GitHub ends a request after ten seconds.
const SettleTime = 12 * time.Second

// Once is a write that must happen once. GitHub has no key by which to refuse a
// second, and its answer to the first may be lost. So every such write takes these
// steps: wait until the last try can no longer land, look for it, store the time of
// a new try, and only then send.
type Once struct {
	// SentAt is the stored time of the last try. It is zero before the first.
	SentAt time.Time
	// ReadAt is when the look for that try began, or is to begin.
	ReadAt time.Time

	// Find looks for the write on GitHub. It runs before the first try too, because
	// a restored store has forgotten its tries. It is nil if the caller has looked.
	Find func() (found bool, err error)
	// Record stores the time of the new try.
	Record func() error
	Send   func() error
}

// Do takes the steps. If it is too early to, it returns the time to come back.
func (o Once) Do() (retryAt time.Time, err error) {
	if settled := o.SentAt.Add(SettleTime); o.ReadAt.Before(settled) {
		return settled, nil
	}
	if o.Find != nil {
		found, err := o.Find()
		if err != nil || found {
			return time.Time{}, err
		}
	}
	if err := o.Record(); err != nil {
		return time.Time{}, err
	}
	return time.Time{}, o.Send()
}

// FindIn gives the issue that an earlier try has opened, by the marker that starts
// its body. It looks only among the App's own, since anyone can type a marker.
func (w OpenIssue) FindIn(own []OwnIssue) (opened OpenedIssue, found bool) {
	marker := MarkerOf(w.Body)
	at := slices.IndexFunc(own, func(issue OwnIssue) bool { return MarkerOf(issue.Body) == marker })
	if marker == "" || at < 0 {
		return OpenedIssue{}, false
	}
	return own[at].OpenedIssue, true
}
