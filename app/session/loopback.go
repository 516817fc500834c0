package session

import (
	"net/url"
	"strings"
)

var loopbackTwins = map[string]string{"localhost": "127.0.0.1", "127.0.0.1": "localhost"}

// Twin is a service's address under this machine's other name, or empty if it is
// elsewhere. People take the two for one, and neither GitHub nor a browser does.
func Twin(base string) string {
	address, err := url.Parse(strings.ToLower(base))
	if err != nil || loopbackTwins[address.Hostname()] == "" {
		return ""
	}
	return strings.Replace(address.String(), address.Hostname(), loopbackTwins[address.Hostname()], 1)
}

// Callbacks are those that the App of a service at base should list.
func Callbacks(base string) []string {
	callbacks := []string{base + CallbackPath}
	if twin := Twin(base); twin != "" {
		callbacks = append(callbacks, twin+CallbackPath)
	}
	return callbacks
}
