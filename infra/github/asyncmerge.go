package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	rest "github.com/google/go-github/v62/github"
	"github.com/shurcooL/githubv4"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/reconcile"
)

// A pull request in one of GitHub's own stacks can be merged only by the asynchronous call.

// The result of that call is asked for this often, with this pause.
const (
	asyncLooks = 10
	asyncPause = 500 * time.Millisecond
)

type asyncMerge struct {
	Head    job.SHA            `json:"sha"`
	Action  string             `json:"merge_action"`
	Method  policy.MergeMethod `json:"merge_method,omitempty"`
	Title   string             `json:"commit_title,omitempty"`
	Message string             `json:"commit_message,omitempty"`
}

type asyncResult struct {
	Status  string
	Details struct{ Message, UUID string }
}

// needsAsyncMerge reports whether GitHub has refused a merge for being in a stack.
func needsAsyncMerge(err error) bool {
	return err != nil && strings.Contains(err.Error(), "asynchronous merge")
}

func (w writer) mergeStacked(ctx context.Context, write forge.Merge) error {
	return w.mergeAsync(ctx, write.Number, asyncMerge{Head: write.Head, Action: "direct_merge", Method: write.Method, Title: write.Title, Message: write.Message})
}

func (w writer) enqueueStacked(ctx context.Context, write forge.Enqueue) error {
	var query struct {
		Node struct {
			Pull struct{ Number int } `graphql:"... on PullRequest"`
		} `graphql:"node(id: $id)"`
	}
	if err := w.graph.Query(ctx, &query, variables{"id": githubv4.ID(string(write.Pull))}); err != nil {
		return err
	}
	return w.mergeAsync(ctx, query.Node.Pull.Number, asyncMerge{Head: write.Head, Action: "merge_queue"})
}

// mergeAsync merges only the lowest of a stack, because the call takes all below a pull request along.
func (w writer) mergeAsync(ctx context.Context, number int, merge asyncMerge) error {
	path := fmt.Sprintf("repos/%s/pulls/%d", w.repo.Name, number)
	pull, _, err := get[struct {
		Base  struct{ Ref string }
		Stack *struct{ Base struct{ Ref string } }
	}](ctx, w.client, path)
	if err != nil {
		return err
	}
	if pull.Stack != nil && pull.Stack.Base.Ref != pull.Base.Ref {
		return &reconcile.Refusal{Message: "it is in a stack, and that would also merge the pull requests below it"}
	}
	result, err := w.startAsyncMerge(ctx, path+"/merge-async", merge)
	uuid := result.Details.UUID
	var pause time.Duration // Most merges are done by the first look.
	for look := 0; err == nil && result.Status == "pending"; look++ {
		if look == asyncLooks {
			return errOvertaken // The next pass sees what has come of it.
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		pause = asyncPause
		result, _, err = get[asyncResult](ctx, w.client, path+"/merge-async/"+uuid)
	}
	if err == nil && result.Status == "failed" {
		return &reconcile.Refusal{Message: result.Details.Message}
	}
	return err
}

func (w writer) startAsyncMerge(ctx context.Context, path string, merge asyncMerge) (result asyncResult, err error) {
	request, err := w.NewRequest(http.MethodPut, path, merge)
	if err != nil {
		return result, err
	}
	_, err = w.Do(ctx, request, &result)
	if accepted, isAccepted := errors.AsType[*rest.AcceptedError](err); isAccepted {
		return result, json.Unmarshal(accepted.Raw, &result)
	}
	if hasStatus(err, http.StatusConflict) {
		return result, errOvertaken // An earlier request is still under way.
	}
	return result, err
}
