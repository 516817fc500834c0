package network

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// Gateway is one child's way out of its network.
type Gateway struct {
	// Env is the child's environment, with what tells its tools of the proxy.
	Env []string
	// Port is that of the proxy on the child's loopback, or zero if there is none.
	Port int
	// Transport lets the runner reach exactly what the child can.
	Transport http.RoundTripper
	closers   []func()
}

// Connect opens the way for a child that would have the environment env.
func (a Access) Connect(env []string) (*Gateway, error) {
	g := &Gateway{Env: env, Transport: http.DefaultTransport}
	if a.Network == nil || a.Open {
		return g, nil
	}
	if err := g.forwardLoopback(a); err != nil {
		g.Close()
		return nil, err
	}
	listener, err := a.Network.Listen(0)
	if err != nil {
		g.Close()
		return nil, err
	}
	p := newProxy(a, env)
	g.closers = append(g.closers, p.transport.CloseIdleConnections, serve(listener, p))
	g.Port = portOf(listener)
	g.Transport = p
	g.Env = withProxy(env, g.Port)
	return g, nil
}

func (g *Gateway) forwardLoopback(a Access) error {
	for _, host := range a.Named {
		if !host.IsLoopback() || !a.Network.IsPrivate() {
			continue
		}
		for _, port := range host.Ports() {
			release, err := a.Network.forward(host.Name(), port)
			if err != nil {
				return fmt.Errorf("let %s in, which the runner's settings name: %w", host, err)
			}
			g.closers = append(g.closers, release)
		}
	}
	return nil
}

// Close ends all of the child's connections.
func (g *Gateway) Close() {
	for _, closer := range slices.Backward(g.closers) {
		closer()
	}
}

// proxyVariables take the proxy's URL. Those of npm, Yarn and Cargo also overrule
// a proxy in a settings file that was granted.
var proxyVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "npm_config_proxy", "npm_config_https_proxy",
	"YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY", "GLOBAL_AGENT_HTTP_PROXY",
}

// directVariables take the hosts that are reached without the proxy.
var directVariables = []string{"NO_PROXY", "no_proxy", "npm_config_noproxy", "GLOBAL_AGENT_NO_PROXY"}

// javaOptions is read by every JVM, which heeds none of the other variables.
const javaOptions = "JAVA_TOOL_OPTIONS"

func withProxy(env []string, port int) []string {
	java := fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]d -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]d"+
		" -Daether.connector.http.useSystemProperties=true", localhost, port)
	java = strings.TrimSpace(lookup(env, javaOptions) + " " + java)

	env = slices.DeleteFunc(slices.Clone(env), proxyVariable.MatchString)
	for _, name := range proxyVariables {
		env = append(env, name+"=http://"+localhost.String()+":"+strconv.Itoa(port))
	}
	for _, name := range directVariables {
		env = append(env, name+"=localhost,127.0.0.1,::1")
	}
	return append(env, javaOptions+"="+java, "NODE_USE_ENV_PROXY=1")
}

// lookup returns the last value of a variable, whatever the case of its name.
func lookup(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
