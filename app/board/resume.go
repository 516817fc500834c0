package board

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/drover/drover/app/job"
)

// Resume lets the next job go on from where an interrupted one had got to.
type Resume struct {
	// Work is a digest of what the job was to do.
	Work        string    `json:"work"`
	Checkpoints []job.SHA `json:"checkpoints"`
	// Kind and Heads are the job's.
	Kind  job.Kind  `json:"kind,omitempty"`
	Heads []job.SHA `json:"heads,omitempty"`
	// Lasting is true once people have been asked about the work, or have steered it.
	// Their words change the order, so any job of the same Kind then goes on from it.
	Lasting bool `json:"lasting,omitempty"`
}

func (r Resume) lasting() *Resume {
	r.Lasting = true
	return &r
}

// suits is false for the nil Resume, and once someone else has pushed the branch:
// the checkpoint would bring back what they have left out of it.
func (r *Resume) suits(j Job) bool {
	if r == nil {
		return false
	}
	return r.Work == workOf(j) || r.Lasting && r.Kind == j.Order.Kind && slices.Contains(r.Heads, j.Heads[0])
}

// resumeAfter is how to go on from a job that has checkpoints.
func (c Card) resumeAfter(j Job) *Resume {
	lasting := len(j.Order.Steering) > 0 || c.Resume.suits(j) && c.Resume.Lasting
	return &Resume{Work: workOf(j), Checkpoints: j.Checkpoints, Kind: j.Order.Kind, Heads: j.Heads, Lasting: lasting}
}

// keepLastingWork puts a checkpoint that no job will go on from aside, if it
// may be the only copy of what a coder had done when it asked.
func (d *decider) keepLastingWork() {
	if d.card.Resume != nil && d.card.Resume.Lasting {
		d.dropScratch()
	}
}

// workOf is the digest for Resume.Work. It is stored, so it spells its format out:
// a field that is added to an order must not cost a card its checkpoint.
func workOf(j Job) string {
	brief := j.Order.Brief
	var requirements, comments []string
	for _, requirement := range brief.Requirements {
		requirements = append(requirements, fmt.Sprintf("{%s %s}", requirement.ID, requirement.Text))
	}
	for _, comment := range j.Order.Feedback.Comments {
		comments = append(comments, fmt.Sprintf("{%s %s %s %s %d}", comment.ID, comment.Author, comment.Body, comment.Path, comment.Line))
	}
	work := fmt.Sprintf("%s{%d %s %s %s %s} %s%s", j.Order.Kind, brief.Issue, brief.Title, brief.Spec, requirements, brief.Files, comments, j.Heads[0])
	return fmt.Sprintf("%x", sha256.Sum256([]byte(work)))
}
