// Package version says which release the running program is.
package version

import "runtime/debug"

// String is what Go has stamped the build with: the commit's tag, else a
// pseudo-version that names the commit, and "(devel)" outside a clone.
func String() string {
	info, _ := debug.ReadBuildInfo() // Every program that is built from a module has it.
	return info.Main.Version
}
