package coder

import (
	"strings"
	"testing"
)

// An adapter's package does not put its agent's own program on PATH.
func TestLoggingInTakesOnlyTheProgramThatThePresetInstalls(t *testing.T) {
	for _, p := range presets {
		_, rest, _ := strings.Cut(p.loginHint, "`")
		command, _, _ := strings.Cut(rest, "`")
		if program, _, _ := strings.Cut(command, " "); program != p.program() {
			t.Errorf("%s installs %s, but says to %s", p.npmPackage, p.program(), p.loginHint)
		}
	}
}
