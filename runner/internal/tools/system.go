package tools

import (
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/drover/drover/runner/internal/secret"
)

// coverSystemLogins replaces each system-wide settings file that has a credential
// by a copy without. The others are read where they are, with all their keys.
func (b *builder) coverSystemLogins() {
	for _, prefix := range nodePrefixes() {
		path := filepath.Join(prefix, "etc/npmrc")
		if b.coverLogin(npm, file(lines, path)) {
			b.env["NPM_CONFIG_GLOBALCONFIG"] = path // On macOS the copy lies elsewhere, and this then leads to it.
		}
	}
	b.coverLogin(pip, file(pipLines, "/etc/pip.conf"))
	b.coverLogin(pip, file(pipLines, "/etc/xdg/pip/pip.conf"))
	b.coverLogin(uv, file(tomlTree, "/etc/uv/uv.toml"))
	b.coverLogin(rubygems, file(yamlTree, "/etc/gemrc"))
}

// nodePrefixes ends with that of the Node.js on PATH.
func nodePrefixes() []string {
	prefixes := []string{"/", "/usr", "/usr/local", "/opt/homebrew"}
	if node, err := exec.LookPath("node"); err == nil {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(node)))
	}
	return prefixes
}

// coverLogin reports whether it has replaced the file.
func (b *builder) coverLogin(t tool, file settingsFile) bool {
	content, found := readFile(file.path)
	if !found || slices.ContainsFunc(b.kit.Files, func(passed Passed) bool { return passed.Name == file.path }) {
		return false
	}
	var own secret.Set
	own.AddFiles([]string{file.path})
	if withoutCredentials(own.Redact(string(content))) == string(content) {
		return false
	}
	b.copyFile(t, file)
	return true
}
