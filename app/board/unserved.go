package board

// unservedRules are all the rules of a card whose account the operator has left
// out. It obeys nobody, and is read only so that it can say why it waits.
var unservedRules = []rule{takeResult, dateOffer, holdUnserved}

func holdUnserved(s *situation) bool {
	if s.card.Lane.Finished() {
		return s.wait(s.card.Lane, "%s", s.was.Status.NextAction)
	}
	s.stopJob("the account is not served")
	lane := s.restingLane()
	if s.card.Lane == Backlog {
		lane = Backlog
	}
	block := Block{Class: BlockInstallation, Reason: "This Drover does not serve the account at present."}
	return s.block(lane, block, "Waiting for the operator to add `%s` to `--accounts`. Work then resumes by itself.", s.Repo.Name.Owner())
}
