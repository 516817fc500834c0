package coder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	acp "github.com/coder/acp-go-sdk"
)

// turn plays the steps that answer one prompt.
type turn struct {
	conn   *acp.Connection
	dir    string
	prompt string
	cost   float64
	tokens int64
	calls  int
}

func (t *turn) play(ctx context.Context, steps []Step) error {
	for _, step := range steps {
		t.cost += step.Cost
		t.tokens += step.Tokens
		for _, action := range []struct {
			wanted bool
			do     func() error
		}{
			{step.Record != "", func() error { return t.record(step.Record) }},
			{step.Plan != nil, func() error { return t.announce(ctx, step.Plan) }},
			{step.LoseAnswer, func() error { return t.loseAnswer(ctx) }},
			{step.Write != nil, func() error { return t.write(ctx, *step.Write) }},
			{step.Run != "", func() error { return t.run(ctx, step.Run) }},
			{step.Improvise, func() error { return t.improvise(ctx) }},
			{step.Teach != nil, func() error { return t.send(ctx, acp.UpdateAgentMessageText(teach(t.prompt, step.Teach))) }},
			{step.Say != "", func() error { return t.send(ctx, acp.UpdateAgentMessageText(step.Say)) }},
			{step.Cost != 0, func() error { return t.reportCost(ctx) }},
			{step.WaitFor != "", func() error { return t.waitFor(ctx, step.WaitFor) }},
			{step.Hang, func() error { <-ctx.Done(); return ctx.Err() }},
			{step.Exit, func() error { return errExit }},
			{step.Error != "", func() error { return errors.New(step.Error) }},
		} {
			if !action.wanted {
				continue
			}
			if err := action.do(); err != nil {
				return err
			}
		}
	}
	return nil
}

// locate does not clean the path, so that the client sees any ".." in it.
func (t *turn) locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return t.dir + string(filepath.Separator) + path
}

func (t *turn) record(path string) error {
	file, err := os.OpenFile(t.locate(path), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(t.prompt)
	return errors.Join(err, file.Close())
}

func (t *turn) announce(ctx context.Context, steps []string) error {
	var entries []acp.PlanEntry
	status := acp.PlanEntryStatusInProgress
	for _, step := range steps {
		entries = append(entries, acp.PlanEntry{Content: step, Priority: acp.PlanEntryPriorityMedium, Status: status})
		status = acp.PlanEntryStatusPending
	}
	return t.send(ctx, acp.UpdatePlan(entries...))
}

func (t *turn) loseAnswer(ctx context.Context) error {
	return t.useTool(ctx, acp.ToolKindEdit, "Edit", []acp.ToolCallLocation{}, func() ([]acp.ToolCallContent, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
}

func (t *turn) write(ctx context.Context, file File) error {
	path := t.locate(file.Path)
	return t.useTool(ctx, acp.ToolKindEdit, "Write "+file.Path, []acp.ToolCallLocation{{Path: path}}, func() ([]acp.ToolCallContent, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		old, _ := os.ReadFile(path) // it may be new
		return []acp.ToolCallContent{acp.ToolDiffContent(path, file.Content, string(old))}, os.WriteFile(path, []byte(file.Content), 0o644)
	})
}

func (t *turn) run(ctx context.Context, line string) error {
	return t.useTool(ctx, acp.ToolKindExecute, line, []acp.ToolCallLocation{}, func() ([]acp.ToolCallContent, error) {
		cmd := exec.CommandContext(ctx, "sh", "-c", line)
		cmd.Dir = t.dir
		cmd.WaitDelay = 100 * time.Millisecond // a script may leave a daemon behind on purpose
		if output, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			return nil, fmt.Errorf("%s: %w: %s", line, err, output)
		}
		return nil, nil
	})
}

// useTool carries on after a rejection, as real agents do.
func (t *turn) useTool(ctx context.Context, kind acp.ToolKind, title string, at []acp.ToolCallLocation, use func() ([]acp.ToolCallContent, error)) error {
	t.calls++
	id := acp.ToolCallId(fmt.Sprint("call-", t.calls))
	if err := t.send(ctx, acp.StartToolCall(id, title, acp.WithStartKind(kind), acp.WithStartLocations(at))); err != nil {
		return err
	}
	answer, err := acp.SendRequest[acp.RequestPermissionResponse](t.conn, ctx, acp.ClientMethodSessionRequestPermission,
		acp.RequestPermissionRequest{
			SessionId: sessionID,
			ToolCall:  acp.ToolCallUpdate{ToolCallId: id, Kind: acp.PatchSet(kind), Title: acp.PatchSet(title), Locations: acp.PatchSet(at)},
			Options: []acp.PermissionOption{
				{OptionId: "always", Name: "Always", Kind: acp.PermissionOptionKindAllowAlways},
				{OptionId: "yes", Name: "Yes", Kind: acp.PermissionOptionKindAllowOnce},
				{OptionId: "no", Name: "No", Kind: acp.PermissionOptionKindRejectOnce},
			},
		})
	if err != nil {
		return err
	}
	if chosen := answer.Outcome.Selected; chosen != nil && chosen.OptionId != "no" {
		content, err := use()
		if err != nil {
			return err
		}
		return t.send(ctx, acp.UpdateToolCall(id, acp.WithUpdateStatus(acp.ToolCallStatusCompleted), acp.WithUpdateContent(content)))
	}
	return t.send(ctx, acp.UpdateToolCall(id, acp.WithUpdateStatus(acp.ToolCallStatusFailed)))
}

func (t *turn) reportCost(ctx context.Context) error {
	return t.send(ctx, acp.SessionUpdate{UsageUpdate: &acp.SessionUsageUpdate{
		SessionUpdate: "usage_update",
		Cost:          &acp.Cost{Amount: t.cost, Currency: "USD"},
	}})
}

func (t *turn) waitFor(ctx context.Context, path string) error {
	for {
		if _, err := os.Stat(t.locate(path)); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (t *turn) send(ctx context.Context, update acp.SessionUpdate) error {
	return t.conn.SendNotification(ctx, acp.ClientMethodSessionUpdate, acp.SessionNotification{SessionId: sessionID, Update: update})
}
