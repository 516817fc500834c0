package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAGrantedFileNamesOnlyItsRegistries(t *testing.T) {
	path := filepath.Join(t.TempDir(), "npmrc")
	text := "registry=http://localhost:4873/\r\n@acme:registry = https://npm.example\r\nproxy=http://proxy:3128\r\n# registry=https://old.example\r\nsee http://localhost:1\r\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(registriesIn(path)); got != "[localhost:4873 npm.example]" {
		t.Errorf("got %s", got)
	}
}
