package tools

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/folder"
	"github.com/drover/drover/runner/internal/network"
	"github.com/drover/drover/runner/internal/process"
	"github.com/drover/drover/runner/internal/sandbox"
)

//go:embed registries.sh
var registriesScript string

// crateIndexURL is how the script names Cargo's index.
var crateIndexURL = regexp.MustCompile(`(?m)^\S+/config\.json$`)

// Registries are those that the installed tools say they use. The tools are asked
// at the first need, and outside every repository, so that none can sway the answer.
type Registries struct {
	Find    func() Kit
	Sandbox *sandbox.Sandbox
	Log     *slog.Logger

	askTools          sync.Once
	hosts, crateIndex []job.Host
	// indexInUse keeps a runner that builds no Rust from ever connecting to Cargo's index.
	indexInUse atomic.Bool

	mu sync.Mutex
	// crateFiles is where the index says that crates are downloaded.
	crateFiles []job.Host
}

// Hosts returns them all. The first call takes a few seconds.
func (r *Registries) Hosts() []job.Host {
	r.askTools.Do(func() {
		kit := r.Find()
		answers, err := r.run(kit, "registries", network.Access{})
		if err != nil {
			r.Log.Warn("could not ask the installed tools for their registries", "error", err)
		}
		r.hosts = network.HostsIn(answers)
		r.crateIndex = network.HostsIn(crateIndexURL.FindString(answers))
		// Children reach an index that the user's settings name without a call of Has.
		r.indexInUse.Store(len(r.crateIndex) > 0 && network.Covers(kit.Hosts, r.crateIndex[0]))
	})
	return r.hosts
}

// Has reports whether a host that a child wants is a registry.
func (r *Registries) Has(host job.Host) bool {
	hosts := r.Hosts()
	if network.Covers(r.crateIndex, host) {
		r.indexInUse.Store(true)
	}
	return network.Covers(hosts, host)
}

// KeepFilesAt reports whether a registry sends its clients to host for their downloads.
func (r *Registries) KeepFilesAt(host job.Host) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.crateFiles == nil && r.indexInUse.Load() {
		r.indexInUse.Store(false) // After a failure, its next use has it asked again.
		var err error
		r.crateFiles, err = r.askCrateIndex()
		if err != nil {
			r.Log.Warn("could not ask Cargo's index where its crates are", "error", err)
		}
	}
	return network.Covers(r.crateFiles, host)
}

func (r *Registries) askCrateIndex() ([]job.Host, error) {
	access, err := r.Sandbox.ClosedNetwork(context.Background())
	if err != nil {
		return nil, err
	}
	defer access.Network.Close()
	kit := r.Find()
	access.Proxy = kit.Proxy
	answer, err := r.run(kit, "crate_index_settings", access.Plus(r.crateIndex...))
	if err != nil {
		return nil, err
	}
	// They also name the host that takes uploads, which stays refused.
	var settings struct {
		Downloads string `json:"dl"`
	}
	if err := json.Unmarshal([]byte(answer), &settings); err != nil {
		return nil, fmt.Errorf("read its config.json: %w", err)
	}
	return network.HostsIn(settings.Downloads), nil
}

// run returns what a function of the script prints.
func (r *Registries) run(kit Kit, function string, access network.Access) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	// Only through its cache does a version manager, such as rustup, find the user's versions.
	caches, err := r.Sandbox.TempDir()
	if err != nil {
		return "", err
	}
	defer func() { _ = folder.Remove(caches) }() // The runner's next start removes what is left.
	var output strings.Builder
	command := process.Command{Args: []string{"/bin/sh", "-c", registriesScript + function}, Dir: "/", Env: kit.Env, Stdout: &output}
	err = r.Sandbox.Starter(sandbox.View{Tools: kit.View, Caches: caches, Network: access}).Run(ctx, command)
	return output.String(), err
}
