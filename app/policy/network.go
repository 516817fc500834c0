package policy

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/drover/drover/app/job"
)

// Network is what commands may reach from the sandbox.
type Network struct {
	Allow []job.Host `key:"allow" check:"public-host" doc:"Further public hosts that coders and gates may reach, such as example.com, *.example.com or example.com:8443. A host without a port means 80 and 443."`
}

// Service is a server that runs beside setup, the coder and the gate.
type Service struct {
	Run        job.Command   `key:"run" main:"true" check:"required-command" doc:"The command that runs the server in the foreground. $PORT is where it should listen."`
	Name       string        `key:"name" check:"service-name" doc:"What messages call it. With the name db, every command finds its port in $DB_PORT."`
	Port       int           `key:"port" range:"1024..65535" doc:"The port that it listens on. Without one, $PORT is any free port."`
	Ready      job.Command   `key:"ready" check:"explicit-command" doc:"A command that passes once the server can be used. Without one, it is ready when it listens."`
	AfterSetup bool          `key:"after_setup" doc:"Whether it starts after setup, which installs or builds it. One that starts before setup gets no caches."`
	Timeout    time.Duration `key:"timeout" default:"1m" range:"1s..1h" doc:"How long it may take to get ready."`
}

func (p Policy) services() []job.Service {
	var services []job.Service
	for _, s := range p.Services {
		services = append(services, job.Service{
			Name: s.Name, Run: s.Run, Port: s.Port, Ready: s.Ready, AfterSetup: s.AfterSetup, Timeout: job.InSeconds(s.Timeout),
		})
	}
	return services
}

func checkPublicHost(text string) (string, error) {
	host, err := job.ParseHost(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("is %s, which is %w", quote(text), err)
	case host.IsLocal():
		return "", fmt.Errorf("must be a public host, not %s; only a grant in a runner's settings can name another", quote(text))
	}
	return string(host), nil
}

func checkRequiredCommand(text string) (string, error) {
	command, err := checkCommand(text)
	if err != nil || command == "" || command == string(job.Auto) {
		return "", fmt.Errorf("must be a command, not %s", quote(text))
	}
	return command, nil
}

var serviceName = regexp.MustCompile(`(?i)^[a-z][\w-]{0,39}$`)

func checkServiceName(text string) (string, error) {
	name := strings.TrimSpace(text)
	if !serviceName.MatchString(name) {
		return "", fmt.Errorf("must be a word of at most 40 letters, digits and dashes, not %s", quote(text))
	}
	return name, nil
}

// maxServices is the most entries of `services`. A dev box could not run more for each worktree.
//
//drover:limit policy
const maxServices = 20

// distinctServices refuses two services with one name or one port.
func (d *decoder) distinctServices(services []job.Service) {
	keys := []string{"services"}
	if len(services) > maxServices {
		d.failAtLatest(keys, fmt.Sprintf("services has more than %d entries", maxServices))
		return
	}
	for i, s := range services {
		for _, earlier := range services[:i] {
			switch {
			case s.Name != "" && s.PortVariable() == earlier.PortVariable():
				d.failAtLatest(keys, fmt.Sprintf("two services are named %q", s.Name))
			case s.Port != 0 && s.Port == earlier.Port:
				d.failAtLatest(keys, fmt.Sprintf("two services have the port %d", s.Port))
			}
		}
	}
}
