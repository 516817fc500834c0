package oneoff

import (
	"slices"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
)

// IsCourtesy reports whether nothing depends on a write, so that it is tried only once.
func IsCourtesy(write forge.Write) bool {
	switch write.(type) {
	case forge.React, forge.DeleteRef:
		return true
	}
	return false
}

// Sent notes that a comment or a review is being sent.
func (t Thread) Sent(write forge.Write, at time.Time) Thread {
	t = t.clone()
	if post := t.postOf(write); post != nil {
		post.SentAt = at
	}
	return t
}

// Confirm notes that GitHub has taken a write, and reports whether another pass must follow.
func (t Thread) Confirm(write forge.Write, result forge.WriteResult) (_ Thread, goesOn bool) {
	t = t.clone()
	if post := t.postOf(write); post != nil {
		*post = Post{Done: true}
		return t, false
	}
	work := t.workUnderWay()
	if _, opens := write.(forge.OpenPull); opens {
		work.Pull = result.Pull
	} else {
		work.Published = result.Commit
		work.Overtaken = result.Commit == ""
	}
	return t, true
}

// Refuse notes that GitHub will never take a write, and reports whether another pass must follow.
func (t Thread) Refuse(write forge.Write, message string) (_ Thread, goesOn bool) {
	t = t.clone()
	switch post := t.postOf(write); {
	case post == nil:
		t.workUnderWay().Refusal = board.Refused(write.Purpose(), message)
	case post.Review != nil:
		post.Review = nil
	default:
		*post = Post{Done: true}
		return t, false
	}
	return t, true
}

// postOf is nil for a write that is no comment and no review.
func (t Thread) postOf(write forge.Write) *Post {
	var marker forge.Marker
	switch write := write.(type) {
	case forge.PostComment:
		marker = forge.MarkerOf(write.Body)
	case forge.PostReview:
		marker = forge.MarkerOf(write.Body)
	default:
		return nil
	}
	for i := range t.OneOffs {
		for _, post := range t.OneOffs[i].posts() {
			if forge.MarkerOf(post.Body) == marker {
				return post
			}
		}
	}
	return nil
}

// workUnderWay is what a write to a branch is for, since changes take turns.
func (t Thread) workUnderWay() *Work {
	return &t.OneOffs[slices.IndexFunc(t.OneOffs, OneOff.isChanging)].Work
}
