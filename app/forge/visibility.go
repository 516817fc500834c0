package forge

import "errors"

// Visibility says who reads a repository without being given a role, as GitHub spells it.
type Visibility string

// The visibilities.
const (
	Public Visibility = "public"
	// Internal is for every member of an enterprise, and for no outside collaborator.
	Internal Visibility = "internal"
	Private  Visibility = "private"
)

// Repository is a repository as GitHub has it now. It is zero for one that the App
// does not find under a name.
type Repository struct {
	ID         RepoID
	Name       RepoName
	CloneURL   string
	Visibility Visibility
}

// ErrReadersHidden says that GitHub does not tell the App of all who read a repository.
var ErrReadersHidden = errors.New("the App may not list who reads the repository")
