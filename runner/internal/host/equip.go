package host

import (
	"path/filepath"
	"slices"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/sandbox"
	"github.com/drover/drover/runner/internal/settings"
	"github.com/drover/drover/runner/internal/tools"
)

// Equip returns the view and the environment of a child: the user's tools,
// then what is shared, then what is granted.
func (h *Host) Equip(view sandbox.View, granted settings.Access) (sandbox.View, []string) {
	kit := h.FindTools()
	view = view.Plus(granted.Files, h.Shared)
	view.Withheld = h.Settings().Everything().Files
	view.Tools = kit.View
	view.Network = view.Network.Plus(kit.Hosts...).Plus(granted.Hosts...)
	view.Network.Proxy = kit.Proxy
	return view, slices.Concat(kit.Env, granted.Env)
}

// FindTools returns what children get of the user's tools.
func (h *Host) FindTools() tools.Kit {
	dir, _ := filepath.Abs(h.Dir) // The runner has reported a failure.
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return tools.Find(tools.Options{Worktrees: dir, Sandboxed: h.Sandbox.Enabled(), Proxied: h.ClosesNetwork(), Secrets: h.Secrets})
}

// SessionOptions returns those of a coder's session that nobody watches.
func (h *Host) SessionOptions(dir string, view sandbox.View, env []string) coder.Options {
	return coder.Options{
		Dir: dir, Env: env, Sandbox: h.Sandbox, View: view, Logins: &h.logins,
		Timeout: h.Timeout, IdleTimeout: h.IdleTimeout,
		Secrets: h.Secrets, Record: func(job.EntryKind, string) {}, Spend: func(job.Usage) {}, Log: h.Log,
	}
}
