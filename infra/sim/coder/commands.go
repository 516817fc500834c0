package coder

import "strings"

// commandsHeading starts a prompt that asks for a repository's setup and gate.
const commandsHeading = "## Setup and gate"

// noCommands is the honest answer, since reading CI files takes a model.
const noCommands = "```json\n" +
	`{"setup": "", "gate": "", "sources": [], "reason": "the scripted coder, which stands in for a model, cannot work them out"}` + "\n```"

func asksForCommands(prompt string) bool { return strings.HasPrefix(prompt, commandsHeading+"\n") }
