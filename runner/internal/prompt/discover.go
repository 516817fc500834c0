package prompt

import (
	"errors"
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
)

// Inquiry is all that a coder is told when it works out setup and the gate. It
// has nothing of any issue, because the answer serves every card.
type Inquiry struct {
	Repo   string
	Policy job.Commands
	// Setup and Gate are the commands that were tried, and Outcome how that ended.
	Setup, Gate string
	Outcome     job.Gate
	// Files are the base's CI files and documents.
	Files []string
}

// Answer is a coder's setup and gate. An empty gate says that it found none.
type Answer struct {
	Setup   string   `json:"setup"`
	Gate    string   `json:"gate"`
	Sources []string `json:"sources"`
	Reason  string   `json:"reason"`
}

// String words the prompt.
func (q Inquiry) String() string {
	var p page
	p.heading("Setup and gate")
	p.say("You are in a clean checkout of %s. Work out two shell commands: `setup`, which installs what the tests need, and `gate`, "+
		"which runs the tests and exits 0 only if they pass. They will judge every later change to this repository.", q.Repo)
	if q.Outcome.Verdict == job.GateNotFound {
		p.say("No test command was found by the names of its files.")
	} else {
		p.say("These were tried, and do not pass here:")
		p.quote("setup: " + q.Setup + "\ngate: " + q.Gate + "\n\n$ " + q.Outcome.Command + "\n" + q.Outcome.Output)
	}
	if q.Policy.Setup != job.Auto {
		p.say("The maintainers have set `setup` themselves, and it stays: %q.", q.Policy.Setup)
	}
	if q.Policy.Gate != job.Auto {
		p.say("The maintainers have set `gate` themselves, and it stays: %q. Repeat it in your answer.", q.Policy.Gate)
	}
	var files []string
	for _, file := range q.Files {
		files = append(files, oneLine(file))
	}
	p.list("Where to look first", files)
	p.heading("Rules")
	p.rows([]string{
		"Follow what the repository's CI and documents do. You may run commands to try them. Whatever you change here is thrown away.",
		"Each command runs with `sh -e` at the root of a fresh checkout on this machine, with no root, no Docker and no secrets. They share only the files, so the gate must set its own variables.",
		"Prefer the repository's own targets and scripts. Install into the checkout, and change no tracked file.",
		"The gate must run the tests. Leave out only those that need what this machine cannot have, such as a browser or a cloud account. Never hide a failure.",
		"If the repository has no tests, if its tests fail because its code is broken, or if a tool that they need cannot be had, answer with an empty gate and say which it is.",
	})
	p.heading("Answer")
	p.say("End with JSON in a code block. `sources` lists the files that you took the commands from, and `reason` is one sentence for the maintainers.")
	p.say("```json\n" + `{"setup": "COMMAND, or empty", "gate": "COMMAND, or empty", "sources": ["PATH"], "reason": "…"}` + "\n```")
	return p.String()
}

// Unproved sends an answer back that has not held on a clean checkout.
func Unproved(why, output string) string {
	var p page
	p.heading("Setup and gate")
	p.say("Your answer was tried on a clean checkout, where %s.", why)
	p.quote(output)
	p.say("End with a better answer in the same form, or with an empty gate and the reason.")
	return p.String()
}

// ReadAnswer reads the reply to an Inquiry.
func ReadAnswer(messages []string) (Answer, error) {
	answer, err := readJSON[Answer](messages, `"gate"`)
	if err != nil {
		return Answer{}, err
	}
	answer.Setup = strings.TrimSpace(answer.Setup)
	answer.Gate = strings.TrimSpace(answer.Gate)
	answer.Reason = oneLine(answer.Reason)
	for _, command := range []string{answer.Setup, answer.Gate} {
		switch {
		case len(command) > job.MaxCommand:
			return Answer{}, fmt.Errorf("a command may have at most %d bytes", job.MaxCommand)
		case strings.ContainsRune(command, 0), strings.EqualFold(command, string(job.Auto)), strings.EqualFold(command, "none"):
			return Answer{}, errors.New(`a command must be a shell command, or "" for none`)
		}
	}
	if answer.Setup == "true" { // a policy would refuse it, as a switch
		answer.Setup = ""
	}
	return *answer, nil
}
