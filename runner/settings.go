package runner

import (
	"reflect"
)

func (r *runner) loadSettings() error {
	loaded, err := r.config.source().Load()
	if err != nil || reflect.DeepEqual(loaded, r.Settings()) {
		return err
	}
	r.UseSettings(loaded)
	r.config.Log.Debug("settings loaded", "coders", len(loaded.Coders))
	return nil
}

// reloadSettings keeps the last good settings through a broken edit, and says so once.
func (r *runner) reloadSettings() {
	if r.config.Settings == "" {
		return
	}
	problem := ""
	if err := r.loadSettings(); err != nil {
		problem = err.Error()
	}
	if problem != "" && problem != r.settingsProblem {
		r.config.Log.Warn("the settings are broken, so the last good ones stay", "error", problem)
	}
	r.settingsProblem = problem
}
