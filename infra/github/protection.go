package github

import "github.com/drover/drover/app/forge"

// baseNode is a branch with the part of its classic protection that takes no
// permission to read.
type baseNode struct {
	refNode
	RefUpdateRule *struct {
		RequiredStatusCheckContexts    []string
		RequiresSignatures             bool
		RequiresConversationResolution bool
		ViewerCanPush                  bool
	}
}

func (b *baseNode) fact(name string) (forge.Ref, forge.BranchRules) {
	if b == nil {
		return forge.Ref{Name: name}, forge.BranchRules{}
	}
	var rules forge.BranchRules
	if rule := b.RefUpdateRule; rule != nil {
		rules = forge.BranchRules{RequiredChecks: rule.RequiredStatusCheckContexts, SignedCommits: rule.RequiresSignatures, Restricted: !rule.ViewerCanPush}
		rules.ResolvedThreads = rule.RequiresConversationResolution
	}
	return b.refNode.fact(name), rules
}
