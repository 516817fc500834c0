// Package attachment fetches the screenshots and logs of an issue and its thread.
package attachment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

const (
	// maxImages is the most attached images that a coder gets. The card names any that is missing.
	//
	//drover:limit prompts
	maxImages = 8
	// maxFiles is the most attached text files that a coder gets.
	//
	//drover:limit prompts
	maxFiles = 4
	// maxImageBytes is the largest attached image. It stays under the 5 MB that models take, once it is base64.
	//
	//drover:limit prompts bytes
	maxImageBytes = 3_750_000
	// maxFileBytes is the largest attached file, which is GitHub's own limit on an upload.
	//
	//drover:limit prompts bytes
	maxFileBytes = 25_000_000
	// textStart is how much of the start of a long attached file a coder gets.
	//
	//drover:limit prompts bytes
	textStart = 8_000
	// textEnd is how much of its end, where a log tells of its failure, a coder gets.
	//
	//drover:limit prompts bytes
	textEnd = 24_000

	maxRedirects = 3
	timeout      = 30 * time.Second
)

// Attachment is a picture that a text shows, or a file that was uploaded with it.
// One of Image, Text and Problem is set, unless it is an empty file.
type Attachment struct {
	URL   string
	Image *Image
	Text  string
	// Skipped counts the bytes that were left out of the middle of Text.
	Skipped int
	// Problem completes the sentence "the attachment is missing: …".
	Problem error
}

// Image is a picture, and its media type.
type Image struct {
	Type string
	Data []byte
}

// Source is where a job's attachments come from.
type Source struct {
	// CloneURL says which GitHub it is. Only its attachment hosts are asked, and
	// they get no credential.
	CloneURL string
	// Sign is called at most once, and only if an image is not public.
	Sign func() (job.SignedImages, error)
}

// Fetch returns the attachments of these Markdown texts, the first texts' first.
func (s Source) Fetch(ctx context.Context, texts []string) []Attachment {
	github, err := url.Parse(s.CloneURL)
	if err != nil {
		github = &url.URL{}
	}
	f := fetcher{github: github, sign: sync.OnceValues(s.Sign)}
	var all []Attachment
	images, files := 0, 0
	for _, link := range linksIn(texts, github) {
		found := Attachment{URL: link.address}
		switch {
		case !link.hosted:
			found.Problem = errForeign
		case link.image && images == maxImages:
			found.Problem = fmt.Errorf("only %d images are fetched", maxImages)
		case link.image:
			images++
			found = f.fetch(ctx, link)
		case files == maxFiles:
			found.Problem = fmt.Errorf("only %d files are fetched", maxFiles)
		default:
			files++
			found = f.fetch(ctx, link)
		}
		all = append(all, found)
	}
	return all
}

var (
	errForeign = errors.New("it is not on GitHub's own attachment hosts")
	errRefused = errors.New("GitHub does not hand it out")
)

type fetcher struct {
	github *url.URL
	sign   func() (job.SignedImages, error)
}

func (f fetcher) fetch(ctx context.Context, link link) Attachment {
	limit := maxFileBytes
	if link.image {
		limit = maxImageBytes
	}
	data, err := f.download(ctx, link.address, limit)
	if errors.Is(err, errRefused) {
		data, err = f.downloadPrivate(ctx, link, limit)
	}
	if err != nil {
		return Attachment{URL: link.address, Problem: err}
	}
	return read(link, data)
}

func (f fetcher) downloadPrivate(ctx context.Context, link link, limit int) ([]byte, error) {
	upload := job.UploadAt(link.address)
	if upload == "" {
		return nil, fmt.Errorf("%w, and no App can download a private repository's files; paste what matters into a comment", errRefused)
	}
	signed, err := f.sign()
	if err != nil {
		return nil, fmt.Errorf("the service could not get its address: %w", err)
	}
	if signed[upload] == "" {
		return nil, errRefused
	}
	return f.download(ctx, signed[upload], limit)
}

func (f fetcher) download(ctx context.Context, address string, limit int) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !isHosted(request.URL, f.github) {
		return nil, errForeign
	}
	client := http.Client{Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case next.URL.Host == f.github.Host && next.URL.Path == "/login":
			return errRefused
		case len(via) > maxRedirects || !isHosted(next.URL, f.github) && !isStorage(next.URL, f.github):
			return errForeign
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the address, which may be signed
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		return nil, errRefused
	default:
		return nil, fmt.Errorf("GitHub answered %d", response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int) error { return fmt.Errorf("it is larger than %g MB", float64(limit)/1e6) }

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// read goes by the content, because an upload's address need not say what it is.
func read(link link, data []byte) Attachment {
	found := Attachment{URL: link.address}
	mediaType := http.DetectContentType(data)
	switch isImage := slices.Contains(imageTypes, mediaType); {
	case isImage && len(data) > maxImageBytes:
		found.Problem = tooLarge(maxImageBytes)
	case isImage:
		found.Image = &Image{Type: mediaType, Data: data}
	case link.image:
		found.Problem = errors.New("it is no PNG, JPEG, GIF or WebP")
	default:
		found.readText(data, mediaType)
	}
	return found
}

func (a *Attachment) readText(data []byte, mediaType string) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || mediaType == "application/pdf" || bytes.IndexByte(text, 0) >= 0 {
		a.Problem = errors.New("it is neither text nor an image")
		return
	}
	a.Text = string(text)
	if len(text) > textStart+textEnd {
		a.Skipped = len(text) - textStart - textEnd
		a.Text = fmt.Sprintf("%s\n[… %d bytes are left out …]\n%s", process.First(a.Text, textStart), a.Skipped, process.Last(a.Text, textEnd))
	}
}
