package job

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Host names where a command may connect: "example.com", "*.example.com" for all
// names below that, or either with a port. Without one it means ports 80 and 443.
type Host string

// NewHost returns the Host that covers one name or address, and one port.
func NewHost(name string, port int) Host {
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	if isWebPort(port) {
		return Host(name)
	}
	return Host(name + ":" + strconv.Itoa(port))
}

var (
	hostName = regexp.MustCompile(`^(\*\.)?([a-z\d_][\w-]{0,62}\.)*[a-z\d_][\w-]{0,62}$`)
	// numeric names, such as 0x7f.1, are addresses to some resolvers.
	numeric = regexp.MustCompile(`(^|\.)(\d+|0x[\da-f]*)$`)
)

const maxHostName = 253

// ParseHost reads a Host, or takes that of a URL.
func ParseHost(text string) (Host, error) {
	invalid := errors.New("not a host such as example.com, *.example.com or example.com:8443")
	text = strings.ToLower(strings.TrimSpace(text))
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(text)
	if err != nil {
		return "", invalid
	}
	name := strings.TrimSuffix(address.Hostname(), ".")
	ip, err := netip.ParseAddr(name)
	isAddress := err == nil && ip.Zone() == ""
	isName := hostName.MatchString(name) && !numeric.MatchString(name) && len(name) <= maxHostName
	if !isAddress && !isName {
		return "", invalid
	}
	if address.Port() == "" {
		return NewHost(name, httpsPort), nil
	}
	port, err := strconv.ParseUint(address.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", invalid
	}
	return NewHost(name, int(port)), nil
}

const (
	httpPort  = 80
	httpsPort = 443
)

func isWebPort(port int) bool { return port == httpPort || port == httpsPort }

// Name is the host without its port.
func (h Host) Name() string { return (&url.URL{Host: string(h)}).Hostname() }

// Ports are those that the host covers.
func (h Host) Ports() []int {
	port, err := strconv.Atoi((&url.URL{Host: string(h)}).Port())
	if err != nil {
		return []int{httpPort, httpsPort}
	}
	return []int{port}
}

// Covers reports whether h is other, or a pattern that matches it.
func (h Host) Covers(other Host) bool {
	suffix, isPattern := strings.CutPrefix(string(h), "*")
	return h == other || isPattern && strings.HasSuffix(string(other), suffix)
}

// IsLoopback reports whether the host's name alone says that it is this machine.
func (h Host) IsLoopback() bool {
	name := h.Name()
	ip, _ := netip.ParseAddr(name) // That of a name is the zero value, which is neither.
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// IsLocal reports whether the host's name alone says that it is not on the public internet.
func (h Host) IsLocal() bool {
	ip, err := netip.ParseAddr(h.Name())
	if err == nil {
		return !IsPublic(ip)
	}
	return h.IsLoopback() || !strings.Contains(h.Name(), ".")
}

// notPublic are the ranges that netip has no method for.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),    // Carriers, Tailscale and Alibaba's metadata service
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),     // Protocol assignments, and Oracle's metadata service
	netip.MustParsePrefix("198.18.0.0/15"),    // Benchmarks, and what some VPNs map names to
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/32"), // Teredo and 6to4 lead to any IPv4 address.
	netip.MustParsePrefix("2002::/16"),
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// IsPublic reports whether an address is on the public internet.
func IsPublic(ip netip.Addr) bool {
	ip = ip.Unmap()
	if nat64.Contains(ip) {
		ip = netip.AddrFrom4([4]byte(ip.AsSlice()[12:]))
	}
	for _, prefix := range notPublic {
		if prefix.Contains(ip) {
			return false
		}
	}
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && (ip.Is4() || globalIPv6.Contains(ip))
}
