// Package settings reads a runner's settings file.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drover/drover/runner/internal/coder"
	"github.com/drover/drover/runner/internal/completion"
)

// Settings are what a runner can change without a restart. Their paths are absolute.
type Settings struct {
	Coders []coder.Coder
	Labels []string
	// Fusion is the endpoint of that rung. Its key is for the runner alone.
	Fusion  completion.Endpoint
	grants  []grant
	servers []server
}

// Source is where settings come from.
type Source struct {
	// File is empty for none.
	File string
	// Coders and CoderEnv are the flags, which add to the file.
	Coders, CoderEnv []string
	// Token is the runner's, which no setting may hand to a child.
	Token string
}

// document is the file as it is written.
type document struct {
	// Coders lists the agents that the runner can start. Those from `--coder` are added.
	Coders []coder.Spec `yaml:"coders"`
	// Labels are the labels that a policy's `runs_on` can require.
	Labels []string `yaml:"labels"`
	// Grants lists what jobs get beyond your tools and their settings, such as a registry's token.
	Grants []grant `yaml:"grants"`
	// MCP lists MCP servers for coders.
	MCP []server `yaml:"mcp"`
	// Fusion is a model that a search can ask directly, as its last rung.
	Fusion *fusion `yaml:"fusion"`
}

// itemLines are where the items of a document start.
type itemLines struct {
	Coders []yaml.Node `yaml:"coders"`
	Grants []yaml.Node `yaml:"grants"`
	MCP    []yaml.Node `yaml:"mcp"`
	Fusion yaml.Node   `yaml:"fusion"`
}

// Load reads the settings, and reports all of their problems together.
func (src Source) Load() (Settings, error) {
	doc, lines, err := src.read()
	if err != nil {
		return Settings{}, err
	}
	var (
		s        Settings
		problems []error
	)
	note := func(item yaml.Node, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", src.File, item.Line, err))
		}
	}
	for i, spec := range doc.Coders {
		note(lines.Coders[i], src.addCoder(&s, spec))
	}
	for _, value := range src.Coders {
		problems = append(problems, src.addCoder(&s, coder.FromFlag(value)))
	}
	for i, g := range doc.Grants {
		note(lines.Grants[i], src.addGrant(&s, g))
	}
	for i, listed := range doc.MCP {
		note(lines.MCP[i], src.addServer(&s, listed))
	}
	if doc.Fusion != nil {
		note(lines.Fusion, src.setFusion(&s, *doc.Fusion))
	}
	for _, label := range doc.Labels {
		s.Labels = append(s.Labels, strings.TrimSpace(label))
	}
	if len(doc.Coders)+len(src.Coders) == 0 {
		problems = append(problems, coder.NoneGiven())
	}
	return s, errors.Join(problems...)
}

// HasCoders reports whether any coder is named. A file that cannot be read names none.
func (src Source) HasCoders() bool {
	doc, _, _ := src.read() // Load reports the error.
	return len(doc.Coders)+len(src.Coders) > 0
}

func (src Source) read() (doc document, lines itemLines, err error) {
	if src.File == "" {
		return doc, lines, nil
	}
	text, err := os.ReadFile(src.File)
	if err != nil {
		return doc, lines, fmt.Errorf("read the settings: %w", err)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&doc); err != nil && !errors.Is(err, io.EOF) {
		return doc, lines, src.reword(err)
	}
	if err := yaml.Unmarshal(text, &lines); err != nil {
		return doc, lines, src.reword(err)
	}
	isEmpty := func(item yaml.Node) bool { return item.ShortTag() == "!!null" } // the decoder skips these
	lines.Coders, lines.Grants = slices.DeleteFunc(lines.Coders, isEmpty), slices.DeleteFunc(lines.Grants, isEmpty)
	lines.MCP = slices.DeleteFunc(lines.MCP, isEmpty)
	return doc, lines, nil
}

// rewordings turn the decoder's words about Go types into words about the file.
var rewordings = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`^(yaml: )?line (\d+)`), "$2"},
	{regexp.MustCompile(`field (.+) not found in type .*`), `unknown key "$1"`},
	{regexp.MustCompile(`cannot unmarshal .* into \[\].*`), "expected a list, such as [a, b]"},
	{regexp.MustCompile(`cannot unmarshal .* into job.Tier`), "tier must be a number"},
	{regexp.MustCompile(`cannot unmarshal .* into string`), "expected one piece of text"},
	{regexp.MustCompile(`cannot unmarshal .*`), `expected "key: value" lines`},
}

func (src Source) reword(err error) error {
	messages := []string{err.Error()}
	if typed, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typed.Errors
	}
	var problems []error
	for _, message := range messages {
		for _, r := range rewordings {
			message = r.from.ReplaceAllString(message, r.to)
		}
		problems = append(problems, errors.New(src.File+":"+message))
	}
	return errors.Join(problems...)
}

func (src Source) addCoder(s *Settings, spec coder.Spec) error {
	spec.Env = slices.Concat(src.CoderEnv, spec.Env)
	c, err := coder.New(spec)
	if err != nil {
		return err
	}
	taken := func(other coder.Coder) bool { return other.Name == c.Name }
	for stem, n := c.Name, 2; slices.ContainsFunc(s.Coders, taken); n++ {
		if spec.Name != "" {
			return fmt.Errorf("another coder is named %q", spec.Name)
		}
		c.Name = fmt.Sprint(stem, "-", n)
	}
	c.State = src.absolute(withXDG(c.State))
	c.Files = src.absolute(withXDG(c.Files))
	if c.Env, err = src.variables(c.Env); err != nil {
		return err
	}
	s.Coders = append(s.Coders, c)
	return nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// variables gives each bare name the runner's value, if it has one.
func (src Source) variables(entries []string) ([]string, error) {
	var pairs []string
	for _, entry := range entries {
		name, value, set := strings.Cut(entry, "=")
		if !set {
			value, set = os.LookupEnv(name)
		}
		switch token := strings.TrimSpace(src.Token); {
		case !variableName.MatchString(name):
			return nil, errors.New("each entry of env must be NAME or NAME=value")
		case token != "" && strings.Contains(value, token):
			return nil, fmt.Errorf("%s would give away the runner's own token", name)
		case set:
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs, nil
}

// withXDG adds where an agent looks for each path if the user has moved the standard folders.
func withXDG(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		for standard, variable := range map[string]string{"~/.config/": "XDG_CONFIG_HOME", "~/.local/share/": "XDG_DATA_HOME"} {
			below, found := strings.CutPrefix(path, standard)
			if dir := os.Getenv(variable); found && filepath.IsAbs(dir) {
				all = append(all, filepath.Join(dir, below))
			}
		}
	}
	return all
}

// absolute starts "~/" at the home, and other relative paths at the file's folder.
func (src Source) absolute(paths []string) []string {
	var result []string
	for _, path := range paths {
		if below, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join("/", os.Getenv("HOME"), below)
		} else if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(filepath.Dir(src.File), path))
		}
		result = append(result, path)
	}
	return result
}
