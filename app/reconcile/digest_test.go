package reconcile

import "testing"

// GitHub lists neither issue as updated, and its merge queue would go ahead.
func TestANewBlockerOutdatesWhatAPassHasSeen(t *testing.T) {
	seen := Seen{Digest: Digest{Sum: "same"}, IgnoresBase: true}
	if seen.isOutdatedBy(Digest{Sum: "same"}) || !seen.isOutdatedBy(Digest{Sum: "same", Blockers: 1}) {
		t.Error("a pass is to follow a new blocker, and not an unchanged digest")
	}
}
