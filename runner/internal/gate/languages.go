package gate

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file has the recipes that are short. Go, Cargo, Maven and Gradle need no
// setup, because they fetch what they need as they build.

var (
	goSource = regexp.MustCompile(`\.go$`)
	goTest   = regexp.MustCompile(`_test\.go$`)
	goModule = regexp.MustCompile(`/go\.mod$`)
	goUse    = regexp.MustCompile(`(?m)^\s*(?:use\s+)?"?([^\s"()]+)"?\s*(?://.*)?$`)
)

// golang checks one module, because ./... stops at the modules below it.
func golang(s site) recipe {
	modules := s.find(goModule)
	isOwn := func(file string) bool {
		return !slices.ContainsFunc(modules, func(module string) bool { return strings.HasPrefix(file, path.Dir(module)+"/") })
	}
	if len(modules) > 0 && !slices.ContainsFunc(s.find(goSource), isOwn) || outsideGoWork(s.folder) {
		return recipe{}
	}
	return recipe{gate: "go vet ./... && go test ./...", tests: slices.ContainsFunc(s.find(goTest), isOwn), sources: goWork(s.folder)}
}

// goWork returns the path from a module to the nearest go.work, if there is one.
func goWork(module folder) []string {
	for up := range depth(module.path) + 1 {
		if name := strings.Repeat("../", up) + "go.work"; module.has(name) {
			return []string{name}
		}
	}
	return nil
}

// outsideGoWork reports a module that go refuses to build, because its workspace leaves it out.
func outsideGoWork(module folder) bool {
	work := goWork(module)
	return work != nil && !slices.ContainsFunc(goUse.FindAllStringSubmatch(module.text(work[0]), -1), func(use []string) bool {
		return path.Join(module.join(path.Dir(work[0])), use[1]) == module.path
	})
}

var (
	cargoWorkspace = regexp.MustCompile(`(?m)^\s*\[workspace[\].]`)
	cargoDefaults  = regexp.MustCompile(`(?m)^\s*default-members\s*=`)
)

func cargo(s site) recipe {
	r := recipe{gate: "cargo check --all-targets && cargo test", tests: true}
	if manifest := s.text("Cargo.toml"); cargoWorkspace.MatchString(manifest) {
		r.members = everyFolder
		if !cargoDefaults.MatchString(manifest) {
			r.gate = "cargo check --workspace --all-targets && cargo test --workspace"
		}
	}
	return r
}

// wrapper runs a build tool's wrapper through sh, because one that was committed
// on Windows is not executable.
func wrapper(s site, script, tool string) string {
	if !s.has(script) {
		return tool
	}
	if firstLine, _, _ := strings.Cut(s.text(script), "\n"); strings.Contains(firstLine, "bash") {
		return "bash ./" + script
	}
	return "sh ./" + script
}

func maven(s site) recipe {
	return recipe{gate: wrapper(s, "mvnw", "mvn") + " --batch-mode test", tests: true, members: everyFolder}
}

// marksGradle leaves a project that has both builds to Maven, so that its tests run once.
func marksGradle(dir folder) bool {
	return dir.has("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts") && !dir.has("pom.xml")
}

var multiplatform = regexp.MustCompile(`(^|/)src/commonTest/`)

func gradle(s site) recipe {
	task := "test"
	if s.holds(multiplatform) { // Kotlin's multiplatform projects have no task "test"
		task = "check"
	}
	return recipe{gate: words(wrapper(s, "gradlew", "gradle"), "--no-daemon", task), tests: true, members: everyFolder}
}

var (
	rubySpec     = regexp.MustCompile(`^spec/.*_spec\.rb$`)
	rubyTest     = regexp.MustCompile(`^test/(.*/)?(test_[^/]*|[^/]*_test|spec_[^/]*)\.rb$`)
	rakeTestTask = regexp.MustCompile(`(?m)TestTask\.(new|create) *(\(? *[:"']test\b|do\b|[{#]|\(\)|$)|task\s*\(?\s*(:test\b|["']test["']|test:)`)
	rakeSpecTask = regexp.MustCompile(`RakeTask\.new\s*\(?\s*[:"']spec\b|task\s*\(?\s*(:spec\b|["']spec["']|spec:)`)
)

