package forge

// Writes to a pull request that is stacked on another.
type (
	// Retarget gives it another base.
	Retarget struct {
		Number int
		Base   string
	}
	// ReopenPull opens it again, into Base, after GitHub has closed it along with its Deleted base.
	ReopenPull struct {
		Number  int
		Deleted string
		Base    Ref
	}
)

func (Retarget) Purpose() string   { return "change the pull request's base" }
func (ReopenPull) Purpose() string { return "reopen the pull request" }
