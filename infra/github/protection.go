package github

import "github.com/drover/drover/app/board"

// baseNode is a branch with the part of its classic protection that takes no
// permission to read.
type baseNode struct {
	refNode
	RefUpdateRule *struct {
		RequiredStatusCheckContexts []string
		RequiresSignatures          bool
		ViewerCanPush               bool
	}
}

func (b *baseNode) fact(name string) (board.Ref, board.BranchRules) {
	if b == nil {
		return board.Ref{Name: name}, board.BranchRules{}
	}
	var rules board.BranchRules
	if rule := b.RefUpdateRule; rule != nil {
		rules = board.BranchRules{RequiredChecks: rule.RequiredStatusCheckContexts, SignedCommits: rule.RequiresSignatures, Restricted: !rule.ViewerCanPush}
	}
	return b.refNode.fact(name), rules
}
