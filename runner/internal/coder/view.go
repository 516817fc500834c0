package coder

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/drover/drover/runner/internal/login"
	"github.com/drover/drover/runner/internal/network"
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

// view adds the coder's program and settings to what every child of a job sees,
// and private copies of the logins that no refresh can spoil.
func (c Coder) view(options Options) sandbox.View {
	// A login that is mounted by itself could not be replaced by its agent.
	isLogin := func(path string) bool { return slices.Contains(c.Logins(), path) }
	files := slices.DeleteFunc(slices.Concat(c.Files, c.helperFiles()), isLogin)
	state := slices.DeleteFunc(slices.Clone(c.State), isLogin)
	view := options.View.Plus(files, state).Running(c.args)
	view.Network = view.Network.Plus(network.HostsIn(c.Env...)...)
	view.Withheld = slices.DeleteFunc(slices.Clone(view.Withheld), isLogin)
	if folder := filepath.Dir(c.login.Path); c.login.Path != "" && !view.Writes(folder) {
		// The agent needs its folder, and the user's may lie in one that is shown, such as /opt.
		view.Tools.Blank = append(slices.Clone(view.Tools.Blank), folder)
	}

	var copies []sandbox.Copy
	for _, path := range c.locateAll(c.preset.lastingLogins) {
		if content, err := os.ReadFile(path); err == nil {
			copies = append(copies, sandbox.Copy{Path: path, Content: content})
		}
	}
	if account := c.preset.account; account.path != "" {
		path := c.locate(account.path)
		if content, err := login.Excerpt(path, account.keys); err == nil {
			options.Secrets.AddVariables([]string{"account=" + string(content)})
			copies = append(copies, sandbox.Copy{Path: path, Content: content})
		}
	}
	view.Tools.Copies = slices.Concat(view.Tools.Copies, copies)
	return view
}
