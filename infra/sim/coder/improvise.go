package coder

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	acp "github.com/coder/acp-go-sdk"
)

const disclaimer = "## Summary\n\nThis is the scripted coder, which stands in for a model. "

func (t *turn) improvise(ctx context.Context) error {
	var (
		summary string
		err     error
	)
	switch {
	case asksForCommands(t.prompt):
		summary = noCommands
	case asksForLessons(t.prompt):
		summary = teach(t.prompt, recurring(t.prompt))
	case asksForReview(t.prompt):
		summary = disclaimer + "It finds nothing wrong.\n\n```json\n{\"findings\": []}\n```"
	case isFollowUp(t.prompt): // it has no second idea
	case inWords(t.prompt) != "":
		summary = inWords(t.prompt)
	case listed(t.prompt, "## Conflicts") != nil:
		summary, err = t.keepBothSides(ctx)
	default:
		summary, err = t.visitFiles(ctx)
	}
	if err != nil {
		return err
	}
	return t.send(ctx, acp.UpdateAgentMessageText(ledger(t.prompt)+criteria(t.prompt)+replies(t.prompt)+summary))
}

func (t *turn) visitFiles(ctx context.Context) (summary string, err error) {
	// The mark keeps the changes for different issues apart.
	mark := fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(t.prompt)))
	notes := "notes-" + mark + ".md"
	paths := listed(t.prompt, "## Files to modify")
	if len(paths) == 0 {
		paths = []string{notes}
	}
	summary = disclaimer + "It does not implement the issue; it made a harmless change to:\n"
	for _, path := range paths {
		if info, err := os.Stat(t.locate(path)); strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
			path = filepath.Join(path, notes)
		} else if strings.Contains(path, "*") {
			path = notes
		}
		content := annotated(t.locate(path), "Visited by the scripted coder ("+mark+").")
		if err := t.write(ctx, File{Path: path, Content: content}); err != nil {
			return "", err
		}
		summary += "\n- `" + path + "`"
	}
	return summary, nil
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7} .*|={7}\r?|>{7} .*)\n`)

func (t *turn) keepBothSides(ctx context.Context) (summary string, err error) {
	for _, path := range listed(t.prompt, "## Conflicts") {
		content, _ := os.ReadFile(t.locate(path)) // one side may have deleted it
		if !conflictMarker.Match(content) {
			continue
		}
		if err := t.write(ctx, File{Path: path, Content: conflictMarker.ReplaceAllString(string(content), "")}); err != nil {
			return "", err
		}
	}
	return disclaimer + "It kept both sides of each conflict.", nil
}

// annotated returns the file's content with a comment at its end.
func annotated(path, note string) string {
	old, _ := os.ReadFile(path) // a file that cannot be read is new, or will fail to be written
	content := strings.TrimRight(string(old), "\n")
	switch filepath.Ext(path) {
	case ".json": // has no comments
		if content == "" {
			return "{}\n"
		}
		return string(old) + "\n"
	case ".go":
		if content == "" {
			content = "package " + goPackage(filepath.Dir(path))
		}
		note = "// " + note
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".rs", ".c", ".h", ".cc", ".cpp", ".cs", ".java", ".kt", ".swift", ".proto", ".mod":
		note = "// " + note
	case ".md", ".html", ".xml", ".svg", ".vue":
		note = "<!-- " + note + " -->"
	case ".css", ".scss":
		note = "/* " + note + " */"
	case ".sql", ".lua":
		note = "-- " + note
	default:
		note = "# " + note
	}
	if content == "" {
		return note + "\n"
	}
	return content + "\n\n" + note + "\n"
}

func goPackage(dir string) string {
	entries, _ := os.ReadDir(dir) // the folder may be new too
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, entry.Name()), nil, parser.PackageClauseOnly); err == nil {
			return strings.TrimSuffix(file.Name.Name, "_test")
		}
	}
	if name := filepath.Base(dir); token.IsIdentifier(name) && name != "main" {
		return name
	}
	return "scripted"
}
