package manual

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/drover/drover/infra/testenv"
	"github.com/drover/drover/infra/testenv/reference"
)

func TestManualLinksLeadSomewhere(t *testing.T) {
	manual := reference.Manual(t)
	anchors := map[string]map[string]bool{}
	for _, document := range manual {
		anchors[document.Name] = anchorsOf(document.Headings)
	}
	linked := map[string]bool{}
	for _, document := range manual {
		for _, link := range document.Links {
			address, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", document.Name, err)
				continue
			}
			if address.IsAbs() {
				continue
			}
			target := document.Name
			if address.Path != "" {
				target = path.Join(path.Dir(document.Name), address.Path)
				linked[target] = true
			}
			if _, err := os.Stat(filepath.Join(testenv.Root(), target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", document.Name, link)
			} else if address.Fragment != "" && !anchors[target][address.Fragment] {
				t.Errorf("%s links to %s, but that page has no such heading", document.Name, link)
			}
		}
	}
	for _, name := range reference.Files(t, "") {
		if strings.HasPrefix(name, "docs/") && !linked[name] {
			t.Errorf("no page links to %s", name)
		}
	}
}

// anchorsOf numbers a heading that is repeated, as GitHub does.
func anchorsOf(headings []string) map[string]bool {
	anchors := map[string]bool{}
	for _, heading := range headings {
		anchor := anchorOf(heading)
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprint(anchorOf(heading), "-", n)
		}
		anchors[anchor] = true
	}
	return anchors
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf is the fragment by which GitHub links to a heading.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}
