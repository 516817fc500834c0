package sandbox

// Tools is what a child sees of the user's tools, beyond the programs on PATH.
// Whatever the rest of a View grants or withholds takes precedence.
type Tools struct {
	// Read are installations and certificates.
	Read []string
	// Blank are tools' own folders. Like the home, they start empty and end with the child.
	Blank  []string
	Copies []Copy
	Caches []Cache
	// Launcher is put before the child's command, to choose the versions that the worktree pins.
	Launcher []string
}

// Copy stands in for one of the user's files.
type Copy struct {
	Path    string
	Content []byte
}
