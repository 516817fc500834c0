package access_test

import (
	"encoding/json"
	"testing"

	"github.com/drover/drover/app/access"
)

func TestAScopeInJSONIgnoresLetterCase(t *testing.T) {
	t.Parallel()
	var scope access.Scope
	if err := json.Unmarshal([]byte(`["Acme"]`), &scope); err != nil {
		t.Fatal(err)
	}
	if !scope.CoversAccount("ACME") || scope.CoversAccount("globex") {
		t.Errorf("the scope is %q", scope)
	}
}
