package gate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
)

var (
	gradleTests = regexp.MustCompile(`(?m)^[ \t]*(tasks\.)?(test\b|\w+[<(].*\b[tT]est\b)[^{\n]*\{(?s:.*?)\}|^.*\b(test\.(enabled|onlyIf|exclude)|ignoreFailures|excludedTaskNames)\b.*`)
	dotnetTest  = regexp.MustCompile(`<(IsTestProject|VSTest\w+|RunSettingsFilePath)\b.*`)

	// testSettings match what defines the gate in files that also list dependencies,
	// which work may change freely.
	testSettings = map[string]*regexp.Regexp{
		"pyproject.toml": regexp.MustCompile(`(?m)^\[+tool\.(pytest|tox|pdm\.scripts)\b.*(\n+[^\[\n].*)*`),
		"setup.cfg":      regexp.MustCompile(`(?m)^\[(tool:pytest|tox:tox|testenv)\b.*(\n+[^\[\n].*)*`),
		"Cargo.toml":     regexp.MustCompile(`(?m)^\s*((test|doctest|autotests|harness)\s*=\s*false|default-members\s*=[^\]]*)`),
		"pom.xml": regexp.MustCompile(`<artifactId>maven-(surefire|failsafe)-plugin(?s:.*?)</plugin>|` +
			`<(skipTests|maven\.test\.[\w.]+|surefire\.(excludes|includes)\w*|test|groups|excludedGroups)>.*`),
		"build.gradle": gradleTests, "build.gradle.kts": gradleTests,
		".csproj": dotnetTest, ".fsproj": dotnetTest, "Directory.Build.props": dotnetTest,
	}
)

func hasScripts(file string) bool {
	return path.Base(file) == "package.json" || path.Base(file) == "composer.json"
}

// definition is the part of a file that defines the gate.
func (f Files) definition(file string) []byte {
	if hasScripts(file) {
		return rawScripts(f[file])
	}
	for _, key := range []string{path.Base(file), path.Ext(file)} {
		if settings, ok := testSettings[key]; ok {
			return bytes.Join(settings.FindAll(f[file], -1), nil)
		}
	}
	if !f.has(file) {
		return nil
	}
	return append([]byte("file:"), f[file]...) // an empty file can hide another
}

// redefined lists the files that define the gate and differ from the base. A
// member of a workspace that was removed whole has not redefined anything.
func (p Plan) redefined(head Files) []string {
	var changed []string
	for _, file := range p.definedIn {
		if bytes.Equal(p.base.definition(file), head.definition(file)) {
			continue
		}
		if head.has(file) || !hasScripts(file) || head.hasBeside(file) {
			changed = append(changed, file)
		}
	}
	return changed
}

// hasBeside reports whether anything is in a file's folder.
func (f Files) hasBeside(file string) bool {
	dir := folder{path: path.Dir(file)}
	for other := range f {
		if dir.contains(folder{path: other}) {
			return true
		}
	}
	return false
}

// withBaseDefinition calls run while the named files in dir define the gate as
// the base does. No link that the work has made leads it out of dir.
func (p Plan) withBaseDefinition(dir string, files []string, head Files, run func()) (err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, file := range files {
		aside := file + ".drover-aside"
		if err := moveIfThere(root, file, aside); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, root.RemoveAll(file), moveIfThere(root, aside, file)) }()
		if p.base.has(file) {
			if err := place(root, file, p.baseDefinition(file, head)); err != nil {
				return err
			}
		}
	}
	run()
	return nil
}

// baseDefinition keeps the rest of the work's package.json, which its code may need.
func (p Plan) baseDefinition(file string, head Files) []byte {
	if hasScripts(file) {
		scripts := rawScripts(p.base[file])
		if spliced := bytes.Replace(head[file], rawScripts(head[file]), scripts, 1); bytes.Equal(rawScripts(spliced), scripts) {
			return spliced
		}
	}
	return p.base[file]
}

func place(root *os.Root, file string, content []byte) error {
	if err := root.MkdirAll(path.Dir(file), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if bytes.HasPrefix(content, []byte("#!")) {
		mode = 0o755
	}
	return root.WriteFile(file, content, mode)
}

func moveIfThere(root *os.Root, from, to string) error {
	if err := root.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
