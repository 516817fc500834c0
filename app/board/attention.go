package board

// NeedsPerson reports whether the card stands still until someone acts.
func (s Status) NeedsPerson() bool {
	return s.Person || s.Block != nil && s.Block.Class.NeedsPerson()
}

// awaitSomeone settles a card in review on which the next move is a person's.
func (s *situation) awaitSomeone(format string, args ...any) bool {
	s.card.Status.Person = true
	return s.await(format, args...)
}

// Finished reports whether nothing more is to happen to a card in this lane.
func (l Lane) Finished() bool { return l == Done || l == Cancelled }
