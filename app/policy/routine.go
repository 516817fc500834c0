package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/drover/drover/app/spec"
)

// Routine is an issue that Drover files on a schedule.
type Routine struct {
	Name     string   `key:"name" check:"routine-name" doc:"What it is called: up to 40 letters, digits, spaces, - and _. Letter case is ignored."`
	Schedule string   `key:"schedule" check:"schedule" doc:"When it runs, at most once an hour: five fields of cron, such as '30 6 * * mon-fri', or '@hourly', '@daily', '@weekly', '@monthly' or '@yearly'."`
	Timezone string   `key:"timezone" check:"zone" doc:"The schedule's time zone, such as Europe/Berlin. Empty means UTC."`
	Title    string   `key:"title" check:"title" doc:"The issue's title."`
	Body     string   `key:"body" doc:"The issue's text, in Markdown."`
	Labels   []string `key:"labels" check:"label" doc:"The issue's labels, such as task, priority:3, base:BRANCH or coder:NAME. With backlog, it waits for a person's approval."`
}

// RedBase is what Drover does about checks that fail on a base.
type RedBase struct {
	Mend     bool     `key:"mend" doc:"Whether checks that stay red on the base after a rerun become a card of priority 0. Drover merges nothing else into that base meanwhile."`
	Ignore   []string `key:"ignore" doc:"Checks, jobs or workflows that do not count and are never rerun, such as a deployment. A job stands for its whole matrix, and a workflow can be named by its file. Letter case is ignored."`
	Branches []string `key:"branches" check:"branch" doc:"Branches to watch besides the base, such as those of releases."`
}

// Watched lists the branches whose checks are watched. The default branch is the empty one.
func (p Policy) Watched() []string {
	if !p.RedBase.Mend {
		return nil
	}
	return append([]string{p.Base}, p.RedBase.Branches...)
}

// Routine finds one by its name.
func (p Policy) Routine(name string) (routine Routine, found bool) {
	at := slices.IndexFunc(p.Routines, func(r Routine) bool { return strings.EqualFold(r.Name, name) })
	if at < 0 {
		return Routine{}, false
	}
	return p.Routines[at], true
}

// maxRoutines is the most routines in one policy. More make it invalid.
//
//drover:limit routines
const maxRoutines = 20

// maxWatched is the most branches under red_base.branches. More make the policy invalid.
//
//drover:limit routines
const maxWatched = 5

// GitHub's limits. The body leaves room for what Drover adds to it.
const (
	maxTitle  = 256
	maxBody   = 60_000
	maxLabels = 20
)

const maxRoutineName = 40

// routineName has no count, which would compile to forty copies of the table of letters.
var routineName = regexp.MustCompile(`^[\pL\d][\pL\d _-]*$`)

func checkRoutineName(text string) (string, error) {
	name := strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(name) > maxRoutineName || !routineName.MatchString(name) {
		return "", fmt.Errorf("must be up to %d letters, digits, spaces, - and _, such as weekly-updates, not %s", maxRoutineName, quote(text))
	}
	return name, nil
}

func checkTitle(text string) (string, error) {
	title := strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(title) > maxTitle {
		return "", fmt.Errorf("must be at most %d characters", maxTitle)
	}
	return title, nil
}

func (r Routine) check() error {
	switch {
	case r.Name == "":
		return errors.New(`needs the key "name"`)
	case r.Schedule == "":
		return errors.New(`needs the key "schedule"`)
	case r.Title == "":
		return errors.New(`needs the key "title"`)
	case utf8.RuneCountInString(r.Body) > maxBody:
		return fmt.Errorf("has a body of more than %d characters", maxBody)
	case strings.ContainsRune(r.Title+r.Body, 0):
		return errors.New("contains a NUL character")
	case len(r.Labels) > maxLabels:
		return fmt.Errorf("has more than %d labels", maxLabels)
	}
	return r.checkChoices()
}

// checkChoices refuses the labels for which every run would be blocked.
func (r Routine) checkChoices() error {
	chosen := map[string]string{}
	for _, label := range r.Labels {
		choice, name, found := strings.Cut(label, ":")
		choice = strings.ToLower(strings.TrimSpace(choice))
		name = strings.TrimSpace(name)
		switch {
		case !found || choice != "base" && choice != "coder":
			continue
		case name == "":
			return fmt.Errorf("has the label %s, which lacks a name after its colon", quote(label))
		case chosen[choice] != "" && chosen[choice] != name:
			return fmt.Errorf("has labels that choose more than one %s", choice)
		case choice == "base" && CheckBase(name) != nil:
			return fmt.Errorf("has a label whose base %w", CheckBase(name))
		}
		chosen[choice] = name
	}
	return nil
}

// distinctRoutines refuses two with one name, and too many.
func (d *decoder) distinctRoutines(routines []Routine) {
	keys := []string{"routines"}
	if len(routines) > maxRoutines {
		d.failAtLatest(keys, fmt.Sprintf("routines has more than %d entries", maxRoutines))
		return
	}
	named := map[string]bool{}
	for _, routine := range routines {
		name := strings.ToLower(routine.Name)
		if named[name] {
			d.failAtLatest(keys, fmt.Sprintf("two entries of routines are named %q", routine.Name))
		}
		named[name] = name != ""
	}
}

func (d *decoder) fewWatched(branches []string) {
	if len(branches) > maxWatched {
		d.failAtLatest([]string{"red_base.branches"}, fmt.Sprintf("red_base.branches has more than %d entries", maxWatched))
	}
}

// routineAdvice tells of the routines whose issues would not be ready to build. That is no
// error, because the routine and the requirement may come from different files.
func (p Policy) routineAdvice() (advice []string) {
	for _, routine := range p.Routines {
		has := func(name string) bool {
			return slices.ContainsFunc(routine.Labels, func(label string) bool { return strings.EqualFold(label, name) })
		}
		// The line that names the routine is spec enough.
		required := slices.DeleteFunc(slices.Clone(p.Ready.Require), func(part spec.Part) bool { return part == spec.PartSpec })
		switch {
		case has(p.Labels.Plan), has(p.Labels.Epic):
			continue
		case has(p.Labels.Task):
			required = spec.ForTask(required)
		}
		for _, problem := range spec.Parse(routine.Body).Problems(required) {
			advice = append(advice, fmt.Sprintf("every run of the routine %q would be blocked: %s", routine.Name, problem))
		}
	}
	return advice
}
