package tools

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"go.yaml.in/yaml/v3"
)

// format rewrites a settings file with only what the filter keeps. Comments go
// too, since old credentials are often left in them.
type format func(f *filter, text string) (string, error)

var (
	section = regexp.MustCompile(`^\[([\w.-]+|http "[^"]*")\]$`)
	// assignment is "key=value", "key: value" or "key value". A key may be npm's "@scope:registry".
	assignment = regexp.MustCompile(`^("?(@[^\s:=]+:)?[^\s:="]+"?)(\s*[=:]\s*|\s+|$)(.*)$`)
	comment    = regexp.MustCompile(`(^|\s)[#;].*`)
)

// lines is the format of .npmrc, .yarnrc, .gitconfig, Go's env file and Java's properties.
func lines(f *filter, text string) (string, error) {
	var out strings.Builder
	skipping := false
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ReplaceAll(text, "\\\n", "")
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(comment.ReplaceAllString(line, ""))
		if strings.HasPrefix(line, "[") {
			// Git's sections may name a URL with a login.
			skipping = withoutCredentials(line) != line || !section.MatchString(line)
			if !skipping {
				out.WriteString(line + "\n")
			}
			continue
		}
		parts := assignment.FindStringSubmatch(line)
		if parts == nil || skipping {
			continue
		}
		key := strings.TrimSuffix(strings.Trim(parts[1], `"`), "[]")
		// Java writes a colon with a backslash, which would hide a URL.
		if value, kept := f.keep([]string{key}, strings.ReplaceAll(parts[4], `\:`, ":")); kept {
			out.WriteString(parts[1] + parts[3] + value + "\n")
		}
	}
	return out.String(), nil
}

// pipLines is lines where an indented one continues the value above it.
func pipLines(f *filter, text string) (string, error) {
	var joined strings.Builder
	keyIndent := -1
	for line := range strings.Lines(text) {
		line = comment.ReplaceAllString(line, "")
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch {
		case content == "":
		case keyIndent >= 0 && indent > keyIndent:
			joined.WriteString(" " + content)
		case section.MatchString(content):
			joined.WriteString("\n" + content)
			keyIndent = -1
		default:
			joined.WriteString("\n" + content)
			keyIndent = indent
		}
	}
	return lines(f, joined.String())
}

// The formats that are trees of keys.
var (
	tomlTree = tree(toml.Unmarshal, toml.Marshal)
	yamlTree = tree(yaml.Unmarshal, yaml.Marshal)
	jsonTree = tree(json.Unmarshal, json.Marshal)
)

func tree(decode func([]byte, any) error, encode func(any) ([]byte, error)) format {
	return func(f *filter, text string) (string, error) {
		var table map[string]any
		if err := decode([]byte(text), &table); err != nil {
			return "", err
		}
		safe, err := encode(f.pruneTable(nil, table))
		return string(safe), err
	}
}

func (f *filter) pruneTable(path []string, table map[string]any) map[string]any {
	safe := map[string]any{}
	for key, value := range table {
		if value, kept := f.prune(append(slices.Clone(path), key), value); kept {
			safe[key] = value
		}
	}
	return safe
}

// prune takes a decoded value. The items of a list have the list's own path.
func (f *filter) prune(path []string, value any) (safe any, kept bool) {
	switch value := value.(type) {
	case map[string]any:
		table := f.pruneTable(path, value)
		return table, len(table) > 0
	case []map[string]any:
		return pruneList(f, path, value)
	case []any:
		return pruneList(f, path, value)
	case string:
		return f.keep(path, value)
	case bool, int, int64, float64:
		_, kept = f.keep(path, "")
		return value, kept
	}
	return nil, false
}

func pruneList[Item any](f *filter, path []string, list []Item) (safe []any, kept bool) {
	for _, item := range list {
		if item, kept := f.prune(path, item); kept {
			safe = append(safe, item)
		}
	}
	return safe, len(safe) > 0
}

// element is any element of Maven's or NuGet's XML.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
	Text       string     `xml:",chardata"`
}

func xmlTree(f *filter, text string) (string, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// Addresses and names are ASCII, whichever encoding the file declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var root element
	if err := decoder.Decode(&root); err != nil {
		return "", err
	}
	safe, _ := f.pruneElement(nil, root)
	content, err := xml.MarshalIndent(safe, "", "  ")
	return string(content), err
}

// pruneElement takes an attribute for a nested key. NuGet's <add key="name">
// counts as an element of that name.
func (f *filter) pruneElement(path []string, e element) (safe element, kept bool) {
	safe.XMLName.Local = e.XMLName.Local
	for _, attribute := range e.Attributes {
		name := attribute.Name.Local
		if name == "key" {
			safe.Attributes = append(safe.Attributes, xml.Attr{Name: xml.Name{Local: name}, Value: withoutCredentials(attribute.Value)})
		} else if value, ok := f.keep(append(slices.Clone(path), name), attribute.Value); ok {
			safe.Attributes = append(safe.Attributes, xml.Attr{Name: xml.Name{Local: name}, Value: value})
			kept = true
		}
	}
	for _, child := range e.Children {
		if child, ok := f.pruneElement(append(slices.Clone(path), child.key()), child); ok {
			safe.Children = append(safe.Children, child)
			kept = true
		}
	}
	if len(e.Children)+len(e.Attributes) == 0 {
		safe.Text, kept = f.keep(path, strings.TrimSpace(e.Text))
	}
	return safe, kept
}

func (e element) key() string {
	for _, attribute := range e.Attributes {
		if attribute.Name.Local == "key" {
			return attribute.Value
		}
	}
	return e.XMLName.Local
}
