package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on PATH as drover, so that tests run the real
// program, with the race detector when they have it.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"drover": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata/script"})
}
