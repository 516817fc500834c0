package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/drover/drover/app/access"
	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/markdown"
)

// Credential lets a live attempt fetch its repository and its siblings.
func (d *Dispatcher) Credential(ctx context.Context, token access.Token, id job.Attempt) (job.Credential, error) {
	attempt, err := d.attempt(ctx, token, id)
	if err == nil {
		err = attempt.Fence()
	}
	if err != nil {
		return job.Credential{}, err
	}
	siblings, err := d.readableSiblings(ctx, token, attempt)
	if err != nil {
		return job.Credential{}, err
	}
	return d.GitHub.ReadCredential(ctx, attempt.Repo, siblings)
}

// Report stores how an attempt ended. A repeat changes nothing.
func (d *Dispatcher) Report(ctx context.Context, token access.Token, id job.Attempt, result job.Result) error {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return err
	}
	// A runner's word is no evidence either: the relay must have seen the commit.
	kind := attempt.Job.Order.Kind
	claimsCommit := result.Failure == nil && (kind.MustCommit() || kind.Pushes() && result.Head != "")
	if attempt.Fence() == nil && claimsCommit && (result.Head == "" || !slices.Contains(attempt.Job.Heads, result.Head)) {
		return fmt.Errorf("%w: the job has not pushed commit %q", ErrInvalid, result.Head)
	}
	if kind == job.Prove && result.Failure == nil && (result.Proof == nil || result.Proof.Head != attempt.Job.Order.Head) {
		result.Failure = &job.Failure{Class: job.Infrastructure, Reason: "the runner gave no proof of the commit"}
	}
	result, err = d.withoutLeak(ctx, attempt, result)
	if err != nil {
		return err
	}
	if err := d.Store.Report(ctx, id, bounded(result), d.Now().Add(preflightPause)); !errors.Is(err, ErrReported) {
		return err
	}
	return nil
}

// Transcribe stores the next part of an attempt's transcript.
func (d *Dispatcher) Transcribe(ctx context.Context, token access.Token, id job.Attempt, part job.Transcript) error {
	if _, err := d.attempt(ctx, token, id); err != nil {
		return err
	}
	if part.From < 0 {
		return fmt.Errorf("%w: entries are counted from 0", ErrInvalid)
	}
	part.Entries = first(part.Entries, max(job.MaxEntries-part.From, 0))
	for i, entry := range part.Entries {
		part.Entries[i].Kind = job.EntryKind(markdown.Cut(string(entry.Kind), maxKind))
		part.Entries[i].Text = markdown.Cut(entry.Text, job.MaxEntry)
	}
	return d.Store.AppendTranscript(ctx, id, part)
}

// Rescue tells a card what became of work that existed only in a worktree.
func (d *Dispatcher) Rescue(ctx context.Context, token access.Token, id job.Attempt, rescue job.Rescue) error {
	attempt, err := d.attempt(ctx, token, id)
	if err != nil {
		return err
	}
	order := attempt.Job.Order
	card := attempt.Job.Card
	if order.Kind.IsOneOff() {
		card.Number = order.Brief.Issue
	}
	if (rescue.Branch == "") == (rescue.Problem == "") || rescue.Branch != "" && !job.IsStranded(rescue.Branch, card.Number, order.Untrusted) {
		return fmt.Errorf("%w: a rescue names one of the card's stranded branches, or a problem", ErrInvalid)
	}
	rescue.Problem = markdown.Cut(rescue.Problem, maxLine)
	rescue.Note = markdown.Cut(rescue.Note, maxLine)
	key := board.RequestKey(fmt.Sprintf("rescue-%d-%d-%s", id.Job, id.Number, rescue.Branch))
	return d.Store.AddRequest(ctx, card, board.Request{Key: key, Rescue: &rescue, OfOneOff: order.Kind.IsOneOff()})
}
