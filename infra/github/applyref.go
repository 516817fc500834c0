package github

import (
	"context"
	"errors"
	"net/http"

	rest "github.com/google/go-github/v62/github"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
)

const heads = "refs/heads/"

// headOf is empty for a branch that does not exist.
func (w writer) headOf(ctx context.Context, branch string) (job.SHA, error) {
	ref, _, err := w.Git.GetRef(ctx, w.owner, w.name, job.RefOf(branch))
	return job.SHA(ref.GetObject().GetSHA()), unlessGone(err, nil)
}

// moveBranch never forces, so it fails where someone else has pushed.
func (w writer) moveBranch(ctx context.Context, branch string, from, to job.SHA) (err error) {
	ref := &rest.Reference{Ref: new(job.RefOf(branch)), Object: &rest.GitObject{SHA: new(string(to))}}
	if from == "" {
		_, _, err = w.Git.CreateRef(ctx, w.owner, w.name, ref)
	} else {
		_, _, err = w.Git.UpdateRef(ctx, w.owner, w.name, ref, false)
	}
	if says(err, "already exists") || says(err, "not a fast forward") {
		return errOvertaken
	}
	return err
}

func (w writer) deleteRef(ctx context.Context, ref string) error {
	_, err := w.Git.DeleteRef(ctx, w.owner, w.name, ref)
	if says(err, "Reference does not exist") || hasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}

// deleteScratch deletes a ref only once its commit is safe, if that is to be kept.
func (w writer) deleteScratch(ctx context.Context, write forge.DeleteRef) error {
	if write.KeepAs == "" {
		return w.deleteRef(ctx, write.Name)
	}
	ref, _, err := w.Git.GetRef(ctx, w.owner, w.name, write.Name)
	if err != nil {
		return unlessGone(err, nil)
	}
	err = w.moveBranch(ctx, write.KeepAs, "", job.SHA(ref.GetObject().GetSHA()))
	if err != nil && !errors.Is(err, errOvertaken) { // An earlier try may have made the branch.
		return err
	}
	return w.deleteRef(ctx, write.Name)
}

// setAside deletes the branch only once its head is safe under the new name.
func (w writer) setAside(ctx context.Context, write forge.SetAside) (job.SHA, error) {
	saved, err := w.headOf(ctx, write.As)
	if err != nil {
		return "", err
	}
	head, err := w.headOf(ctx, write.Branch)
	if err != nil || head == "" {
		return saved, err
	}
	if head != saved {
		err := w.moveBranch(ctx, write.As, saved, head)
		if saved != "" && errors.Is(err, errOvertaken) {
			return saved, nil // An earlier try got through, and this is a new branch of the same name.
		} else if err != nil {
			return "", err
		}
	}
	return head, w.deleteBranch(ctx, write.Branch, write.Heir)
}
