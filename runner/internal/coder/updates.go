package coder

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"
	"time"

	acp "github.com/coder/acp-go-sdk"
	"github.com/rogpeppe/go-internal/diff"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// signs are what a turn has shown of how it is going.
type signs struct {
	// modelReached is proved by a tool call, a plan, a thought or tokens. Text
	// proves nothing, because adapters write their own.
	modelReached bool
	// complaint is the last thought that may have been an agent's note of a retry.
	complaint string
	// retry is the failure that the agent says it is waiting out, and refusedAt
	// since when, if that failure calls for a rest.
	retry     string
	refusedAt time.Time
	// denied is the path that the agent was last refused, until it speaks again.
	denied string
	// interrupted says that the runner has cancelled a step that hung.
	interrupted bool
	// working says that the agent has thought, planned or called a tool since its
	// last prompt, and spoke that it has written.
	working, spoke bool
	// question is what it has asked through its own tool since then.
	question string
	// systemError is Codex's only word that a turn has failed.
	systemError bool
}

func (c *client) note(update acp.SessionUpdate) {
	if c.replaying {
		return
	}
	if update.AgentThoughtChunk != nil || update.Plan != nil || update.ToolCall != nil {
		c.signs.working = true
	}
	if update.AgentMessageChunk != nil || update.AgentThoughtChunk != nil || update.Plan != nil || update.ToolCall != nil {
		c.signs.retry, c.signs.refusedAt = "", time.Time{}
	}
	switch {
	case update.AgentMessageChunk != nil:
		c.hear(update.AgentMessageChunk)
	case update.AgentThoughtChunk != nil:
		c.noteThought(textOf(update.AgentThoughtChunk.Content))
	case update.Plan != nil:
		c.signs.modelReached = true
		var plan []string
		for _, entry := range update.Plan.Entries {
			plan = append(plan, "["+string(entry.Status)+"] "+entry.Content)
		}
		c.record(job.PlanEntry, strings.Join(plan, "\n"))
	case update.ToolCall != nil:
		call := update.ToolCall
		c.signs.modelReached, c.speaking = true, false
		c.paths[call.ToolCallId] = namedPaths(call.Locations, call.Content, call.RawInput)
		c.record(job.ToolEntry, call.Title)
		c.recordContent(call.Content)
	case update.ToolCallUpdate != nil:
		c.noteProgress(update.ToolCallUpdate)
	case update.UsageUpdate != nil:
		if cost := update.UsageUpdate.Cost; cost != nil && strings.EqualFold(cost.Currency, "USD") {
			c.noteCost(cost.Amount)
		}
	case update.SessionInfoUpdate != nil:
		c.noteCodexStatus(update.SessionInfoUpdate)
	}
}

func (c *client) noteCodexStatus(info *acp.SessionSessionInfoUpdate) {
	var meta struct {
		Codex struct {
			ThreadStatus struct{ Type string }
			Error        struct {
				AdditionalDetails string
				WillRetry         bool
			}
		}
	}
	raw, _ := json.Marshal(valueOf(info.Meta))
	_ = json.Unmarshal(raw, &meta) // what has another shape is not Codex's
	switch codex := meta.Codex; {
	case codex.ThreadStatus.Type == "systemError":
		c.signs.systemError, c.speaking = true, false
	case codex.Error.WillRetry:
		c.noteRetry(codex.Error.AdditionalDetails)
	}
}

// hear joins chunks into messages. A tool call or a new id ends a message.
func (c *client) hear(chunk *acp.SessionUpdateAgentMessageChunk) {
	text := textOf(chunk.Content)
	if text == "" {
		return
	}
	c.signs.denied = ""
	c.signs.spoke = true
	if id := chunk.MessageId; id != nil && *id != c.messageID {
		c.messageID, c.speaking = *id, false
	}
	if !c.speaking {
		c.speaking = true
		c.messages = append(c.messages[max(0, len(c.messages)+1-maxMessages):], process.NewTail(maxMessageBytes))
	}
	_, _ = io.WriteString(c.messages[len(c.messages)-1], text)
	c.record(job.MessageEntry, text)
}

func (c *client) noteThought(text string) {
	if !c.signs.modelReached && diagnose(text, time.Now()) != nil {
		c.signs.complaint = text
	} else {
		c.signs.modelReached = true
	}
	c.record(job.ThoughtEntry, text)
}

func (c *client) noteProgress(call *acp.SessionToolCallUpdate) {
	if status := valueOf(call.Status); status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
		delete(c.paths, call.ToolCallId)
		delete(c.answered, call.ToolCallId)
		c.recordContent(valueOf(call.Content))
	} else if paths := namedPaths(valueOf(call.Locations), valueOf(call.Content), valueOf(call.RawInput)); paths != nil {
		c.paths[call.ToolCallId] = paths
	}
}

func (c *client) recordContent(content []acp.ToolCallContent) {
	for _, item := range content {
		switch {
		case item.Diff != nil:
			c.record(job.DiffEntry, strings.TrimPrefix(item.Diff.Path, c.dir+"/")+"\n"+hunks(*cmp.Or(item.Diff.OldText, new("")), item.Diff.NewText))
		case item.Content != nil:
			c.record(job.OutputEntry, textOf(item.Content.Content))
		}
	}
}

// hunks is a unified diff without its three lines of file names. Agents often
// send a part of a file, so a missing newline at the end means nothing.
func hunks(before, after string) string {
	whole := func(text string) []byte {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return []byte(text)
	}
	lines := strings.SplitN(string(diff.Diff("old", whole(before), "new", whole(after))), "\n", 4)
	return lines[len(lines)-1]
}

func textOf(block acp.ContentBlock) string {
	if block.Text == nil {
		return ""
	}
	return block.Text.Text
}
