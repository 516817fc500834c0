package gateway

import (
	"net/http"
	"regexp"
	"strings"
)

// A key also opens its account's files, stored conversations, batches and often its
// other keys. These are the paths, below a provider's base, that ask a model or list models.
var (
	modelCalls = regexp.MustCompile(`^(/v\d\w*)?(` +
		`/messages(/count_tokens)?|/responses(/compact|/input_tokens)?|/alpha/search|` +
		`(/deployments/[^/]+)?(/chat)?/completions|/chat|/language-model|` +
		`(/publishers/\w+)?/models/[^/]+:(generateContent|streamGenerateContent|countTokens)` +
		`)/?$`)
	modelLists = regexp.MustCompile(`^(/v\d\w*)?/models(/[^/]+)?/?$`)
	// unclearPath could lead elsewhere on a server that reads paths in its own way.
	unclearPath = regexp.MustCompile(`(^|/)\.\.?(/|$)|[\\;%?#]`)
)

func (r *Route) allows(method, path string) bool {
	below, found := strings.CutPrefix(path, strings.TrimSuffix(r.Upstream.Path, "/"))
	if !found || (below != "" && below[0] != '/') || unclearPath.MatchString(below) {
		return false
	}
	switch method {
	case http.MethodPost:
		return r.AnyCall || modelCalls.MatchString(below)
	case http.MethodGet:
		return r.AnyCall || modelLists.MatchString(below)
	case http.MethodDelete:
		return r.AnyCall
	}
	return false
}
