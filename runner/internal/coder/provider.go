package coder

import (
	"regexp"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// ProviderError is a coder that cannot work for now, through no fault of the task.
type ProviderError struct {
	Cause job.RestCause
	// Reset is when a rate limit ends, if the provider said.
	Reset time.Time
	// Words are the agent's own.
	Words string
}

func (e *ProviderError) Error() string { return Ailment(e.Cause) + ": " + e.Words }

// Ailment completes the sentence "the coder …".
func Ailment(cause job.RestCause) string {
	switch cause {
	case job.LoggedOut:
		return "is not logged in"
	case job.ModelRefused:
		return "was refused its model"
	default:
		return "is rate limited"
	}
}

// status matches an HTTP status where it is named as one, and not in a line number or an id.
func status(codes string) string {
	return `(^|\b(status|code|http|error)\W{0,4})(` + codes + `)\b`
}

// ACP has no code for a provider's failure, so this is where text is matched.
// The first match wins.
var (
	symptoms = []struct {
		cause job.RestCause
		words *regexp.Regexp
	}{
		{job.RateLimited, regexp.MustCompile(`(?i)rate[ _-]?limit|too many requests|usage[ _]?limit|hit your [\w -]{0,20}limit|(session|weekly|daily|hour) limit|` +
			`quota (is )?(exceeded|exhausted)|(exceeded|exhausted|insufficient)[\w ]{0,20}quota|resource[ _]exhausted|credit balance|` +
			`out of credits|spend(ing)? cap|at capacity|` + status("429"))},
		{job.ModelRefused, regexp.MustCompile(`(?i)model[ _]?not[ _]?found|(unknown|invalid|unsupported) model|issue with the selected model|` +
			`\bmodels?\b.{0,100}(does not exist|not found|not supported|not available)|access to (the )?model|requested entity was not found`)},
		{job.LoggedOut, regexp.MustCompile(`(?i)unauthori[sz]ed|unauthenticated|authentication[ _](required|error|failed)|failed to authenticate|` +
			`(invalid|incorrect|missing)[ _](x-)?api[ _-]?key|api[ _]key (is )?(not valid|not set|missing)|missing environment variable|not logged in|please run /login|` +
			`token (has )?(expired|been revoked)|token refresh failed|token could not be refreshed|no refresh token|obtain valid \w+ access token|` + status("401"))},
	}
	outage = regexp.MustCompile(`(?i)overloaded|internal server error|bad gateway|service unavailable|gateway time-?out|high demand|connection (error|refused|reset)|` +
		`(unable to|cannot) connect|can.{1,3}t reach|server_error|stream disconnected|fetch failed|ECONN|ENOTFOUND|ETIMEDOUT|` + status(`5\d\d`))
	// errorOpening is how agents begin a message that is their own error and not the model's.
	errorOpening = regexp.MustCompile(`^\W*(API Error|ERROR:|You.{1,5}ve hit your|Claude (AI )?usage limit|unexpected status|exceeded retry limit|stream (error|disconnected))`)
)

// diagnose returns nil if words tell of nothing that calls for a rest.
func diagnose(words string, now time.Time) *ProviderError {
	for _, symptom := range symptoms {
		at := symptom.words.FindStringIndex(words)
		if at == nil {
			continue
		}
		line, _, _ := strings.Cut(words[strings.LastIndexByte(words[:at[0]], '\n')+1:], "\n")
		failure := &ProviderError{Cause: symptom.cause, Words: line}
		if symptom.cause == job.RateLimited {
			failure.Reset = resetTime(words, now)
		}
		return failure
	}
	return nil
}

// isErrorText reports whether the last message of a turn that ended well may be
// an agent's error. A model can write about rate limits too, but not without
// having been reached, and its answers have sections.
func isErrorText(message string, modelReached bool) bool {
	const longestError = 1000
	if len(message) > longestError || strings.Contains(message, "## ") || strings.Contains(message, "```") {
		return false
	}
	return !modelReached || errorOpening.MatchString(message)
}
