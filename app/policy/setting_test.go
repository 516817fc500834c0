package policy_test

import (
	"fmt"
	"testing"

	"github.com/drover/drover/app/policy"
)

func TestSettingsTellWhereEachValueComesFrom(t *testing.T) {
	got := map[string]string{}
	for _, s := range policy.Settings(
		policy.File{Name: "defaults", Text: "gate: make\nproject: 7\nmerge:\n  auto: true\n  method: rebase\n"},
		policy.File{Name: "own", Text: "merge:\n  auto: false\ntimeouts:\n  gate: 90s\n"},
	) {
		got[s.Key] = fmt.Sprintf("%s from %s:%d", s.Value, s.File, s.Line)
	}
	for key, want := range map[string]string{
		"gate": "make from defaults:1", "project": "7 from defaults:2", "merge.method": "rebase from defaults:5",
		"merge.auto": "false from own:2", "timeouts.gate": "1m30s from own:4",
		"base": `"" from :0`, "timeouts.ci": "1h from :0", "timeouts.setup": "10m from :0", "ready.require": "[] from :0",
	} {
		if got[key] != want {
			t.Errorf("%s is %s, want %s", key, got[key], want)
		}
	}
}
