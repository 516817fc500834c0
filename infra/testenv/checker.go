package testenv

import (
	"fmt"
	"strings"
	"testing"
)

// Checker is for a test's rig to embed. It compares values as fmt prints them.
type Checker struct{ *testing.T }

// OK ends the test on an error.
func (c Checker) OK(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Expect fails the test unless got prints as want.
func (c Checker) Expect(what string, got any, want string) {
	c.Helper()
	if text := fmt.Sprint(got); text != want {
		c.Errorf("%s:\n got %s\nwant %s", what, text, want)
	}
}

// ExpectIn fails the test for each part that got lacks.
func (c Checker) ExpectIn(what string, got any, parts ...string) {
	c.Helper()
	text := fmt.Sprint(got)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("%s lacks %q: %.2000s", what, part, text)
		}
	}
}
