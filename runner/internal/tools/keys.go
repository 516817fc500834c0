package tools

import (
	"regexp"
	"strings"
	"sync"
)

// kind says how the value of a setting is passed on.
type kind int

const (
	// unknown settings are left out.
	unknown kind = iota
	// plain values lose the credentials in their URLs.
	plain
	// proxy values may be addresses without a scheme.
	proxy
	// proxyDetail values are the other settings of a proxy, such as its port or its exceptions.
	proxyDetail
	// visible values may name files or folders, which are then shown read-only.
	visible
	// toolHome values name a folder where a tool also keeps its logins. It starts empty.
	toolHome
	// javaOptions are the arguments of a JVM, of which the known ones are kept.
	javaOptions
)

// keys is an allow-list of a tool's settings.
//
// Tools spell one setting in several ways, such as index-url, indexUrl and
// INDEX_URL, so letter case and the characters "-", "_" and "." in a name are
// ignored. In a pattern, "." leads to a nested key and "*" is any text within one.
type keys map[kind]func() *regexp.Regexp

const nesting = "\n"

var separators = strings.NewReplacer("-", "", "_", "", ".", "")

// allow takes patterns that are separated by white space.
func allow(patterns map[kind]string) keys {
	toRegexp := strings.NewReplacer("-", "", "_", "", ".", nesting+"?", "*", ".*")
	allowed := keys{}
	for k, list := range patterns {
		alternatives := strings.Join(strings.Fields(list), "|")
		// They are large, and the service, which is the same program, never needs them.
		allowed[k] = sync.OnceValue(func() *regexp.Regexp {
			return regexp.MustCompile("(?i)^(?:" + toRegexp.Replace(alternatives) + ")$")
		})
	}
	return allowed
}

// kindOf takes a key, after the keys that it is nested in.
func (allowed keys) kindOf(path ...string) kind {
	name := separators.Replace(strings.Join(path, nesting))
	for k := javaOptions; k > unknown; k-- {
		if pattern := allowed[k]; pattern != nil && pattern().MatchString(name) {
			return k
		}
	}
	return unknown
}

// credentialName overrules a wildcard that happens to match.
var credentialName = regexp.MustCompile(`(?i)token|passw|secret|credential`)

func variableKind(name string) kind {
	if credentialName.MatchString(name) {
		return unknown
	}
	if k := variables.kindOf(name); k != unknown {
		return k
	}
	for _, t := range known {
		for _, prefix := range t.prefixes {
			key, found := strings.CutPrefix(strings.ToUpper(name), prefix)
			if k := t.keys.kindOf(key); found && k != unknown {
				return k
			}
		}
	}
	return unknown
}
