// Package attachment fetches the screenshots of an issue.
package attachment

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

const (
	maxImages = 8
	// maxBytes stays under the 5 MB that models take, once it is base64.
	maxBytes     = 3_750_000
	maxRedirects = 3
	timeout      = 30 * time.Second
)

// Image is a picture that a text shows. Either Data or Problem is set.
type Image struct {
	URL, Type string
	Data      []byte
	// Problem completes the sentence "the image is missing: …".
	Problem error
}

// Fetch returns the images of a Markdown text. It asks only the attachment hosts
// of the GitHub that serves cloneURL, and sends no credential.
func Fetch(ctx context.Context, markdown, cloneURL string) []Image {
	github, err := url.Parse(cloneURL)
	if err != nil {
		github = &url.URL{}
	}
	var images []Image
	for i, address := range addresses(markdown) {
		image := Image{URL: address}
		if i == maxImages {
			image.Problem = fmt.Errorf("only the first %d images are fetched", maxImages)
			return append(images, image)
		}
		image.Data, image.Type, image.Problem = fetch(ctx, address, github)
		images = append(images, image)
	}
	return images
}

var imageTag = regexp.MustCompile(`(?i)<img\b[^>]*?\ssrc\s*=\s*["']?([^\s"'>]+)`)

func addresses(markdown string) []string {
	var found []string
	note := func(address string) {
		if !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	source := []byte(markdown)
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		var tags []byte
		switch node := node.(type) {
		case *ast.Image:
			note(string(node.Destination))
		case *ast.RawHTML:
			tags = node.Segments.Value(source)
		case *ast.HTMLBlock:
			tags = node.Lines().Value(source)
		}
		for _, match := range imageTag.FindAllSubmatch(tags, -1) {
			note(html.UnescapeString(string(match[1])))
		}
		return ast.WalkContinue, nil
	})
	return found
}

var (
	attachmentPath = regexp.MustCompile(`^/(user-attachments/assets|storage/user|[^/]+/[^/]+/assets)/`)
	// dotComHosts are where github.com keeps attachments, and redirects to.
	dotComHosts = []string{
		"user-images.githubusercontent.com", "private-user-images.githubusercontent.com", "github-production-user-asset-6210df.s3.amazonaws.com",
	}
	errForeign = errors.New("it is not on GitHub's own attachment hosts")
)

func isAttachment(address, github *url.URL) bool {
	switch {
	case address.Scheme != github.Scheme || address.User != nil:
		return false
	case address.Host == github.Host:
		return attachmentPath.MatchString(path.Clean(address.Path))
	case github.Host == "github.com":
		return slices.Contains(dotComHosts, address.Host)
	}
	return address.Host == "media."+github.Host
}

func fetch(ctx context.Context, address string, github *url.URL) (data []byte, mediaType string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !isAttachment(request.URL, github) {
		return nil, "", errForeign
	}
	client := http.Client{Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects || !isAttachment(next.URL, github) {
			return errForeign
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, "", errors.Unwrap(err) // without the address, which may be signed
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, "", fmt.Errorf("GitHub answered %d, as it does for a private repository's attachments", response.StatusCode)
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	switch mediaType = http.DetectContentType(data); {
	case err != nil:
		return nil, "", err
	case len(data) > maxBytes:
		return nil, "", fmt.Errorf("it is larger than %.2f MB", maxBytes/1e6)
	case !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType):
		return nil, "", errors.New("it is no PNG, JPEG, GIF or WebP")
	}
	return data, mediaType, nil
}
