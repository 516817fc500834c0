package rule

// Need says what work needs of a person. The names are stored, and people choose notifications by them.
type Need string

// The needs.
const (
	NeedAnswer   Need = "needs_answer"
	NeedUnblock  Need = "blocked"
	NeedReview   Need = "needs_review"
	NeedMerge    Need = "needs_merge"
	NeedApproval Need = "needs_approval"
	// NeedAction is any other move that only a person can make.
	NeedAction Need = "needs_action"
)

// WaitForReview is a wait for someone to review a pull request, or to settle what a review has raised.
func WaitForReview(format string, args ...any) Step {
	step := WaitForPerson(format, args...)
	step.Need = NeedReview
	return step
}

// WaitForMerge is a wait for someone to merge a pull request that Drover leaves to them.
func WaitForMerge(format string, args ...any) Step {
	step := WaitForPerson(format, args...)
	step.Need = NeedMerge
	return step
}
