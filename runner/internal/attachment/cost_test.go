package attachment

import (
	"net/url"
	"testing"

	"github.com/drover/drover/app/markdown/markdowntest"
)

func findLinks(text string) { linksIn([]string{text}, &url.URL{Scheme: "https", Host: "github.com"}) }

func TestLinksAreFoundCheaplyInAnyText(t *testing.T) { markdowntest.ReadsCheaply(t, findLinks) }

func FuzzLinksCost(f *testing.F) { markdowntest.FuzzCost(f, findLinks) }
