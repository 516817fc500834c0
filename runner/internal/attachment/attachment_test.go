package attachment

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestWhichAddressesAreFetched(t *testing.T) {
	github := &url.URL{Scheme: "https", Host: "github.com"}
	for text, want := range map[string]string{
		"[a.log](https://github.com/user-attachments/files/1/a.log)":         "file",
		"See https://github.com/acme/app/files/1/a.log.":                     "file",
		`<a href="https://github.com/user-attachments/files/1/a.log">it</a>`: "file",
		"https://github.com/user-attachments/assets/1":                       "image",
		"![](https://user-images.githubusercontent.com/1/a.png)":             "image",
		"![](https://example.com/a.png)":                                     "refused",
		"![](https://objects.githubusercontent.com/a)":                       "refused",
		"![](http://github.com/user-attachments/assets/1)":                   "refused",
		"![](https://github.com/user-attachments/assets/../../settings)":     "refused",
		"[docs](https://example.com/a.log) https://github.com/acme/app":      "",
		"`https://github.com/user-attachments/files/1/a.log`":                "",
	} {
		var got []string
		for _, link := range linksIn([]string{text, text}, github) {
			switch {
			case !link.hosted:
				got = append(got, "refused")
			case link.image:
				got = append(got, "image")
			default:
				got = append(got, "file")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

func TestTextFilesArriveWithinLimits(t *testing.T) {
	files := []string{"\xff\xfeH\x00i\x00", "start" + strings.Repeat(".", 100_000) + "end", "PK\x03\x04\x00", "caf\xe9", "one too many"}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	var texts []string
	for i, content := range files {
		path := fmt.Sprintf("/user-attachments/files/%d/a.log", i)
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(content)) })
		texts = append(texts, "[a.log]("+server.URL+path+")")
	}
	source := Source{CloneURL: server.URL, Sign: func() (job.SignedImages, error) {
		t.Error("public files cost a call to GitHub's API")
		return job.SignedImages{}, nil
	}}
	got := source.Fetch(t.Context(), texts)

	if got[0].Text != "Hi" || got[3].Text != "caf\uFFFD" {
		t.Errorf("the texts are %q and %q", got[0].Text, got[3].Text)
	}
	if long := got[1]; !strings.HasPrefix(long.Text, "start") || !strings.HasSuffix(long.Text, "end") || long.Skipped != 68_008 {
		t.Errorf("of the long file, %d bytes are kept and %d skipped", len(long.Text), long.Skipped)
	}
	if problems := fmt.Sprint(got[2].Problem, "; ", got[4].Problem); problems != "it is neither text nor an image; only 4 files are fetched" {
		t.Errorf("the problems are %q", problems)
	}
}
