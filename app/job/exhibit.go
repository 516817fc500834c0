package job

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // These three are the images that an exhibit can be.
	_ "image/jpeg"
	_ "image/png"
	"unicode/utf8"
)

// ExhibitFolder is where in its worktree a coder leaves exhibits. It is never committed.
const ExhibitFolder = ".drover-evidence"

// Limits on exhibits. One image must fit into a call to Lambda, in base64 twice over.
const (
	// MaxExhibits is the most screenshots and logs of one attempt, and of one pull request, which keeps the latest.
	//
	//drover:limit proof
	MaxExhibits = 6
	// MaxExhibitImage is the largest screenshot or log that a coder can leave. The card names a larger one.
	//
	//drover:limit proof bytes
	MaxExhibitImage = 2_000_000
	// MaxExhibitLog is how much of the end of such a log is kept.
	//
	//drover:limit proof bytes
	MaxExhibitLog  = 16_000
	MaxExhibitName = 100
	// maxExhibitPixels keeps a small file from filling a browser's memory.
	maxExhibitPixels = 40_000_000
)

// Exhibit is a screenshot or a short log that a coder has left for reviewers. It is shown, never believed.
type Exhibit struct {
	Name   string    `json:"name" doc:"The file's name."`
	Type   MediaType `json:"type" doc:"Its media type."`
	Digest Digest    `json:"digest" doc:"Names its content."`
	Commit SHA       `json:"commit,omitempty" doc:"The head that it came with. The service sets it."`
	// Content travels in an ExhibitFile, so that results and cards stay small.
	Content []byte `json:"-"`
}

// ExhibitFile is an exhibit on its way to the service.
type ExhibitFile struct {
	Content []byte `json:"content"`
}

// Digest names an exhibit's content.
type Digest string

// MediaType is what an exhibit is served as.
type MediaType string

// PlainText is a log's type. Any other is an image's.
const PlainText MediaType = "text/plain; charset=utf-8"

// IsLog reports whether the exhibit is text.
func (e Exhibit) IsLog() bool { return e.Type == PlainText }

// IsText reports whether content can only be a log.
func IsText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

// NewExhibit goes by the content and never by the name, so an SVG or a page is only
// ever text. Its error completes "It is left out, because …".
func NewExhibit(name string, content []byte) (Exhibit, error) {
	sum := sha256.Sum256(content)
	exhibit := Exhibit{Name: name, Type: PlainText, Digest: Digest(fmt.Sprintf("%x", sum[:16])), Content: content}
	switch isText := IsText(content); {
	case len(content) == 0:
		return Exhibit{}, errors.New("it is empty")
	case isText && len(content) > MaxExhibitLog:
		return Exhibit{}, fmt.Errorf("it is over %d KB", MaxExhibitLog/1000)
	case isText:
		return exhibit, nil
	case len(content) > MaxExhibitImage:
		return Exhibit{}, fmt.Errorf("it is over %d MB", MaxExhibitImage/1_000_000)
	}
	size, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return Exhibit{}, errors.New("it is neither text nor a PNG, JPEG or GIF image")
	}
	if int64(size.Width)*int64(size.Height) > maxExhibitPixels {
		return Exhibit{}, fmt.Errorf("it has over %d million pixels", maxExhibitPixels/1_000_000)
	}
	exhibit.Type = MediaType("image/" + format)
	return exhibit, nil
}
