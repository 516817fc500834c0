package gate

import (
	"maps"
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestAWorkspacesMembersAreNoPackagesFromFiles(t *testing.T) {
	const (
		member    = `"node_modules/a": {"resolved": "libs/a", "link": true}`
		archive   = `"node_modules/a": {"resolved": "file:vendor/a.tgz"}`
		forOldNpm = `"dependencies": {"a": {"version": "file:libs/a"}}`
	)
	for lockfile, shared := range map[string]bool{
		`{"lockfileVersion": 3, "packages": {` + member + `}}`:                     true,
		`{"lockfileVersion": 2, "packages": {` + member + `}, ` + forOldNpm + `}`:  true,
		`{"lockfileVersion": 2, "packages": {` + archive + `}, ` + forOldNpm + `}`: false,
		`{"lockfileVersion": 1, ` + forOldNpm + `}`:                                false,
	} {
		files := Files{
			"package.json":        []byte(`{"workspaces": ["libs/*"], "scripts": {"test": "node --test"}}`),
			"package-lock.json":   []byte(lockfile),
			"libs/a/package.json": []byte(`{"name": "a"}`),
		}
		err := frozenOf(job.Auto, files).checkInputsAreKnown(slices.Sorted(maps.Keys(files)), files)
		if (err == nil) != shared {
			t.Errorf("with %s the error is %v", lockfile, err)
		}
	}
}
