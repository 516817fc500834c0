package demo

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// story is what the demo plays. Its issues are filed in the first repository.
type story struct {
	repos  []hub.Repo
	issues []issue
	// sequel is planned in the last repository, for when the first issue is done.
	sequel *issue
	script coder.Script
	// cast plays CI and the reviewer. Without one, the maintainer just merges.
	cast *cast
}

type issue struct {
	title, body string
	// objection is what the reviewer asks to have changed before approving.
	objection *hub.LineComment
	// meanwhile is what the maintainer pushes to the base before approving.
	meanwhile hub.Files
}

func chooseStory(config Config) (story, error) {
	if len(config.Repos) == 0 && config.Issue == "" && !config.Manual {
		return sampleStory(), nil
	}
	s := story{repos: []hub.Repo{sampleRepo(plainPolicy)}, issues: []issue{notesIssue}}
	if len(config.Repos) > 0 {
		s.repos = nil
		for _, typed := range config.Repos {
			repo, err := parseRepo(typed)
			if err != nil {
				return s, fmt.Errorf("--repo %s: %w", typed, err)
			}
			s.repos = append(s.repos, repo)
		}
	}
	if config.Issue != "" {
		text, err := os.ReadFile(config.Issue)
		if err != nil {
			return s, fmt.Errorf("--issue: %w", err)
		}
		s.issues = []issue{parseIssue(string(text))}
	}
	if config.Manual {
		s.issues = nil
	}
	if config.Manual && len(config.Repos) == 0 {
		s.repos = append(s.repos, neighbourRepo())
	}
	return s, nil
}

var notesIssue = issue{
	title: "Add a page of notes",
	body:  "The project has nowhere to keep notes.\n\nDone when:\n- The project shall have a page of notes.\n\nFiles: DROVER-DEMO.md (new)\n",
}

var (
	namedRepo   = regexp.MustCompile(`^([\w-]+/[\w.-]+)=(.+)$`)
	notRepoName = regexp.MustCompile(`[^\w.-]+`)
)

func parseRepo(typed string) (hub.Repo, error) {
	var repo hub.Repo
	if match := namedRepo.FindStringSubmatch(typed); match != nil {
		repo.Name, typed = match[1], match[2]
	}
	path, err := filepath.Abs(typed)
	if err == nil {
		_, err = os.Stat(path)
	}
	if repo.CopyOf = path; repo.Name == "" {
		repo.Name = "acme/" + notRepoName.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), ".git"), "-")
	}
	return repo, err
}

const maxTitle = 100

// parseIssue takes a top-level heading on the first line as the title, and
// otherwise the first line of prose.
func parseIssue(text string) issue {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	first, rest, _ := strings.Cut(text, "\n")
	if title, ok := strings.CutPrefix(first, "# "); ok {
		return issue{title: markdown.Cut(strings.TrimSpace(title), maxTitle), body: strings.TrimSpace(rest)}
	}
	title := "Your issue"
	for line := range strings.Lines(spec.Parse(text).Spec) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			title = markdown.Cut(line, maxTitle)
			break
		}
	}
	return issue{title: title, body: text}
}
