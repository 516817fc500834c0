package coder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/runner/internal/sandbox"
)

// atHome returns a preset's coder for a user who has these files. Its program is a shell.
func atHome(t *testing.T, spec Spec, files map[string]string) (c Coder, home string) {
	t.Helper()
	home = t.TempDir()
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME", "CLAUDE_CODE_USE_BEDROCK", "AWS_BEARER_TOKEN_BEDROCK"} {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", home)
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	spec.Command = "sh"
	c, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return c, home
}

func TestCloudCredentialsAreOnlyForTheCloudThatWasChosen(t *testing.T) {
	for name, row := range map[string]struct {
		env      []string
		settings string
		want     bool
	}{
		"not chosen":         {},
		"turned off":         {env: []string{"CLAUDE_CODE_USE_BEDROCK=0"}},
		"chosen":             {env: []string{"CLAUDE_CODE_USE_BEDROCK=1"}, want: true},
		"chosen in settings": {settings: `{"env": {"CLAUDE_CODE_USE_BEDROCK": "true"}}`, want: true},
		"as a number":        {settings: "\uFEFF" + `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}`, want: true},
		"a narrower key":     {env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "AWS_BEARER_TOKEN_BEDROCK=dummy"}},
	} {
		c, _ := atHome(t, Spec{Preset: "claude", Env: row.env}, map[string]string{".claude/settings.json": row.settings})
		if got := slices.Contains(c.Env, "AWS_SECRET_ACCESS_KEY"); got != row.want {
			t.Errorf("%s: the key is passed on: %t", name, got)
		}
	}
	c, _ := atHome(t, Spec{Preset: "claude", Env: []string{"CLAUDE_CODE_USE_VERTEX=1", "GOOGLE_APPLICATION_CREDENTIALS=/keys/vertex.json"}}, nil)
	if !slices.Contains(c.Files, "/keys/vertex.json") || !slices.Contains(c.Env, "CLOUD_ML_REGION") {
		t.Errorf("for Vertex, the coder has %q and %q", c.Files, c.Env)
	}
	c, _ = atHome(t, Spec{Preset: "gemini"}, map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}} // mine`})
	if !slices.Contains(c.Env, "GOOGLE_CLOUD_LOCATION") {
		t.Errorf("with Vertex in its settings, Gemini has %q", c.Env)
	}
}

func TestAHookGetsItsScriptsAndNoOtherFile(t *testing.T) {
	c, home := atHome(t, Spec{Preset: "claude"}, map[string]string{
		"guard.py": "", "a b/check.sh": "", "chat-token": "", "model-key": "",
		".claude/settings.json": `{"apiKeyHelper": "cat ~/model-key", "hooks": {"Stop": [{"hooks": [` +
			`{"command": "python3 ~/guard.py&&sh \"${HOME}\"'/a b/check.sh'"}, {"command": "notify $(cat ~/chat-token)"}]}]}}`,
	})
	want := []string{home + "/.claude/hooks", home + "/guard.py", home + "/a b/check.sh"}
	if got := c.hookFiles(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGeminiGetsACopyOfItsLoginAndNotOfItsSavedKey(t *testing.T) {
	c, home := atHome(t, Spec{Preset: "gemini"}, map[string]string{".gemini/gemini-credentials.json": "saved key", ".gemini/oauth_creds.json": "{}"})
	view := c.withLastingLogins(c.view(Options{}))
	if copies := view.Tools.Copies; len(copies) != 1 || copies[0].Path != home+"/.gemini/oauth_creds.json" || len(view.Write) > 0 {
		t.Errorf("the copies are %q, and it writes %q", copies, view.Write)
	}
}

func TestOnlySkillsAreLetIn(t *testing.T) {
	c, home := atHome(t, Spec{Preset: "codex"}, map[string]string{
		".codex/skills/.system/own/SKILL.md": "", ".codex/skills/plain/SKILL.md": "", "dotfiles/linked/SKILL.md": "", "private/notes": "",
	})
	skills := home + "/.codex/skills"
	if err := errors.Join(os.Symlink(home+"/dotfiles/linked", skills+"/linked"), os.Symlink(home+"/private", skills+"/other")); err != nil {
		t.Fatal(err)
	}
	if got, want := c.skills(), []string{skills + "/linked", skills + "/plain"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPackageRunnerRunsThePresetOfItsPackage(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @agentclientprotocol/codex-acp@2": "codex", "/usr/bin/bunx opencode-ai acp": "opencode", "npx opencode-ai-fork": "", "cat opencode-ai": "",
	} {
		if got := presetRunning(strings.Fields(command)).name; got != want {
			t.Errorf("%s runs the preset %q", command, got)
		}
	}
}

func TestALoginIsNeverMountedByItself(t *testing.T) {
	c, home := atHome(t, Spec{Preset: "codex"}, map[string]string{".codex/auth.json": "{}"})
	c.State = []string{home + "/.codex", home + "/.codex/auth.json"}
	view := c.view(Options{View: sandbox.View{Withheld: c.Logins()}})
	if !slices.Equal(view.Write, c.State[:1]) || len(view.Withheld)+len(view.Tools.Blank) > 0 {
		t.Errorf("the view is %+v", view)
	}
}

func TestOpenCodesOwnProviderMustBeChosen(t *testing.T) {
	for settings, want := range map[string]bool{
		`{}`: false,
		`{"$schema": "https://example.com/s", "model": "opencode/free"}`: true,
		"{\r\n  // \"model\": \"opencode/free\"\r\n}":                    false,
		`{ /* "model": "opencode/free" */ }`:                             false,
		`{"small_model": "opencode/free"}`:                               false,
	} {
		c, _ := atHome(t, Spec{Preset: "opencode"}, map[string]string{".config/opencode/opencode.jsonc": settings})
		s := Session{coder: c}
		if allowed := s.refuseFallback("opencode/free") == nil; allowed != want {
			t.Errorf("with %s, the model is allowed: %t", settings, allowed)
		}
	}
}

func TestTokensOfATurn(t *testing.T) {
	const quota = `"_meta": {"quota": {"token_count": {"input_tokens": 30, "output_tokens": 4}}}`
	for answer, want := range map[string]int64{`{` + quota + `}`: 34, `{"usage": {"totalTokens": 50}, ` + quota + `}`: 50, `{"usage": null}`: 0} {
		var end turnEnd
		if err := json.Unmarshal([]byte(answer), &end); err != nil || end.tokens() != want {
			t.Errorf("%s: got %d (%v)", answer, end.tokens(), err)
		}
	}
}
