package secret

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestStreamIsMaskedWhereverItIsCut(t *testing.T) {
	var set Set
	set.Add("abab-1234")
	set.Add("1234-é-abab")
	pieces := []string{"abab-1234", "1234-é-abab", "abab-", "1234", "-é-", "ab", "\n"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text, got strings.Builder
		for range 6 {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		stream := set.Writer(&got)
		for chunk := range slices.Chunk([]byte(text.String()), 1+random.IntN(12)) {
			_, _ = stream.Write(chunk)
		}
		stream.Flush()
		leaks := func(secret string) bool { return strings.Contains(got.String(), secret) }
		if got.String() != set.Redact(text.String()) || slices.ContainsFunc(pieces[:2], leaks) || stream.Found() != leaks(mask) {
			t.Fatalf("%q became %q", &text, &got)
		}
	}
}

func TestLearning(t *testing.T) {
	line := strings.Repeat("Ab1+", 16)
	for text, want := range map[string][]string{
		"token-on-its-own-1\n":                                                                              {"token-on-its-own-1"},
		"//registry.example/:_authToken=npm_12345678\r\n":                                                   {"npm_12345678"},
		"machine example login pat password hunter-22\n":                                                    {"hunter-22"},
		"https://pat:hunter-23@example.com\n":                                                               {"hunter-23"},
		`{"accessToken": "oauth-1234", "scope": "user:inference"}`:                                          {"oauth-1234"},
		"env_key = \"OPENAI_API_KEY\"\napi_key = \"$FROM_ELSEWHERE\"":                                       nil,
		"-----BEGIN CERTIFICATE-----\n" + line + "\n-----END CERTIFICATE-----":                              nil,
		`{"private_key": "-----BEGIN RSA PRIVATE KEY-----\n` + line + `\n-----END RSA PRIVATE KEY-----\n"}`: {line},
	} {
		var set Set
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if set.AddFiles([]string{path}); !slices.Equal(set.Values(), want) {
			t.Errorf("from %q, learned %q", text, set.Values())
		}
	}

	var set Set
	set.AddVariables([]string{"DOTENV_KEY=dotenv-123", "DB=postgres://app:hunter-24@db/app", "DB_PASSWORD=postgres", "TLS_KEY=/etc/tls/key-1.pem", "EDITOR=vim-9.1.0",
		`OPENCODE_CONFIG_CONTENT={"options": {"apiKey": "inline-1234"}, "other": {"apiKey": "{env:OTHER_KEY}"}}`})
	if got := slices.Sorted(slices.Values(set.Values())); !slices.Equal(got, []string{"dotenv-123", "hunter-24", "inline-1234"}) {
		t.Errorf("from variables, learned %q", got)
	}
}
