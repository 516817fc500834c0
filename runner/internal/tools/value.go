package tools

import (
	"bytes"
	"encoding/pem"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/sandbox"
)

// pass returns a known setting's value without its credentials, and shows the files that it names.
func (b *builder) pass(k kind, value string) string {
	if k == javaOptions {
		return b.passJavaOptions(value)
	}
	if k == proxy {
		value = proxyLogin.ReplaceAllString(value, "$1")
	}
	value = b.Secrets.Redact(withoutCredentials(value))
	if k != proxy {
		b.kit.Hosts = append(b.kit.Hosts, network.HostsIn(value)...)
	}
	for _, path := range b.pathsIn(value) {
		switch k {
		case visible:
			b.show(path)
		case toolHome:
			b.kit.View.Blank = append(b.kit.View.Blank, path)
		default:
		}
	}
	return value
}

// leavesOutProxy reports whether a setting would lead a child past the runner's
// proxy. The runner then uses that proxy itself.
func (b *builder) leavesOutProxy(k kind, name, value string) bool {
	if !b.Proxied || k != proxy && k != proxyDetail {
		return false
	}
	value = strings.Trim(value, `"'`)
	isStandard := variables.kindOf(name) == proxy // The runner reads those by scheme.
	if k == proxy && b.kit.Proxy == "" && !isStandard && strings.Contains(value, ":") {
		b.kit.Proxy = value
	}
	return true
}

var (
	proxyLogin = regexp.MustCompile(`^(["']?\w+://|["']?).*@`)
	// slashedLogin has a password with a slash in it, where a port would have digits.
	slashedLogin = regexp.MustCompile(`://[^\s/:@,|\[]*:\d*[^\d\s/,|@][^\s@]*@`)
	login        = regexp.MustCompile(`://[^\s/]*@`)
	address      = regexp.MustCompile(`(?i)(https?://[^\s/?,|"']*)([^\s?,|"']*)(\?[^\s,|"']*)?`)
	condaToken   = regexp.MustCompile(`(://[^\s/]*)/t/[^\s/]+/`)
	longWord     = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
	uuid         = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	// randomLooking is a digit before a letter, or capitals in the middle of a word.
	randomLooking = regexp.MustCompile(`\d[A-Za-z]|[a-z][A-Z]{2}`)
)

// withoutCredentials takes the login and the query out of each URL in text.
// Some registries have a token in the path. It is replaced, so that the tool
// fails instead of asking a public registry for a private package.
func withoutCredentials(text string) string {
	text = condaToken.ReplaceAllString(text, "$1/")
	text = login.ReplaceAllString(text, "://")
	text = slashedLogin.ReplaceAllString(text, "://")
	return address.ReplaceAllStringFunc(text, func(url string) string {
		parts := address.FindStringSubmatch(url)
		path := uuid.ReplaceAllString(parts[2], "redacted")
		return parts[1] + longWord.ReplaceAllStringFunc(path, func(word string) string {
			if randomLooking.MatchString(word) {
				return "redacted"
			}
			return word
		})
	})
}

// pathsIn returns the existing absolute paths in a value, which may be a list.
// The home and the folders around it are never among them.
func (b *builder) pathsIn(value string) []string {
	value = strings.Trim(value, `"'`)
	words := []string{value}
	if !exists(value) {
		words = strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t,|", r) })
	}
	var paths []string
	for _, word := range words {
		word = strings.TrimPrefix(word, "file://")
		if strings.Contains(word, "://") {
			continue
		}
		for _, path := range filepath.SplitList(word) {
			path = b.expandHome(path)
			if filepath.IsAbs(path) && exists(path) && !b.holdsHome(path) {
				paths = append(paths, filepath.Clean(path))
			}
		}
	}
	return paths
}

// show lets a child read path. Of a file that also holds a private key, it gets only the certificates.
func (b *builder) show(path string) {
	if slices.Contains(b.kit.View.Read, path) {
		return
	}
	content, _ := readFile(path)
	if !bytes.Contains(content, []byte("PRIVATE KEY-----")) {
		b.kit.View.Read = append(b.kit.View.Read, path)
		return
	}
	var certificates []byte
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	b.kit.View.Copies = append(b.kit.View.Copies, sandbox.Copy{Path: path, Content: certificates})
}

// javaFlag is a size, the documented password of every JDK's trust store, or a module that is opened.
var javaFlag = regexp.MustCompile(`^(-X(mx|ms|ss)\w+|-XX:[+-]?\w+(=[\w.]+)?|-Djavax\.net\.ssl\.trustStorePassword=changeit|--add-(opens|exports)=\S+)$`)

func (b *builder) passJavaOptions(options string) string {
	var kept []string
	for option := range strings.FieldsSeq(options) {
		name, value, _ := strings.Cut(option, "=")
		property, isProperty := strings.CutPrefix(name, "-D")
		switch k := javaProperties.kindOf(property); {
		case javaFlag.MatchString(option):
			kept = append(kept, option)
		case isProperty && k != unknown && !b.leavesOutProxy(k, property, value):
			kept = append(kept, name+"="+b.pass(k, value))
		}
	}
	return strings.Join(kept, " ")
}

// filter decides on the settings of one file.
type filter struct {
	*builder
	keys    keys
	leftOut bool
}

// reference is how npm, Yarn and Maven take a value from the environment.
var reference = regexp.MustCompile(`\$\{(?:env\.)?(\w+)\}`)

// keep returns what is passed on of a setting, if anything is.
func (f *filter) keep(path []string, value string) (string, bool) {
	k := f.keys.kindOf(path...)
	name := strings.Join(path, " ")
	if k == unknown || withoutCredentials(name) != name {
		f.leftOut = true
		return "", false
	}
	// The child may lack the variable.
	value = reference.ReplaceAllStringFunc(value, func(text string) string {
		variable := reference.FindStringSubmatch(text)[1]
		if own, set := os.LookupEnv(variable); set && !credentialName.MatchString(variable) {
			return own
		}
		return text
	})
	if f.leavesOutProxy(k, "", value) {
		return "", false
	}
	safe := f.pass(k, value)
	if safe != value {
		f.leftOut = true
	}
	return safe, true
}
