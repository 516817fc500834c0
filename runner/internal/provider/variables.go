package provider

import (
	"maps"
	"slices"
	"strings"
)

// variables are an environment, by name.
type variables map[string]string

// newVariables takes lists of NAME=value, of which later entries win.
func newVariables(lists ...[]string) variables {
	v := variables{}
	for _, entry := range slices.Concat(lists...) {
		if name, value, found := strings.Cut(entry, "="); found {
			v[name] = value
		}
	}
	return v
}

func (v variables) list() []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		entries = append(entries, name+"="+v[name])
	}
	return entries
}

// take removes variables, and returns the first value among them.
func (p *plan) take(names ...string) (key string) {
	for _, name := range slices.Backward(names) {
		if value := strings.TrimSpace(p.env[name]); value != "" {
			key = value
		}
		p.forget(p.env[name])
		delete(p.env, name)
	}
	return key
}

// adopt sets a variable that the agent would have set from one of its files.
func (p *plan) adopt(name, value string) {
	if slices.Contains(keyVariables(), name) {
		p.forget(p.env[name])
	}
	p.own[name] = value
	p.env[name] = value
}

func (v variables) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(v[name]))
}

func isProxyVariable(name string) bool { return strings.HasSuffix(strings.ToUpper(name), "_PROXY") }

func isWebAddress(value string) bool {
	return strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
}

// takeUnlessHidden removes a variable, unless it holds the placeholder of a provider in use.
func (p *plan) takeUnlessHidden(name string) {
	if !strings.HasPrefix(p.env[name], placeholder) {
		p.take(name)
	}
}

// variableAsSet returns a variable's value from before any key was taken.
func (p *plan) variableAsSet(name string) string { return newVariables(p.Granted, p.Env)[name] }
