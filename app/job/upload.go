package job

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/spec"
)

// UploadID is the UUID that an uploaded image has in each of its addresses.
type UploadID string

// SignedImages has addresses that need no credential, and last about five minutes.
type SignedImages map[UploadID]string

var uploadID = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// UploadAt names the image at an address. It is empty for an address of another form.
func UploadAt(address string) UploadID {
	path, _, _ := strings.Cut(address, "?")
	return UploadID(uploadID.FindString(path[strings.LastIndexByte(path, '/')+1:]))
}

// Texts are all that trusted people have written or approved for the job, as Markdown.
// The issue comes first, and then the newest words.
func (o Order) Texts() []string {
	texts := []string{o.Brief.Spec}
	for _, requirement := range o.Brief.Requirements {
		texts = append(texts, requirement.Text)
	}
	for _, comment := range o.Feedback.Comments {
		for _, turn := range slices.Backward(comment.Turns()) {
			texts = append(texts, turn.Body)
		}
	}
	for _, remark := range slices.Backward(o.Thread.Remarks) {
		texts = append(texts, remark.Body)
	}
	return texts
}

// Uploads lists what may be an uploaded image in the order's Texts.
func (o Order) Uploads() []UploadID {
	var ids []UploadID
	for _, id := range uploadID.FindAllString(strings.Join(o.Texts(), "\n"), -1) {
		ids = append(ids, UploadID(id))
	}
	return ids
}

// AttachedText is what can be seen of an uploaded file, which is all that a coder gets.
func AttachedText(text string) string { return spec.Printable(text) }
