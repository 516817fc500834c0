package board

import (
	"crypto/sha256"
	"fmt"

	"github.com/drover/drover/app/job"
)

// Resume lets the next job go on from where an interrupted one had got to.
type Resume struct {
	// Work is a digest of what the job was to do.
	Work        string    `json:"work"`
	Checkpoints []job.SHA `json:"checkpoints"`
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
