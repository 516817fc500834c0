package runner

import (
	"context"
	"fmt"

	"github.com/drover/drover/runner/internal/sandbox"
)

// SandboxMode says how children are confined. The zero value is SandboxAuto.
type SandboxMode string

// The modes of the sandbox. In all but SandboxOff, a runner that cannot prove its sandbox does not start.
const (
	// SandboxAuto is bubblewrap on Linux, and srt on macOS.
	SandboxAuto SandboxMode = "auto"
	// SandboxRequire is SandboxAuto, but makes no exception for a Scripted coder.
	SandboxRequire    SandboxMode = "require"
	SandboxBubblewrap SandboxMode = "bubblewrap"
	SandboxSRT        SandboxMode = "srt"
	SandboxOff        SandboxMode = "off"
)

var sandboxModes = []SandboxMode{SandboxAuto, SandboxRequire, SandboxBubblewrap, SandboxSRT, SandboxOff}

var sandboxBackends = map[SandboxMode]sandbox.Backend{SandboxBubblewrap: sandbox.Bubblewrap, SandboxSRT: sandbox.SRT}

const (
	unconfined = "there is no sandbox, so coders and gates can read and write all that this user can: git, gh, SSH and cloud credentials, " +
		"the runner's token, and other repositories' work"
	loopbackShared = "coders and gates can reach all that listens on this machine's loopback, other jobs included"
	cannotListen   = "coders and gates cannot listen on a port, as services, OpenCode and many tests must; " +
		"--share-loopback lets them, and also lets them reach all that listens on this machine's loopback"
)

// confine proves the sandbox and turns it on. The warning says how it falls short.
func (c Config) confine(ctx context.Context, box *sandbox.Sandbox) (warning string, err error) {
	if c.Sandbox == SandboxOff {
		return unconfined + "; --sandbox is off", nil
	}
	err = box.Enable(ctx, sandbox.Options{Backend: sandboxBackends[c.Sandbox], ShareLoopback: c.ShareLoopback || c.Network == NetworkOpen})
	switch {
	case err != nil && c.Scripted && c.Sandbox == SandboxAuto:
		return unconfined + "; " + err.Error(), nil
	case err != nil:
		return "", fmt.Errorf("no coder runs without a sandbox: %w\nor pass --sandbox off, and let coders read and write all that this user can", err)
	case box.SharesLoopback():
		return loopbackShared, nil
	case !box.CanListen():
		return cannotListen, nil
	}
	return "", nil
}
