package forge

// Patches is a page of a pull request's diff.
type Patches struct {
	Files []Patch
	// More is true when another page follows.
	More bool
}

// Patch is the change to one file.
type Patch struct {
	// OldPath is empty unless the file was renamed.
	Path, OldPath  string
	Added, Removed int
	// Hunks are those of a unified diff. GitHub gives none for a binary or a very large file.
	Hunks string
}
