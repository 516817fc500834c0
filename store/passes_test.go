package store_test

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestPassesAreKeptForTheirRepository(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		for i, passed := range []job.Fingerprint{"one", "", "two"} {
			d.OK(d.Report(d.Context(), d.startBuild(i+1), job.Result{Passed: passed}, d.now()))
		}
		repo := numbered(1).Repo
		passes, err := d.Passes(d.Context(), repo, 10)
		d.OK(err)
		d.Expect("the passes", slices.Sorted(slices.Values(passes)), "[one two]")
		passes, err = d.Passes(d.Context(), repo+1, 10)
		d.OK(err)
		d.Expect("another repository's", len(passes), "0")
	})
}
