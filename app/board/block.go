package board

// Block is the flag on a card that cannot go on by itself.
type Block struct {
	Class  BlockClass `json:"class"`
	Reason string     `json:"reason"`
	// Details are the separate problems behind Reason.
	Details []string `json:"details,omitempty"`
	// Output is the end of what a failing command printed.
	Output string `json:"output,omitempty"`
}

// BlockClass groups blocks by what lifts them.
type BlockClass string

// Blocks that lift when their cause is gone.
const (
	BlockSpec         BlockClass = "spec"
	BlockApproval     BlockClass = "approval"
	BlockPolicy       BlockClass = "policy"
	BlockInstallation BlockClass = "installation"
	BlockGitHub       BlockClass = "github"
	BlockClosed       BlockClass = "closed-unmerged"
	BlockTransient    BlockClass = "transient"
)

// Blocks that only a person lifts.
const (
	BlockNoDiff         BlockClass = "no-diff"
	BlockTimeout        BlockClass = "timeout"
	BlockCoder          BlockClass = "coder"
	BlockSetup          BlockClass = "setup"
	BlockUnpublishable  BlockClass = "unpublishable"
	BlockInfrastructure BlockClass = "infrastructure"
	BlockBudget         BlockClass = "budget"
)
