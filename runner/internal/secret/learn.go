package secret

import (
	"os"
	"regexp"
	"strings"
)

// maxFile is the largest file in which the runner looks for secrets, or erases one that setup has saved. No file of
// credentials is larger.
//
//drover:limit runner bytes
const maxFile = 64 << 10

var (
	secretName  = regexp.MustCompile(`(?i)(token|secret|password|passwd|credentials?|key|(^|[^a-z])(pat|pass|auth|creds|access|refresh))$`)
	assignment  = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[=:][ \t]*["']?([^\s"',;:{}]+)`)
	urlPassword = regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`)
	// variableKey is how several agents' settings name the variable that holds their key.
	variableKey = regexp.MustCompile(`(?i)^env_?key$`)
	// filePassword is netrc's or Maven's.
	filePassword = regexp.MustCompile(`\bpassword[ \t>]+([^\s<=]+)`)
	privateKey   = regexp.MustCompile(`(?s)PRIVATE KEY-----(.*?)-----END`)
	keyLine      = regexp.MustCompile(`([A-Za-z0-9+/]{60,}=*)`)
)

// AddVariables learns from NAME=value pairs: the values of those whose name
// speaks of a secret, and those inside a value that is a whole file of settings.
func (s *Set) AddVariables(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		s.addNamed(name, value)
		s.addWithin(value)
	}
}

// addWithin learns the secrets that text assigns, the password of any URL, and any private key.
func (s *Set) addWithin(text string) {
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		s.addNamed(match[1], match[2])
	}
	s.addMatches(urlPassword, text)
	s.addPrivateKeys(text)
}

func (s *Set) addNamed(name, value string) {
	isReference := strings.IndexAny(value, "/~$") == 0
	if secretName.MatchString(name) && !variableKey.MatchString(name) && !isReference && !strings.HasPrefix(value, "-----") {
		s.Add(value)
	}
}

// AddFiles learns the secrets in files of credentials, such as an .npmrc, a
// .netrc, an agent's login or a private key. Other paths are passed over.
func (s *Set) AddFiles(paths []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
			continue
		}
		content, _ := os.ReadFile(path) // what the runner cannot read, its children cannot leak
		text := strings.TrimSpace(string(content))
		if !strings.ContainsAny(strings.TrimRight(text, "="), " \n=:") {
			s.Add(text)
		}
		s.addWithin(text)
		s.addMatches(filePassword, text)
	}
}

// addPrivateKeys learns a key line by line, since JSON, shells and editors each
// break the lines in their own way.
func (s *Set) addPrivateKeys(text string) {
	for _, key := range privateKey.FindAllStringSubmatch(text, -1) {
		s.addMatches(keyLine, strings.ReplaceAll(key[1], `\n`, "\n"))
	}
}

func (s *Set) addMatches(pattern *regexp.Regexp, text string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		s.Add(match[1])
	}
}
