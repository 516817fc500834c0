package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheRemedyIsAProfileWhereAppArmorForbidsNamespaces(t *testing.T) {
	restriction := filepath.Join(t.TempDir(), "restriction")
	for setting, want := range map[string]string{
		"1\n": "profile bwrap \"/absent/bwrap\" flags=(unconfined) {\n    userns,\n",
		"0\n": "user namespaces and a new /proc",
	} {
		if err := os.WriteFile(restriction, []byte(setting), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := namespaceRemedy("/absent/bwrap", restriction); !strings.Contains(got, want) {
			t.Errorf("with the setting %q, the remedy is: %s", setting, got)
		}
	}
}
