package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/drover/drover/runner/internal/network"
)

// srtSettings is what the runner uses of srt's SandboxRuntimeConfig.
type srtSettings struct {
	Filesystem srtFiles   `json:"filesystem"`
	Network    srtNetwork `json:"network"`
	// Certificates lets a child on macOS ask trustd, without which Go, Cargo and pip accept no certificate.
	Certificates bool `json:"enableWeakerNetworkIsolation"`
}

// srtFiles allow every read that is not denied, and deny every write that is not allowed.
type srtFiles struct {
	DenyRead   []srtPath `json:"denyRead"`
	AllowRead  []srtPath `json:"allowRead"`
	AllowWrite []srtPath `json:"allowWrite"`
	DenyWrite  []srtPath `json:"denyWrite"`
}

type srtNetwork struct {
	// AllowedDomains is empty, so that srt's own proxy passes nothing, or nil, so that srt leaves the network alone.
	AllowedDomains []string `json:"allowedDomains,omitzero"`
	DeniedDomains  []string `json:"deniedDomains"`
	// Only macOS heeds these three.
	AllowLocalPorts   []int    `json:"allowLocalPorts,omitempty"`
	AllowLocalBinding bool     `json:"allowLocalBinding"`
	AllowUnixSockets  []string `json:"allowUnixSockets,omitempty"`
	// On Linux, a socket is hidden with its folder.
	AllowAllUnixSockets bool `json:"allowAllUnixSockets"`
}

// srtPath is a path, whatever characters it has, unless it is marked as a pattern.
type srtPath struct {
	Path    string
	pattern bool
}

func (p srtPath) MarshalJSON() ([]byte, error) {
	if p.pattern {
		return json.Marshal(p.Path)
	}
	return json.Marshal(struct {
		Path    string `json:"path"`
		Literal bool   `json:"literal"`
	}{p.Path, true})
}

func literals(lists ...[]string) []srtPath {
	paths := []srtPath{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))) {
		paths = append(paths, srtPath{Path: path})
	}
	return paths
}

// srtShared is writable for all of srt's children, the user's own Claude Code among them, unless it is denied.
var srtShared = []string{"/tmp/claude", "/private/tmp/claude"}

func (r srt) settings(folders srtFolders, view View, mounts layout) (srtSettings, error) {
	paths, err := mounts.inPlace()
	if err != nil {
		return srtSettings{}, err
	}
	rest, err := allBut("/", slices.Concat(systemPaths, []string{"/dev", "/proc"}))
	if err != nil {
		return srtSettings{}, err
	}
	paths.written = append(paths.written, realPath(folders.temp), folders.mirror())
	files := srtFiles{
		DenyRead:   literals(rest, paths.unread, srtShared),
		AllowRead:  literals(paths.read, paths.written, []string{folders.script()}),
		AllowWrite: literals(paths.written),
		DenyWrite:  literals(paths.unwritten, srtShared),
	}
	if !r.macOS {
		return srtSettings{Filesystem: files, Network: linuxNetwork(view.Network)}, nil
	}
	// The child shares the runner's session, and so could read from or type into its terminal.
	terminals := srtPath{Path: "/dev/tty*", pattern: true}
	files.DenyRead = append(files.DenyRead, terminals)
	files.DenyWrite = append(files.DenyWrite, terminals)
	return srtSettings{Filesystem: files, Network: r.macNetwork(view.Network, paths.written), Certificates: view.Network.Network != nil}, nil
}

// linuxNetwork leaves a child that has a network in it, as bubblewrap does.
func linuxNetwork(access network.Access) srtNetwork {
	settings := srtNetwork{DeniedDomains: []string{}, AllowAllUnixSockets: true}
	if access.Network == nil {
		settings.AllowedDomains = []string{}
	}
	return settings
}

// macNetwork lets a child connect to the ports that the runner has for it, its proxy
// among them. srt cannot let it listen without opening all of the machine's loopback.
func (r srt) macNetwork(access network.Access, written []string) srtNetwork {
	settings := srtNetwork{AllowedDomains: []string{}, DeniedDomains: []string{}, AllowUnixSockets: written}
	if access.Network != nil {
		settings.AllowLocalPorts = access.LoopbackPorts()
		settings.AllowLocalBinding = r.shareLoopback
	}
	return settings
}

// pathRules are a layout for a backend that cannot mount.
type pathRules struct{ read, unread, written, unwritten []string }

// inPlace allows what the layout shows where it really is, and denies what the layout covers.
func (l layout) inPlace() (pathRules, error) {
	var rules pathRules
	for _, m := range l {
		outer := l.around(m.at)
		switch m.access {
		case link:
			if l.leadsToShown(m) && !l.showsLink(m) {
				rules.read = append(rules.read, m.at)
			}
		case readable, standIn:
			// The system is never denied. Allowed again, it would lose the exceptions to its hidden folders.
			if !slices.Contains(systemPaths, m.source) {
				rules.read = append(rules.read, m.source)
			}
		case writable, cache:
			rules.written = append(rules.written, m.source)
		case blank, copied:
		}
		if m.access == link || !outer.showsHost() || m.access == writable {
			continue
		}
		if m.access != readable {
			rules.unread = append(rules.unread, m.at)
		}
		if outer.access == writable {
			rules.unwritten = append(rules.unwritten, m.at)
		}
	}
	return rules, rules.check()
}

// leadsToShown reports whether a link is the user's, and leads to files that the child sees.
func (l layout) leadsToShown(link mount) bool {
	return !isSystem(link.at) && l.around(link.source+"/").showsHost()
}

// showsLink reports whether a link really lies in a folder that the child sees. srt cannot allow it again.
func (l layout) showsLink(link mount) bool {
	return l.around(filepath.Join(realPath(filepath.Dir(link.at)), filepath.Base(link.at))).showsHost()
}

// check refuses what srt cannot express: a denial inside an allowed folder has no exceptions.
func (r pathRules) check() error {
	allowed := slices.Concat(r.read, r.written)
	for _, denied := range r.unread {
		outer := slices.IndexFunc(allowed, func(path string) bool { return within(denied, path) })
		inner := slices.IndexFunc(allowed, func(path string) bool { return within(path, denied) })
		if outer >= 0 && inner >= 0 {
			return fmt.Errorf("srt cannot show %s and %s while it hides %s between them; move that out of %[1]s", allowed[outer], allowed[inner], denied)
		}
	}
	return nil
}

// allBut returns the fewest paths that cover all in dir but the kept ones. It leaves
// links out: they are judged by where they lead, and macOS reaches /etc through one.
func allBut(dir string, kept []string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var rest []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Type() == os.ModeSymlink, slices.Contains(kept, path):
		case slices.ContainsFunc(kept, func(k string) bool { return within(k, path) && isDir(k) }):
			below, err := allBut(path, kept)
			if err != nil {
				return nil, err
			}
			rest = append(rest, below...)
		default:
			rest = append(rest, path)
		}
	}
	return rest, nil
}
