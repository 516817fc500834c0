package chore

import (
	"fmt"
	"strings"

	"github.com/drover/drover/app/job"
)

const (
	policyPath = ".github/drover.yml"
	formPath   = ".github/ISSUE_TEMPLATE/drover.yml"
)

// policyText gives no key a value that it does not have already, so that merging
// it decides nothing. It leaves what was detected as auto: a command that is written out would
// no longer be run as the base defines it.
func policyText(order job.Order, tried Rehearsal, found ci) string {
	text := "# How Drover works in this repository. Every key is optional.\n# `drover lint " + policyPath + "` checks this file.\n"
	command := func(key, about string, given job.Command, resolved string) {
		switch {
		case given != job.Auto: // It is the account's, and goes on being inherited.
		case tried.Offer != "":
		case resolved == "":
			text += fmt.Sprintf("\n# %s None is found for now.\n%s: auto\n", about, key)
		default:
			text += fmt.Sprintf("\n# %s For now that is: %s\n%s: auto\n", about, resolved, key)
		}
	}
	command("setup", "Run once in each fresh checkout.", order.Commands.Setup, tried.Setup)
	command("gate", "Must pass on a coder's work.", order.Commands.Gate, tried.Gate)
	if tried.Offer != "" {
		text += "\n# A coder worked these out, and they pass on the base.\n" + tried.Offer
	}
	if found.always == nil && order.Chore.NeedsCI {
		text += "\n# If no checks report on pull requests, and you want auto-merge all the same:\n# ci: false\n"
	}
	return text + "\n# To have a second coder review each pull request:\n# review:\n#   gate: true\n" +
		"\n# To have Drover merge green pull requests by itself:\n# merge:\n#   auto: true\n"
}

// formText sets no label: a form would set it for anyone, and only a maintainer's counts.
func formText(chore job.ChoreOptions) string {
	return fmt.Sprintf(`name: Work for Drover
description: A change that a coding agent can build, once a maintainer approves it.
body:
  - type: textarea
    id: spec
    attributes:
      label: What should change, and why
      description: Write for someone who knows the code and cannot ask you anything.
      placeholder: Exported reports have no header row, so people guess the columns.
    validations:
      required: true
  - type: textarea
    id: criteria
    attributes:
      label: Acceptance criteria
      description: What must be true when it is done, one statement to a line.
      placeholder: |
        - When a report is exported, the file shall start with the column names.
    validations:
      required: %t
  - type: textarea
    id: files
    attributes:
      label: Files to modify
      description: One path to a line, with (new) after any that does not exist yet.
      placeholder: |
        - export/csv.go
        - export/csv_test.go (new)
    validations:
      required: %t
`, chore.NeedsCriteria, chore.NeedsFiles)
}

func instructionsText(tried Rehearsal) string {
	block := func(command string) string {
		return "    " + strings.ReplaceAll(strings.TrimSpace(command), "\n", "\n    ") + "\n"
	}
	text := "# Working in this repository\n\n"
	if tried.Setup != "" {
		text += "Set a fresh checkout up with:\n\n" + block(tried.Setup) + "\n"
	}
	return text + "Before you finish, make this pass:\n\n" + block(tried.Gate)
}
