package coder

import (
	"encoding/json"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func plant(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnnotatedGoStaysFormatted(t *testing.T) {
	dir := t.TempDir()
	plant(t, filepath.Join(dir, "old.go"), "package shop\n\nfunc Old() {}\n")
	for path, clause := range map[string]string{"old.go": "shop", "new.go": "shop", "cart/cart.go": "cart", "my-tool/x.go": "scripted"} {
		got := annotated(filepath.Join(dir, path), "Note.")
		formatted, err := format.Source([]byte(got))
		if err != nil || string(formatted) != got || !strings.HasPrefix(got, "package "+clause+"\n") || !strings.HasSuffix(got, "// Note.\n") {
			t.Errorf("%s became %q (%v)", path, got, err)
		}
	}
}

func TestAnnotatedJSONChangesAndStaysValid(t *testing.T) {
	const old = "{\"a\": 1}\n"
	if got := annotated(plant(t, filepath.Join(t.TempDir(), "a.json"), old), "Note."); got == old || !json.Valid([]byte(got)) {
		t.Errorf("got %q", got)
	}
}

func TestListedFilesAreThoseOfTheLastSection(t *testing.T) {
	got := listed("## Files to modify\n- quoted.go\n## Files to modify\r\n\r\n- a.go\r\n- b c.md\n\n## Rules\n- be brief\n", "## Files to modify")
	if want := []string{"a.go", "b c.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRuleNeedsAllItsParts(t *testing.T) {
	script := Script{{Match: "cart", All: []string{"## Feedback", "lint"}, Steps: []Step{{Say: "hi"}}}}
	for prompt, want := range map[string]string{"## Feedback lint cart": "hi", "## Feedback cart": "", "## Feedback lint": ""} {
		if got := script.stepsFor(prompt)[0].Say; got != want {
			t.Errorf("%q gave %q", prompt, got)
		}
	}
}

func TestLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script.json")
	script, err := Load(plant(t, path, `[{"match": "cart", "steps": [{"say": "hi"}]}]`))
	if err != nil {
		t.Fatal(err)
	}
	if script.stepsFor("fix the cart")[0].Say != "hi" || !script.stepsFor("other")[0].Improvise {
		t.Errorf("rules are matched wrongly: %+v", script)
	}
	if _, err := Load(plant(t, path, `[{"steps": [{"sya": "hi"}]}]`)); err == nil || !strings.Contains(err.Error(), "sya") {
		t.Errorf("a misspelt step gave %v", err)
	}
}
