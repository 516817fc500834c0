package tools

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

//go:embed launch.sh
var launchScript string

// addLauncher has each command start with the versions that its worktree pins,
// if the user has a version manager. In a terminal, the shell's hooks do that.
func (b *builder) addLauncher() {
	var managers []string
	if exists(filepath.Join(b.nvm(), "nvm.sh")) {
		managers = append(managers, "nvm")
		b.env["NVM_DIR"] = b.nvm()
	}
	if onPath("asdf") {
		managers = append(managers, "asdf")
	}
	if onPath("mise") {
		managers = append(managers, "mise")
		// The repository's commands run anyway, so its settings deserve the same trust.
		b.env["MISE_TRUSTED_CONFIG_PATHS"] = b.Worktrees
	}
	bash, err := exec.LookPath("bash")
	if err != nil || len(managers) == 0 {
		return
	}
	b.kit.Managers = managers
	b.kit.View.Launcher = slices.Concat([]string{bash, "--norc", "-c", launchScript, "drover", strconv.FormatBool(b.Sandboxed)}, managers, []string{"--"})
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
