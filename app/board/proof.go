package board

import (
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/prose"
)

func (d *decider) takeProof(order job.Order, result job.Result) {
	d.record(Event{Type: EventProved, Detail: order.Head.Short() + ": " + landing.ProofTitle(*result.Proof)})
	d.card.TakeProof(order, result)
}

// describeProof gives the few lines that open a pull request, and that its card repeats.
func (s situation) describeProof(page *prose.Page) {
	proof := s.card.Proof
	if proof == nil || !s.policy.Proof {
		return
	}
	// A round's commit comes with its own proof in a moment, which is not worth a write.
	roundIsOpen := s.Job != nil && s.Job.Order.Kind.Pushes()
	if proof.Head != s.card.Evidence.Head && !roundIsOpen {
		page.Paragraph("**Proof** of %s, which is no longer the newest commit:", markdown.Text(proof.Head.Short()))
	} else {
		page.Paragraph("**Proof** of %s:", markdown.Text(proof.Head.Short()))
	}
	landing.ListProof(page, proof.Proof)
}

// describeProofsHold tells a reviewer what their approval does. It stays true once they have given it.
func (s situation) describeProofsHold(page *prose.Page) {
	if proof := s.card.Proof; proof != nil && s.policy.Proof && proof.NeedsPerson() {
		page.Paragraph("Approving this pull request accepts its changes to the old tests. Drover does not merge it otherwise.")
	}
}

// describeExhibits links to the console, since GitHub has no API by which to attach a file.
func (s situation) describeExhibits(page *prose.Page) {
	if s.card.Build == nil || len(s.card.Build.Exhibits) == 0 {
		return
	}
	var names []string
	for _, exhibit := range s.card.Build.Exhibits {
		names = append(names, exhibit.Name)
	}
	place := "on its card in Drover's console"
	if s.Console != "" {
		place = "[in the console](<" + s.consolePage() + "#evidence>)"
	}
	page.Paragraph("**The coder's own evidence**, which Drover has not checked, is %s: %s.", place, markdown.Text(prose.Quoted(names)))
}
