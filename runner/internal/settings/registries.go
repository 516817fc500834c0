package settings

import (
	"os"
	"regexp"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/network"
)

// maxToolSettings is larger than any tool's settings file.
const maxToolSettings = 64 << 10

// registryLine sets a registry for npm, Yarn, pip, Cargo, Maven or Go. No other URL
// counts, since it could be a proxy, or part of some test data.
var registryLine = regexp.MustCompile(`(?im)^\s*(?:(?:@[\w.-]+:)?registry|npmRegistryServer|(?:extra-)?index(?:-url)?|GOPROXY)\s*[=: ].*|^\s*<url>.*`)

// registriesIn returns those that a granted file names, such as the real ~/.npmrc.
func registriesIn(path string) []job.Host {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxToolSettings {
		return nil
	}
	text, _ := os.ReadFile(path) // A child could not read it either.
	return network.HostsIn(registryLine.FindAllString(string(text), -1)...)
}