func ruby(s site) recipe {
	r := recipe{setup: "bundle install", tests: true}
	if s.has("Gemfile.lock") {
		r.setup = "BUNDLE_FROZEN=true bundle install"
	}
	rakefile := s.text("Rakefile")
	switch {
	case rakeTestTask.MatchString(rakefile):
		r.gate = "bundle exec rake test"
	case rakeSpecTask.MatchString(rakefile):
		r.gate = "bundle exec rake spec"
	case s.holds(rubySpec):
		r.gate = "bundle exec rspec"
	case s.holds(rubyTest) && s.has("bin/rails"):
		r.gate = "bundle exec rails test"
	case s.holds(rubyTest):
		r.gate = `bundle exec ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test,spec_*}.rb"].each { |file| require "./#{file}" }'`
	default:
		r.tests = false
	}
	return r
}

var phpunitFiles = []string{"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}

func php(s site) recipe {
	r := recipe{setup: "composer install --no-interaction", tests: true}
	manifest := s.text("composer.json")
	name, runsTests := scriptsOf([]byte(manifest)).choose()
	switch {
	case runsTests:
		r.gate = "composer run-script --no-interaction --timeout=0 " + name
	case strings.Contains(manifest, `"pestphp/pest"`):
		r.gate = "vendor/bin/pest"
	case s.has(phpunitFiles...) && strings.Contains(manifest, `"symfony/phpunit-bridge"`) && !strings.Contains(manifest, `"phpunit/phpunit"`):
		r.gate = "vendor/bin/simple-phpunit"
	case s.has(phpunitFiles...):
		r.gate = "vendor/bin/phpunit"
	case strings.Contains(manifest, `"phpunit/phpunit"`) && s.hasFolder("tests"):
		r.gate = "vendor/bin/phpunit tests"
	default:
		r.tests = false
	}
	return r
}

var (
	dotnetSolution = regexp.MustCompile(`^[^/]+\.slnx?$`)
	dotnetProject  = regexp.MustCompile(`^[^/]+\.(cs|fs|vb)proj$`)
	dotnetTests    = regexp.MustCompile(`(Tests?|Specs?)\.(cs|fs|vb)proj$`)
	anySolution    = regexp.MustCompile(`\.slnx?$`)
)

func marksDotnet(dir folder) bool { return dotnetTargets(dir) != nil }

// dotnetTargets returns what dotnet is pointed at, because it refuses a folder that has several.
func dotnetTargets(dir folder) []string {
	if solutions := dir.list(dotnetSolution); solutions != nil {
		// The others tend to be named after the main one, with a suffix.
		return []string{slices.MinFunc(solutions, func(a, b string) int { return len(a) - len(b) })}
	}
	if dir.isRoot() && !dir.holds(anySolution) && dir.holds(dotnetTests) {
		return dir.find(dotnetTests)
	}
	return dir.list(dotnetProject)
}

func dotnet(s site) recipe {
	r := recipe{members: everyFolder}
	for _, target := range dotnetTargets(s.folder) {
		r.setup = and(r.setup, "dotnet restore "+quotePath(target))
		if dotnetSolution.MatchString(target) || dotnetTests.MatchString(target) {
			r.gate = and(r.gate, "dotnet test "+quotePath(target))
			r.tests = true
		} else {
			r.gate = and(r.gate, "dotnet build "+quotePath(target))
			r.members = nil
		}
	}
	return r
}

// swift passes over the Package.swift with which a project in another language offers its bindings.
func swift(s site) recipe {
	if !s.hasFolder("Tests") {
		return recipe{}
	}
	return recipe{gate: "swift test", tests: true}
}
