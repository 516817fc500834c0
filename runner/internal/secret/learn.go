package secret

import (
	"os"
	"regexp"
	"strings"
)

// maxFile is larger than any file of credentials.
const maxFile = 64 << 10

var (
	secretName  = regexp.MustCompile(`(?i)(token|secret|password|passwd|credentials?|key|(^|[^a-z])(pat|pass|auth|access|refresh))$`)
	assignment  = regexp.MustCompile(`([\w.-]+)["']?[ \t]*[=:][ \t]*["']?([^\s"',;:{}]+)`)
	urlPassword = regexp.MustCompile(`://[^\s/:@]*:([^\s/@]+)@`)
	// fileSecret finds netrc's and Maven's passwords, and the lines of a private key.
	fileSecret = regexp.MustCompile(`(?m)\bpassword[ \t>]+([^\s<=]+)|^([A-Za-z0-9+/]{60,}=*)\r?$`)
)

// AddVariables learns from NAME=value pairs: the values of those whose name
// speaks of a secret, and the password of any URL.
func (s *Set) AddVariables(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		s.addNamed(name, value)
		s.addMatches(urlPassword, value)
	}
}

func (s *Set) addNamed(name, value string) {
	isReference := strings.IndexAny(value, "/~$") == 0
	// envKey is how several agents' settings name the variable that holds their key.
	if secretName.MatchString(name) && !isReference && !strings.Contains(strings.ToLower(name), "env") {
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
		for _, match := range assignment.FindAllStringSubmatch(text, -1) {
			s.addNamed(match[1], match[2])
		}
		s.addMatches(urlPassword, text)
		if !strings.Contains(text, "BEGIN CERTIFICATE") {
			s.addMatches(fileSecret, text)
		}
	}
}

func (s *Set) addMatches(pattern *regexp.Regexp, text string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		s.Add(strings.Join(match[1:], ""))
	}
}
