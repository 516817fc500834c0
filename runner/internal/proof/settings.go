package proof

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// settingName matches the files that configure test frameworks, linters and type checkers.
var settingName = regexp.MustCompile(`(^|/)(` + strings.Join([]string{
	`(jest|vitest|vite|playwright|cypress|ava|karma|wdio|web-test-runner|eslint|babel)[.-]([\w.-]+\.)?(config|conf|setup|workspace|preset)(\.[\w-]+)+`,
	`\.(mocharc|nycrc|c8rc|taprc|eslintrc|eslintignore|babelrc|swcrc|npmrc|borp)[\w.]*`, `setupTests\.\w+`,
	`(jasmine|biome|turbo|nx|deno|tsconfig[\w.-]*)\.jsonc?`, `bunfig\.toml`,
	`\.?pytest\.(ini|toml)`, `tox\.(ini|toml)`, `noxfile\.py`, `(site|user)customize\.py`, `\.coveragerc`, `\.flake8`, `\.?mypy\.ini`, `\.?ruff\.toml`, `\.?pylintrc`,
	`\.golangci\.\w+`, `\.cargo/config(\.toml)?`, `nextest\.toml`, `\.?clippy\.toml`,
	`\.rspec`, `\.rubocop\.yml`, `\.simplecov`, `phpunit[\w.]*\.xml(\.dist)?`, `phpstan[\w.]*\.neon(\.dist)?`,
	`\.mvn/\w+\.config`, `testng\.xml`, `junit-platform\.properties`, `[^/]*\.runsettings`, `CTestCustom\.cmake`,
}, "|") + `)$`)

var (
	gradle = &part{find: matches(`(?m)^[ \t]*(tasks\.)?(test\b|\w+[<(].*\b[tT]est\b)[^{\n]*\{(?s:.*?)\}|^.*\b(test\.(enabled|onlyIf|exclude)|ignoreFailures|excludedTaskNames)\b.*`)}
	dotnet = &part{find: matches(`<(IsTestProject|VSTest\w+|RunSettingsFilePath|Compile\s+Remove)\b.*`)}

	// manifests also list dependencies, which a change needs in its own version. They are known by name or by extension.
	manifests = map[string]*part{
		"package.json":        jsonKeys("scripts", "config", "wireit", "jest", "mocha", "ava", "tap", "vitest", "nyc", "c8", "eslintConfig", "xo"),
		"composer.json":       jsonKeys("scripts", "autoload-dev"),
		"pnpm-workspace.yaml": {find: matches(`['"]!.*`), entries: entries(`(?m)^packages:.*(\n[ \t-].*)*`)},
		"pyproject.toml":      {find: sections(`tool\.(pytest|tox|coverage|ruff|mypy|pyright|pylint|poe|pdm\.scripts|hatch\.envs)`), movable: true},
		"setup.cfg":           {find: sections(`(tool:pytest|tox:tox|testenv|coverage:|flake8|mypy)`), movable: true},
		"go.mod":              {find: matches(`(?m)^(module\b|ignore\s*(\([^)]*\)|.*))`)},
		"go.work":             {find: matches(`\A`), entries: entries(`(?m)^use\s*(\([^)]*\)|.*)`)},
		"Cargo.toml": {
			find:    matches(`(?m)^[ \t]*((\w+\.)?(test|doctest|autotests|harness)\s*=\s*false|(default-members|required-features)\s*=[^\]]*|\[\[test\]\](\n+[^\[\n].*)*)`),
			entries: entries(`(?m)^\s*(members|default)\s*=[^\]]*`),
		},
		"pom.xml": {
			find: matches(`<artifactId>maven-(surefire|failsafe)-plugin(?s:.*?)</plugin>|` +
				`<(skipTests|skipITs|testSourceDirectory|maven\.test\.[\w.]+|surefire\.(excludes|includes)\w*|test|groups|excludedGroups)>.*`),
			entries: entries(`<module>.*`),
		},
		"build.gradle": gradle, "build.gradle.kts": gradle,
		"settings.gradle": gradleProjects, "settings.gradle.kts": gradleProjects,
		".csproj": dotnet, ".fsproj": dotnet, "Directory.Build.props": dotnet,
		".sln":           {find: matches(`\A`), entries: entries(`(?m)^Project\(.*|\S+\.Build\.0`)},
		"CMakeLists.txt": {find: matches(`(?i)\b(set_tests_properties|set_property\s*\(\s*TEST|option\s*\(\s*\w*TEST)[^)]*`), entries: entries(`(?i)\b(add_test|add_subdirectory|enable_testing|\w+_discover_tests)\s*\([^)]*`)},
		"mix.exs":        {find: matches(`\btest(_\w+)?:\s*(\[[^\]]*\]|.*)`)},
		"Package.swift":  {find: matches(`\bexclude:\s*\[[^\]]*`), entries: entries(`\.testTarget\(\s*name:\s*"[^"]*`)},
	}
	gradleProjects = &part{find: gradle.find, entries: entries(`(?m)^\s*include\b.*`)}
)

