package runner

import (
	"reflect"

	"github.com/drover/drover/runner/internal/settings"
)

func (r *runner) loadSettings() error {
	loaded, err := r.config.source().Load()
	if err != nil || reflect.DeepEqual(loaded, r.currentSettings()) {
		return err
	}
	r.mu.Lock()
	r.settings = loaded
	r.mu.Unlock()
	r.learnSecrets()
	r.coders.Set(loaded.Coders)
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

func (r *runner) currentSettings() settings.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.settings
}

// learnSecrets is called again before work leaves, because logins are refreshed.
func (r *runner) learnSecrets() {
	current := r.currentSettings()
	given := current.Everything()
	r.secrets.Add(current.Fusion.Key)
	r.secrets.AddVariables(given.Env)
	r.secrets.AddFiles(given.Files)
}
