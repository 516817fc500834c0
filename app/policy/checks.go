package policy

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drover/drover/app/job"
)

// checks are what a check tag can name. Each returns the text to keep, or an
// error that reads on from the key's name.
var checks = map[string]func(text string) (string, error){
	"":                 func(text string) (string, error) { return strings.TrimSpace(text), nil },
	"branch":           checkBranch,
	"command":          checkCommand,
	"explicit-command": checkExplicitCommand,
	"label":            func(text string) (string, error) { return checkLabel(strings.TrimSpace(text)) },
	"prefix":           checkLabel, // "priority: " needs its space.
	"login":            checkLogin,
	"secret":           checkSecret,
	"reviewer":         checkReviewer,
	"required-command": checkRequiredCommand,
	"public-host":      checkPublicHost,
	"service-name":     checkServiceName,
	"server-url":       checkMCPURL,
	"pattern":          checkPattern,
	"repository":       checkRepository,
	"routine-name":     checkRoutineName,
	"schedule":         checkSchedule,
	"zone":             CheckZone,
	"title":            checkTitle,
}

// badRef matches what git check-ref-format refuses in a branch.
var badRef = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(^|/)\.|\.lock(/|$)|^(@|HEAD)$`)

// CheckBase says what is wrong with a name for a base branch, in words that read on from that name.
func CheckBase(name string) error {
	_, err := checkBranch(name)
	return err
}

func checkBranch(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch lower := strings.ToLower(name) + "/"; {
	case badRef.MatchString(name) || len(name) > 255:
		return "", fmt.Errorf("must be a valid branch name, not %s", quote(name))
	case strings.HasPrefix(lower, "refs/"):
		return "", errors.New(`must be a branch's short name, such as "main", without "refs/"`)
	case strings.HasPrefix(lower, "drover/"), strings.HasPrefix(lower, "stranded/"):
		return "", fmt.Errorf("cannot be %s: branches under drover/ and stranded/ are Drover's own", quote(name))
	}
	return name, nil
}

// checkCommand refuses a switch. As a command, "true" would pass every gate and
// "false" none, which is not what either was meant to say.
func checkCommand(command string) (string, error) {
	command = strings.TrimSpace(command)
	lower := strings.ToLower(command)
	switch on, isSwitch := parseBool(lower); {
	case on:
		return "", fmt.Errorf("must be a command, not %s; name the command to run, or remove the key for its default", command)
	case isSwitch, lower == "none":
		return "", fmt.Errorf(`must be a command, not %s; write "" for none`, command)
	case strings.ContainsRune(command, 0):
		return "", errors.New("contains a NUL character")
	case lower == string(job.Auto):
		return lower, nil
	}
	return command, nil
}

func checkExplicitCommand(text string) (string, error) {
	command, err := checkCommand(text)
	if command == string(job.Auto) {
		return "", errors.New(`cannot be auto; name the command to run, or write "" for none`)
	}
	return command, err
}

const maxLabel = 50 // GitHub's limit, in characters

func checkLabel(name string) (string, error) {
	name = strings.TrimLeftFunc(name, unicode.IsSpace)
	switch {
	case name == "":
		return "", errors.New("cannot be empty")
	case strings.HasPrefix(strings.ToLower(name), "drover:"):
		return "", fmt.Errorf(`cannot be %s: labels that start with "drover:" are Drover's own`, quote(name))
	case utf8.RuneCountInString(name) > maxLabel || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("must be one line of at most %d characters", maxLabel)
	}
	return name, nil
}

var login = regexp.MustCompile(`(?i)^@?([a-z\d][\w-]*(?:\[bot\])?)$`)

func checkLogin(text string) (string, error) {
	match := login.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("must be a GitHub login, not %s", quote(text))
	}
	return match[1], nil
}

// secretName also takes a name as a workflow writes it.
var secretName = regexp.MustCompile(`^(?i:secrets\.)?([A-Za-z_]\w*|(?i:id-token)|\*)$`)

func checkSecret(text string) (string, error) {
	match := secretName.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf(`must be the name of a secret, id-token or "*", not %s`, quote(text))
	}
	return match[1], nil
}

// suffixes complete the labels that are named by a prefix.
var suffixes = map[string][]string{
	"labels.priority_prefix": {"0", "1", "2", "3", "4"},
	"labels.size_prefix":     {"small", "medium", "large", "architectural"},
}

// distinctLabels refuses a label with two meanings.
func (d *decoder) distinctLabels(labels Labels) {
	owners := map[string]string{}
	claim := func(name, key string) {
		if other, taken := owners[strings.ToLower(name)]; taken {
			d.failAtLatest([]string{other, key}, fmt.Sprintf("%s and %s both name the label %q", other, key, name))
		}
		owners[strings.ToLower(name)] = key
	}
	for field, value := range reflect.ValueOf(labels).Fields() {
		key := "labels." + keyOf(field)
		claim(value.String(), key)
		for _, suffix := range suffixes[key] {
			claim(value.String()+suffix, key)
		}
	}
}

// failAtLatest blames whichever of several conflicting keys was set last.
func (d *decoder) failAtLatest(keys []string, message string) {
	for _, given := range slices.Backward(d.given) {
		if slices.Contains(keys, given.path) {
			d.errors = append(d.errors, Error{given.file, given.line, message})
			return
		}
	}
}

var reviewer = regexp.MustCompile(`(?i)^@?([a-z\d][\w-]*(?:/[\w.-]+)?)$`)

func checkReviewer(text string) (string, error) {
	match := reviewer.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("must be a GitHub login or org/team, not %s", quote(text))
	}
	return match[1], nil
}

// checkPattern drops what people put around a path that runs from the root.
func checkPattern(text string) (string, error) {
	pattern := strings.Trim(strings.TrimPrefix(strings.TrimSpace(text), "./"), "/")
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return "", fmt.Errorf("must be a path or a pattern such as docs/**, not %s", quote(text))
	}
	return pattern, nil
}
