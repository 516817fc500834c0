package runner_test

import "testing"

func TestSettingsCountAsCodersOnlyIfTheyNameOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.config.Coders = nil
	for settings, want := range map[string]bool{"coders: [{preset: claude}]": true, "labels: [gpu]": false} {
		w.withSettings("%s", settings)
		wantEqual(t, settings, w.config.HasCoders(), want)
	}
}
