package console

import (
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/landing"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/portfolio"
	"github.com/drover/drover/app/prose"
)

// functions are what the templates can call.
func (c *Console) functions() template.FuncMap {
	return template.FuncMap{
		"asset":    func(name string) string { return "/assets/" + assetVersion + "/" + name },
		"cardPath": cardPath, "repoPath": repoPath, "onGitHub": c.onGitHub, "remedy": c.remedy,
		"numberedCardPath": numberedCardPath, "policyFile": c.policyFile, "problemLink": problemLink,

		"markdown": renderMarkdown, "words": renderWords, "capital": capital, "count": count, "money": money, "seconds": seconds,
		"cut":   func(most int, text string) string { return markdown.Cut(text, most) },
		"age":   func(at time.Time) string { return span(c.Now().Sub(at)) },
		"until": func(at time.Time) string { return span(at.Sub(c.Now())) },
		"iso":   func(at time.Time) string { return at.UTC().Format(time.RFC3339) },
		"join":  strings.Join, "lanes": board.Lanes, "say": say, "sayOnRow": sayOnRow, "quoted": prose.Quoted,

		"checksMark":      func(state forge.CheckState) mark { return checksMarks[state] },
		"edgeMark":        func(state portfolio.State) mark { return edgeMarks[state] },
		"requirementMark": func(state job.RequirementState) mark { return requirementMarks[state] },
		"remedyMark":      func(remedy job.Remedy) mark { return remedyMarks[remedy] },
		"restMark":        func(cause job.RestCause) mark { return restMarks[cause] },
		"toneMark":        func(tone landing.Tone) mark { return toneMarks[tone] },
		"verdictMark":     func(verdict doctor.Verdict) mark { return verdictMarks[verdict] },
	}
}

// mark is a state in a word or two. Its tone gives it a colour and an icon.
type mark struct {
	Label string
	Tone  tone
}

type tone string

const (
	plain   tone = "plain"
	good    tone = "good"
	busy    tone = "busy"
	warning tone = "warning"
	bad     tone = "bad"
)

var (
	checksMarks = map[forge.CheckState]mark{
		forge.CheckPassed: {"Checks pass", good}, forge.CheckFailed: {"Checks fail", bad},
		forge.CheckPending: {"Checks running", busy}, forge.CheckUnapproved: {"Checks need approval", warning},
		forge.CheckHidden: {"Checks hidden", warning},
	}
	edgeMarks = map[portfolio.State]mark{
		portfolio.Satisfied: {"Satisfied", good}, portfolio.Blocking: {"Blocking", plain},
		portfolio.Unknown: {"Unknown", warning}, portfolio.Dangling: {"Dangling", bad},
	}
	toneMarks = map[landing.Tone]mark{
		landing.Good: {"Good", good}, landing.Plain: {"Note", plain}, landing.Warning: {"Warning", warning}, landing.Bad: {"Problem", bad},
	}
	requirementMarks = map[job.RequirementState]mark{job.Open: {"Open", plain}, job.Done: {"Reported done", good}, job.Declined: {"Declined", warning}}
	restMarks        = map[job.RestCause]mark{job.RateLimited: {"Rate limited", warning}, job.LoggedOut: {"Logged out", bad}, job.ModelRefused: {"Model refused", bad}}
	verdictMarks     = map[doctor.Verdict]mark{doctor.OK: {"OK", good}, doctor.Warning: {"Warning", warning}, doctor.Problem: {"Problem", bad}}
)

// cardPath is empty for what is no card's name, as a remote may send.
func cardPath(name portfolio.Name) string {
	ref, err := name.Parse()
	if err != nil {
		return ""
	}
	return "/cards/" + ref.Path()
}

func numberedCardPath(repo forge.RepoName, number int) string {
	return cardPath(portfolio.Ref{Repo: repo, Number: number}.Name())
}

func (c *Console) policyFile(repo forge.RepoName) string {
	return c.Health.GitHub.Site().PolicyFile(repo)
}

func repoPath(repo forge.RepoName) string { return "/repos/" + string(repo) }

func (c *Console) onGitHub(repo forge.RepoName, section string, number int) string {
	return fmt.Sprintf("%s/%s/%s/%d", c.Health.GitHub.Site().Web, repo, section, number)
}

func capital(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// sentence is for the message of an error.
func sentence(text string) string { return strings.TrimSuffix(capital(text), ".") + "." }

func count(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func money(dollars float64) string {
	if dollars >= 1000 {
		return "$" + count(int(dollars))
	}
	return fmt.Sprintf("$%.2f", dollars)
}

const day = 24 * time.Hour

// span has no seconds, so that a page which shows one does not change with every look.
func span(d time.Duration) string {
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return "<1m"
}

// seconds gives a length of time in its two largest units.
func seconds(length float64) string {
	switch d := time.Duration(length * float64(time.Second)); {
	case d >= day:
		return fmt.Sprintf("%dd %dh", d/day, d%day/time.Hour)
	case d >= time.Hour:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	case d >= time.Minute:
		return fmt.Sprintf("%dm %ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%.0fs", math.Ceil(length))
	}
}