// settingsIn returns the part of a manifest that configures the gate. It is nil for any other file.
func settingsIn(file string) *part {
	if settings, known := manifests[path.Base(file)]; known {
		return settings
	}
	return manifests[path.Ext(file)]
}

func matches(pattern string) func(string) [][]int {
	compiled := regexp.MustCompile(pattern)
	return func(text string) [][]int { return compiled.FindAllStringIndex(text, -1) }
}

// sections finds those of a TOML or INI file. TOML can also say the same in dotted keys.
func sections(names string) func(string) [][]int {
	names = strings.ReplaceAll(names, `\.`, `["'\s]*\.["'\s]*`)
	return matches(`(?m)^[ \t]*\[+["'\s]*(` + names + `|tool["'\s]*\]).*(\n+[ \t]*[^\[\s].*|\n+[ \t]+\[["'].*|\n[ \t\r]+$)*|^[ \t]*tool\s*[.=].*`)
}

var (
	comment = regexp.MustCompile(`(?m)(^|\s)(#|//).*|(?s:<!--.*?-->)|(?s:(^|\s)/\*.*?\*/)`)
	word    = regexp.MustCompile(`[\w./*:@{}$-]+`)
)

// entries lists the words in what a pattern matches, outside comments.
func entries(pattern string) func(string) []string {
	compiled := regexp.MustCompile(pattern)
	return func(text string) []string {
		lists := compiled.FindAllString(comment.ReplaceAllString(text, ""), -1)
		return word.FindAllString(strings.Join(lists, "\n"), -1)
	}
}

// jsonKeys is the part of a JSON manifest under these keys.
func jsonKeys(keys ...string) *part {
	isKey := func(member hujson.ObjectMember) bool {
		return slices.Contains(keys, member.Name.Value.(hujson.Literal).String())
	}
	return &part{
		find: func(text string) [][]int {
			_, object := parseObject(text)
			if object == nil {
				return [][]int{{0, len(text)}}
			}
			var spans [][]int
			for _, member := range object.Members {
				if isKey(member) {
					spans = append(spans, []int{member.Name.StartOffset, member.Value.EndOffset})
				}
			}
			return spans
		},
		entries: func(text string) []string {
			var manifest struct{ Workspaces json.RawMessage }
			_ = json.Unmarshal([]byte(text), &manifest) // What cannot be read has no members.
			// A new exclusion changes the last entry, and so counts as a loss.
			return append(word.FindAllString(string(manifest.Workspaces), -1), "!"+strings.Repeat("!", strings.Count(string(manifest.Workspaces), "!")))
		},
		graft: func(into, from string) (string, bool) {
			file, target := parseObject(into)
			_, source := parseObject(from)
			if target == nil || source == nil {
				return "", false
			}
			at := slices.IndexFunc(target.Members, isKey)
			target.Members = slices.DeleteFunc(target.Members, isKey)
			grafts := slices.DeleteFunc(source.Members, func(member hujson.ObjectMember) bool { return !isKey(member) })
			target.Members = slices.Insert(target.Members, max(at, 0), grafts...)
			file.Standardize() // It drops a comma that is now the last.
			return string(file.Pack()), true
		},
	}
}

// parseObject keeps the text's layout. The object is nil for anything but a JSON object.
func parseObject(text string) (hujson.Value, *hujson.Object) {
	value, err := hujson.Parse([]byte(strings.Replace(text, "\ufeff", "   ", 1)))
	if err != nil {
		return value, nil
	}
	object, _ := value.Value.(*hujson.Object)
	return value, object
}

// compiledSource matches a file that a makefile lists for a compiler.
var compiledSource = regexp.MustCompile(`\.(c|cc|cpp|cxx|h|hpp|m|s|S|o)$`)

// onlyListsSources reports whether a setting has changed by nothing but the names of
// sources that the change adds or removes. Its old version could not build the new code.
func (c Change) onlyListsSources(e edit) bool {
	stems := map[string]bool{}
	for _, other := range c.Edits {
		comesOrGoes := hasMoved(other) || !other.Old.Exists() || !other.New.Exists()
		if comesOrGoes && compiledSource.MatchString(other.New.Path) && c.roleOf(other.Old.Path) == code && c.roleOf(other.New.Path) == code {
			stems[stem(other.Old.Path)] = true
			stems[stem(other.New.Path)] = true
		}
	}
	rest := func(text string) []string {
		return slices.DeleteFunc(strings.Fields(text), func(word string) bool {
			return word == `\` || compiledSource.MatchString(word) && stems[stem(word)]
		})
	}
	return len(stems) > 0 && !e.Old.Unread && !e.New.Unread && slices.Equal(rest(e.Old.Text), rest(e.New.Text))
}
