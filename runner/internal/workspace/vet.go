package workspace

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drover/drover/app/job"
)

// vet refuses a commit that holds a known secret, or is too large for the relay.
func (t *Tree) vet(ctx context.Context, commit job.SHA) error {
	revisions := []string{string(commit), "^" + string(t.state.Base)}
	for _, parent := range t.state.Parents {
		revisions = append(revisions, "^"+string(parent))
	}
	news := strings.Join(revisions, "\n") + "\n"
	if err := t.refuseSecrets(ctx, commit, news); err != nil {
		return err
	}
	return t.refuseOversize(ctx, news)
}

// refuseSecrets reads every new object, so binary files and names count too.
func (t *Tree) refuseSecrets(ctx context.Context, commit job.SHA, news string) error {
	git, secrets := t.mirror().git, t.workspace.secrets
	objects, err := git.reading(news).run(ctx, "rev-list", "--objects", "--no-object-names", "--stdin")
	if err != nil {
		return err
	}
	scanner := secrets.Writer(io.Discard)
	if err := git.reading(objects).stream(ctx, scanner, "cat-file", "--batch"); err != nil {
		return err
	}
	if scanner.Flush(); !scanner.Found() {
		return nil
	}
	where := "the work"
	files, _ := git.reading(strings.Join(secrets.Values(), "\n")).run(ctx, "grep", "-zlF", "-f", "-", string(commit)) // it may be in a name
	if names := records(files); len(names) > 0 {
		where = fmt.Sprintf("%q", strings.TrimPrefix(names[0], string(commit)+":"))
	}
	return unpublishable(where + " contains a secret that the runner knows, so it was not pushed")
}

// refuseOversize measures first, because git hides the answer to a push that is too large.
func (t *Tree) refuseOversize(ctx context.Context, news string) error {
	const commandBytes = 1024 // what a push sends before its pack
	limit := t.state.Assignment.PushLimit
	if limit <= 0 {
		return nil
	}
	size := byteCount(commandBytes)
	if err := t.mirror().git.reading(news).stream(ctx, &size, "pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"); err != nil {
		return err
	}
	if int64(size) > limit {
		return unpublishable(fmt.Sprintf("the work needs a push of %s, and the service's push limit is %s", size, byteCount(limit)))
	}
	return nil
}

type byteCount int64

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

func (n byteCount) String() string { return humanize.Bytes(uint64(n)) }
