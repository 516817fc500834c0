package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/cmd/drover/internal/history"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// story is what the demo plays. Its issues are filed in the first repository.
type story struct {
	repos  []hub.Repo
	issues []issue
	// sequel is planned in the last repository, for when the first issue is done.
	sequel *issue
	// update is a bot's pull request in the first repository.
	update *hub.Update
	// stack is a chain that is filed in the last repository, once the rest is done.
	stack  []issue
	script coder.Script
	// cast plays CI and the reviewer. Without one, the maintainer just merges.
	cast *cast
	// replay takes the place of the issues.
	replay *replay
}

type issue struct {
	title, body string
	// answer is the maintainer's to the coder's question, and note what they then tell the running coder.
	answer, note string
	// objection is what the reviewer asks to have changed before approving.
	objection *hub.LineComment
	// meanwhile is what the maintainer pushes to the base before approving.
	meanwhile hub.Files
}

func chooseStory(ctx context.Context, config Config) (story, error) {
	if len(config.Repos) == 0 && config.Issue == "" && !config.Manual {
		return sampleStory(), nil
	}
	s := story{issues: []issue{notesIssue}}
	if config.Issue != "" {
		text, err := os.ReadFile(config.Issue)
		if err != nil {
			return s, fmt.Errorf("--issue: %w", err)
		}
		own := parseIssue(string(text))
		if own.title == "" {
			return s, fmt.Errorf("--issue: %s is empty; a title is enough", config.Issue)
		}
		s.issues = []issue{own}
	}
	for i, typed := range config.Repos {
		if err := s.addRepo(ctx, typed, filepath.Join(config.Dir, historyDir, strconv.Itoa(i)), config.Replay); err != nil {
			return s, fmt.Errorf("--repo %s: %w", typed, err)
		}
	}
	if len(config.Repos) == 0 {
		s.repos = []hub.Repo{sampleRepo(plainPolicy)}
	}
	if config.Manual {
		s.issues = nil
	}
	if config.Manual && len(config.Repos) == 0 {
		s.repos = append(s.repos, neighbourRepo())
	}
	return s, nil
}

// addRepo copies one of the user's repositories into dir.
func (s *story) addRepo(ctx context.Context, typed, dir string, replayed int) error {
	name, path, err := parseRepo(typed)
	if err != nil {
		return err
	}
	past, err := history.Copy(ctx, path, dir)
	if err != nil {
		return err
	}
	s.repos = append(s.repos, hub.Repo{Name: name, CopyOf: past.Dir})
	if replayed > 0 {
		s.replay, err = planReplay(ctx, past, replayed)
	}
	return err
}

var notesIssue = issue{
	title: "Add a page of notes",
	body:  "The project has nowhere to keep notes.\n\nDone when:\n- The project shall have a page of notes.\n\nFiles: DROVER-DEMO.md (new)\n",
}

var (
	namedRepo   = regexp.MustCompile(`^([\w-]+/[\w.-]+)=(.+)$`)
	notRepoName = regexp.MustCompile(`[^\w.-]+`)
)

func parseRepo(typed string) (name, path string, err error) {
	if match := namedRepo.FindStringSubmatch(typed); match != nil {
		name = match[1]
		typed = match[2]
	}
	path, err = filepath.Abs(typed)
	if err != nil {
		return "", "", err
	}
	if name == "" {
		name = "acme/" + notRepoName.ReplaceAllString(strings.TrimSuffix(filepath.Base(path), ".git"), "-")
	}
	_, err = os.Stat(path)
	return name, path, err
}

const maxTitle = 100

// parseIssue takes a top-level heading on the first line as the title, and
// otherwise the first line of prose. One short line is a title alone.
func parseIssue(text string) issue {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	first, rest, _ := strings.Cut(text, "\n")
	heading, isHeading := strings.CutPrefix(first, "# ")
	heading = strings.TrimSpace(heading)
	// A first line such as "# Acceptance criteria" starts a section of the body.
	isSection := len(spec.Parse(text).Criteria) > len(spec.Parse(rest).Criteria)
	isTitle := rest == "" || isHeading && !isSection
	if isTitle && utf8.RuneCountInString(heading) <= job.MaxTitle {
		return issue{title: heading, body: strings.TrimSpace(rest)}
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
