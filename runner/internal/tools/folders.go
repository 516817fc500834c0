package tools

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/sandbox"
)

// addFolders gives tools their folders in the sandbox.
func (b *builder) addFolders() {
	b.kit.View.Read = append(b.kit.View.Read, b.installations()...)
	b.kit.View.Caches = slices.Concat(b.buildCaches(), b.versionManagers())
	b.redirectGems()
	b.redirectPnpm()
	b.env["UV_LINK_MODE"] = "copy" // A hard link cannot lead from the cache's mount to the worktree's.
}

// installations are what the shims on PATH lead to. Children only read them.
func (p places) installations() []string {
	var paths []string
	for _, name := range []string{".pyenv", ".rbenv", ".nodenv", ".goenv", ".volta", ".sdkman/candidates", ".local/lib", ".gem/ruby", ".tool-versions", ".nvmrc"} {
		paths = append(paths, filepath.Join(p.home, name))
	}
	for _, name := range []string{"fnm", "pnpm/global", "gem/ruby", "pipx/venvs", "pipx/shared"} {
		paths = append(paths, filepath.Join(p.data, name))
	}
	return append(paths, filepath.Join(p.config, "uv/.python-version"))
}

// buildCaches start empty. The rest of a child's home, where tools write their logins, ends with it.
func (p places) buildCaches() []sandbox.Cache {
	caches := []sandbox.Cache{
		{Name: ".cache", Variable: "XDG_CACHE_HOME", Path: filepath.Join(p.home, ".cache")},
		{Name: "go-pkg-mod", Variable: "GOMODCACHE", Path: filepath.Join(p.home, "go/pkg/mod")},
	}
	add := func(dir, prefix string, names ...string) {
		for _, name := range names {
			caches = append(caches, sandbox.Cache{Name: prefix + strings.ReplaceAll(name, "/", "-"), Path: filepath.Join(dir, name)})
		}
	}
	add(p.home, "", ".npm/_cacache", ".npm/_npx", ".yarn/berry", ".bun/install/cache", "go/pkg/sumdb",
		".m2/repository", ".m2/wrapper", ".nuget/packages", ".composer/cache", ".bundle/cache")
	add(p.cargo(), ".cargo-", "registry", "git")
	add(p.gradle(), ".gradle-", "caches", "wrapper", "jdks")
	add(p.data, ".local-share-", "virtualenvs", "gem", "pypoetry/python", "hatch", "pdm")
	if runtime.GOOS == "darwin" {
		add(p.home, "", "Library/Caches")
	}
	return caches
}

// versionManagers show the versions that the user has, and keep those that a repository fetches.
func (p places) versionManagers() []sandbox.Cache {
	managers := []sandbox.Cache{
		{Name: "rustup", Variable: "RUSTUP_HOME", Path: p.named("RUSTUP_HOME", p.home, ".rustup"), Installed: []string{"settings.toml", "toolchains/*", "update-hashes/*"}},
		{Name: "uv-python", Variable: "UV_PYTHON_INSTALL_DIR", Path: p.named("UV_PYTHON_INSTALL_DIR", p.data, "uv/python"), Installed: []string{"[^.]*"}},
		{Name: "uv-tools", Variable: "UV_TOOL_DIR", Path: p.named("UV_TOOL_DIR", p.data, "uv/tools"), Installed: []string{"[^.]*"}},
		{Name: "corepack", Variable: "COREPACK_HOME", Path: p.named("COREPACK_HOME", p.home, ".cache/node/corepack"), Installed: []string{"lastKnownGood.json", "v1/*/*"}},
		{Name: "mise", Variable: "MISE_DATA_DIR", Path: p.mise(), Installed: []string{"bin", "installs/*.toml", "installs/*/*", "plugins/*", "shims/*", "migrations/*"}},
		{Name: "asdf", Variable: "ASDF_DATA_DIR", Path: p.asdf(), Installed: []string{"bin", "lib", "asdf.sh", "defaults", "*.txt", "installs/*/*", "plugins/*", "shims/*"}},
	}
	if exists(p.nvm()) {
		managers = append(managers, sandbox.Cache{Name: "nvm", Variable: "NVM_DIR", Path: p.nvm(), Installed: []string{"nvm.sh", "nvm-exec", "versions/*/*", "alias/*", "alias/lts/*", "current"}})
	}
	return managers
}

// redirectGems has gems installed in a cache, since Ruby's own folder is
// read-only. The gems that the user has are still found.
func (b *builder) redirectGems() {
	gems := filepath.Join(b.home, ".cache/gems")
	own := b.pathsIn(os.Getenv("GEM_HOME") + ":" + os.Getenv("GEM_PATH"))
	b.kit.View.Read = append(b.kit.View.Read, own...)
	for _, dir := range own {
		b.kit.View.Blank = append(b.kit.View.Blank, filepath.Join(dir, "credentials")) // GEM_HOME is often ~/.gem.
	}
	if len(own) > 0 {
		b.env["GEM_PATH"] = strings.Join(own, ":") + ":" // The last colon stands for Ruby's own folders.
	}
	b.env["GEM_HOME"] = gems
	b.env["PATH"] = cmp.Or(b.env["PATH"], "/usr/bin:/bin") + ":" + filepath.Join(gems, "bin")
}

// redirectPnpm names a store. Left to itself, pnpm wants one on the worktree's
// mount, and so makes it in the worktree. It fetches its own versions into PNPM_HOME.
func (b *builder) redirectPnpm() {
	home := filepath.Join(b.home, ".cache/pnpm-home")
	store := filepath.Join(home, "store")
	b.kit.View.Blank = append(b.kit.View.Blank, filepath.Join(b.named("PNPM_HOME", b.data, "pnpm"), "store"))
	b.env["PNPM_HOME"] = home
	b.env["pnpm_config_store_dir"] = store

	// Before version 11, pnpm reads only npm's variables, and npm warns of those that it does not know.
	settings := filepath.Join(b.config, "pnpm/rc")
	line := []byte("store-dir=" + store + "\n")
	for i, copied := range b.kit.View.Copies {
		if copied.Path == settings {
			b.kit.View.Copies[i].Content = slices.Concat(copied.Content, line)
			return
		}
	}
	b.kit.View.Copies = append(b.kit.View.Copies, sandbox.Copy{Path: settings, Content: line})
}
