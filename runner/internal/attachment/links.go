package attachment

import (
	"html"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"

	"github.com/drover/drover/app/markdown"
)

// link is the address of an attachment.
type link struct {
	address string
	image   bool
	// hosted says that GitHub keeps it.
	hosted bool
}

var (
	// never spares the search for other addresses, which starts anew at each mark in a word.
	never = regexp.MustCompile(`^\b\B`)
	// reader takes a bare address for a link, as GitHub does.
	reader = markdown.NewParser(goldmark.New(goldmark.WithExtensions(extension.NewLinkify(
		extension.WithLinkifyURLRegexp(regexp.MustCompile(`^https?://[^\s<>]+`)),
		extension.WithLinkifyWWWRegexp(never),
		extension.WithLinkifyEmailRegexp(never),
	))).Parser())
	tag = regexp.MustCompile(`(?i)<(img|a)\b[^>]*?\s(?:src|href)\s*=\s*["']?([^\s"'>]+)`)
)

// linksIn finds every image, and every link to an upload, outside code.
func linksIn(texts []string, github *url.URL) []link {
	var links []link
	seen := map[string]bool{}
	note := func(address string, shown bool) {
		parsed, err := url.Parse(address)
		hosted := err == nil && isHosted(parsed, github)
		if address == "" || seen[address] || !shown && !hosted {
			return
		}
		seen[address] = true
		links = append(links, link{address: address, hosted: hosted, image: shown || !filePath.MatchString(parsed.Path)})
	}
	for _, text := range texts {
		source := []byte(text)
		root, err := reader.Parse(source, new(markdown.Budget))
		if err != nil {
			continue // The service has refused such a text already.
		}
		_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			var tags []byte
			switch node := node.(type) {
			case *ast.Image:
				note(string(node.Destination), true)
			case *ast.Link:
				note(string(node.Destination), false)
			case *ast.AutoLink:
				note(string(node.URL(source)), false)
			case *ast.RawHTML:
				tags = node.Segments.Value(source)
			case *ast.HTMLBlock:
				tags = node.Lines().Value(source)
			}
			for _, match := range tag.FindAllStringSubmatch(string(tags), -1) {
				note(html.UnescapeString(match[2]), strings.EqualFold(match[1], "img"))
			}
			return ast.WalkContinue, nil
		})
	}
	return links
}

var (
	imagePath = regexp.MustCompile(`^/(user-attachments/assets|storage/user|[^/]+/[^/]+/assets)/`)
	filePath  = regexp.MustCompile(`^/(user-attachments|[^/]+/[^/]+)/files/\d+/`)
	// imageHosts are where github.com keeps images.
	imageHosts = []string{
		"user-images.githubusercontent.com", "private-user-images.githubusercontent.com", "cloud.githubusercontent.com",
		"github-production-user-asset-6210df.s3.amazonaws.com",
	}
	// fileHosts are where it redirects to for other files.
	fileHosts = []string{"objects.githubusercontent.com", "github-production-repository-file-5c1aeb.s3.amazonaws.com"}
)

// isHosted reports whether an address is that of an upload to this GitHub.
func isHosted(address, github *url.URL) bool {
	switch clean := path.Clean(address.Path); {
	case address.Scheme != github.Scheme || address.User != nil:
		return false
	case address.Host == github.Host:
		return imagePath.MatchString(clean) || filePath.MatchString(clean)
	case github.Host == "github.com":
		return slices.Contains(imageHosts, address.Host)
	}
	return address.Host == "media."+github.Host
}

// isStorage reports whether an upload may redirect to an address.
func isStorage(address, github *url.URL) bool {
	return github.Host == "github.com" && address.Scheme == "https" && slices.Contains(fileHosts, address.Host)
}
