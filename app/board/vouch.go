package board

// A private sibling goes only to work in which no stranger has had a hand.

func (s situation) hasSiblings() bool { return len(s.policy.Siblings) > 0 }

// vouches reports whether the card's jobs may read private siblings.
func (s situation) vouches() bool { return s.hasSiblings() && s.card.Stranger == "" }

// getsLess reports whether the card's jobs go without something that other cards' jobs get.
func (s situation) getsLess() bool {
	return s.card.Adoption.Foreign || s.hasSiblings() && !s.vouches()
}
