package forge

import "github.com/drover/drover/app/job/workflow"

// Work is what decides which workflows a commit would start.
type Work struct {
	// Missing is true when GitHub does not show the commit. Nothing else is then set.
	Missing bool
	// Changed are the paths in which it differs from the base.
	Changed ChangedFiles
	// Own are the commit's workflows, and the others those of the base and the default branch.
	Own, OnBase, OnDefault workflow.Files
}
