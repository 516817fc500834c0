package gate

import (
	"maps"
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
)

func pnpmWorkspace() Files {
	return Files{
		"package.json":          []byte(`{"scripts": {"test": "vitest run"}, "pnpm": {"patchedDependencies": {"a": "fixes/a.txt"}}}`),
		"pnpm-lock.yaml":        []byte("lockfileVersion: '9.0'\nsettings:\n  excludeLinksFromLockfile: false\n"),
		"pnpm-workspace.yaml":   []byte("packages: [libs/*]\npatchedDependencies: {b: fixes/b.txt}\n"),
		"libs/cli/package.json": []byte(`{"bin": {"cli": "./main.js"}}`),
		"libs/cli/main.js":      []byte("#!/usr/bin/env node\none"),
		"fixes/a.txt":           []byte("one\none"),
		"fixes/b.txt":           []byte("one\none"),
	}
}

func frozenOf(setup job.Command, files Files) *Frozen {
	return resolve(job.Commands{Setup: setup, Gate: job.Auto}, files, func(string) bool { return true }).Frozen()
}

func TestWhatAnInstallDependsOn(t *testing.T) {
	frozen := frozenOf(job.Auto, pnpmWorkspace())
	inputs := func(files Files) (string, error) {
		return frozen.Inputs(slices.Sorted(maps.Keys(files)), func(paths []string) (map[string][]byte, error) {
			contents := map[string][]byte{}
			for _, path := range paths {
				contents[path] = files[path]
			}
			return contents, nil
		})
	}
	base, err := inputs(pnpmWorkspace())
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, content, want string }{
		{"src/index.js", "new", "same"},
		{"libs/cli/main.js", "#!/usr/bin/env node\ntwo", "same"},
		{"libs/cli/main.js", "#!/usr/bin/env bun\none", "other"},
		{"libs/new/package.json", "{}", "other"},
		{"pnpm-lock.yaml", "lockfileVersion: '9.0'\n", "other"},
		{"pnpm-workspace.yaml", "packages: [libs/*]\nnodeLinker: hoisted\n", "other"},
		{".npmrc", "omit=dev", "other"},
		{"fixes/a.txt", "one\ntwo", "other"},
		{"fixes/b.txt", "one\ntwo", "other"},
		{".nvmrc", "22", "other"},
		{"mise.toml", "", "other"},
		{"libs/cli/binding.gyp", "", "other"},
		{".pnpmfile.cjs", "", "unknown"},
		{"pnpm-lock.yaml", "lockfileVersion: '9.0'\npnpmfileChecksum: sha256-abc\n", "unknown"},
		{"libs/other/package.yaml", "name: other\n", "unknown"},
		{".gitmodules", "", "unknown"},
		{"node_modules/a/index.js", "", "unknown"},
		{"pnpm-lock.yaml", "  a@file:vendor/a.tgz:", "unknown"},
		{"pnpm-lock.yaml", "resolution: {commit: abc, repo: x, type: git}", "unknown"},
		{"package-lock.json", `"resolved": "git+ssh://git@example.com/a.git#abc"`, "unknown"},
	} {
		files := pnpmWorkspace()
		files[c.file] = []byte(c.content)
		digest, err := inputs(files)
		got := "other"
		if err != nil {
			got = "unknown"
		} else if digest == base {
			got = "same"
		}
		if got != c.want {
			t.Errorf("with %q in %s the inputs are %s, want %s", c.content, c.file, got, c.want)
		}
	}
}

func TestOnlyAKnownInstallIsShared(t *testing.T) {
	for setup, want := range map[job.Command]bool{
		job.Auto:                                 true,
		"pnpm install --frozen-lockfile":         true,
		"pnpm install --frozen-lockfile && make": false,
		"sh install":                             false,
		"":                                       false,
	} {
		if got := frozenOf(setup, pnpmWorkspace()) != nil; got != want {
			t.Errorf("%q is shared: %t", setup, got)
		}
	}
	unlocked := pnpmWorkspace()
	delete(unlocked, "pnpm-lock.yaml")
	if frozenOf(job.Auto, unlocked) != nil {
		t.Error("an install without a lockfile is shared")
	}
}
