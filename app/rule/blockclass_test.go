package rule

import (
	"testing"

	"github.com/drover/drover/infra/testenv"
)

func TestEveryBlockClassHasARow(t *testing.T) {
	for _, class := range testenv.Constants[BlockClass](t) {
		if _, found := blockClasses[class]; !found {
			t.Errorf("blockClasses has no row for %s", class)
		}
	}
}
