package board

import "github.com/drover/drover/app/rule"

// holdUnserved is the only rule for a card whose account the operator has left
// out. Such a card is read only so that it can say why it waits.
func holdUnserved(s situation) step {
	switch {
	case s.Repo.Standing != Unserved:
		return pass
	case s.card.Lane.Finished():
		return s.asItWas()
	}
	block := rule.Block{Class: rule.BlockInstallation, Reason: "This Drover does not serve the account at present."}
	return blocked(s.pausedLane(), block, "Waiting for the operator to add `%s` to `--accounts`. Work then resumes by itself.", s.Repo.Name.Owner()).
		stopping("the account is not served")
}
