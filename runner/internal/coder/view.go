package coder

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/drover/drover/runner/internal/login"
	"github.com/drover/drover/runner/internal/sandbox"
)

// Logins returns the files that hold the coder's credentials.
func (c Coder) Logins() []string {
	paths := c.locateAll(c.preset.lastingLogins)
	if c.login.Path != "" {
		paths = append(paths, c.login.Path)
	}
	return paths
}

// view adds the coder's program, settings and skills to what every child of a job sees.
func (c Coder) view(options Options) sandbox.View {
	// A login that is mounted by itself could not be replaced by its agent.
	isLogin := func(path string) bool { return slices.Contains(c.Logins(), path) }
	files := slices.DeleteFunc(slices.Concat(c.Files, c.hookFiles(), c.skills()), isLogin)
	state := slices.DeleteFunc(slices.Clone(c.State), isLogin)
	view := options.View.Plus(files, state).Running(c.args)
	view.Withheld = slices.DeleteFunc(slices.Clone(view.Withheld), isLogin)
	if folder := filepath.Dir(c.login.Path); c.login.Path != "" && !view.Writes(folder) {
		// The agent needs its folder, and the user's may lie in one that is shown, such as /opt.
		view.Tools.Blank = append(slices.Clone(view.Tools.Blank), folder)
	}
	return view
}

// withLastingLogins adds private copies of the logins that no refresh can spoil.
func (c Coder) withLastingLogins(view sandbox.View) sandbox.View {
	for _, path := range c.locateAll(c.preset.lastingLogins) {
		if content, err := os.ReadFile(path); err == nil {
			view.Tools.Copies = append(slices.Clone(view.Tools.Copies), sandbox.Copy{Path: path, Content: content})
		}
	}
	return view
}

// withKeys adds the files from which an agent that holds its own key reads it.
func (c Coder) withKeys(view sandbox.View) sandbox.View {
	if account := c.preset.account; account.keys != nil {
		path := c.locate(account.path)
		if content, err := login.Excerpt(path, account.keys); err == nil {
			view.Tools.Copies = append(slices.Clone(view.Tools.Copies), sandbox.Copy{Path: path, Content: content})
		}
	}
	return view.Plus(c.keyHelperFiles(), nil)
}
