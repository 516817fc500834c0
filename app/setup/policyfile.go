package setup

import (
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/policy"
)

// PolicyFile is the page that shows a repository's own policy file.
func (s Site) PolicyFile(repo forge.RepoName) string {
	return s.Web + "/" + string(repo) + "/blob/HEAD/" + policy.Path
}
