package sandbox

// Trust says whose code a child runs. It decides who may write the shared caches,
// who gets what is granted to setup alone, and who may reach public hosts.
type Trust int

const (
	// Touched is a coder, and any command on files that a coder may have changed.
	Touched Trust = iota
	// TrustedBase is the repository's setup or gate, on the files of the base and nothing else.
	TrustedBase
)
