package board

// The news is what has happened since the last decision. It is taken in before
// any rule is asked, and it never says what the card waits for.

// resultNews comes first, so that nothing else can lose a job's work or its cost.
var resultNews = []func(*decider){
	(*decider).dropLapsedAdvice,
	(*decider).takeTrainRun,
	(*decider).takeTrainVerdict,
	(*decider).takeResult,
	(*decider).dateOffer,
}

// commandNews is what people have said, and how far that leaves the card.
var commandNews = []func(*decider){
	(*decider).hearRemoval,
	(*decider).takeRequests,
	(*decider).hearCommands,
	(*decider).obeyRequests,
	(*decider).observeProgress,
	(*decider).takeLossOfAccess,
	(*decider).takeMendedBase,
}

// approvalNews is for an open, unfinished card. It waits while a draft of the issue is under way.
var approvalNews = []func(*decider){
	(*decider).adoptPull,
	(*decider).takeBotApproval,
	(*decider).takeApproval,
	(*decider).reviewAdopted,
	(*decider).takeStack,
	(*decider).liftMendedSetup,
}

func (d *decider) takeNews() {
	d.observe()
	if d.Issue != nil {
		d.catchUp()
	}
	d.take(resultNews...)
	if d.Repo.Standing == Unserved {
		return // Such a card obeys nobody.
	}
	d.take(commandNews...)
	if d.lookup.isMissingFacts() || d.Issue == nil || d.isDone() {
		return
	}
	d.card.Completed = d.Issue.Completed
	if !d.Issue.Open {
		return
	}
	d.take((*decider).takeChoices, (*decider).reviewRefinement)
	if d.card.Refinement == nil {
		d.take(approvalNews...)
	}
	d.take((*decider).readThread, (*decider).takeAnswer, (*decider).noteBlockers)
}

// take stops at the first missing fact, so that a stand-in for it leads to no others.
func (d *decider) take(news ...func(*decider)) {
	for _, next := range news {
		if d.lookup.isMissingFacts() {
			return
		}
		next(d)
	}
}
