package demo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/markdown"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/spec"
	"github.com/drover/drover/cmd/drover/internal/history"
	"github.com/drover/drover/infra/sim/coder"
	"github.com/drover/drover/infra/sim/hub"
)

// scriptCommit has the scripted coder make the real commit. It gets git's objects,
// which unlike a patch carry any file, mode and line ending exactly.
func (b *rebuild) scriptCommit(ctx context.Context) error {
	pack, err := b.history.Pack(ctx, b.commit)
	if err != nil {
		return err
	}
	packFile := b.path(answerDir, "commit.pack")
	if err := os.WriteFile(packFile, pack, 0o600); err != nil {
		return err
	}
	messageFile := b.path(answerDir, "message")
	message := cmp.Or(strings.TrimSpace(b.commit.Message), b.thread.title)
	if err := os.WriteFile(messageFile, []byte(message+"\n"), 0o600); err != nil {
		return err
	}
	var ledger strings.Builder
	for i := range spec.Parse(b.thread.body).Criteria {
		fmt.Fprintf(&ledger, "- r%d: done\n", i+1)
	}
	reply := fmt.Sprintf("## Ledger\n\n%s\n## Summary\n\nThe scripted coder has applied commit %s.\n", &ledger, b.commit.Name.Short())
	return b.writeScript(coder.Script{{Match: "Implement issue #", Steps: []coder.Step{
		{Run: "git unpack-objects -q < " + quote(packFile)},
		// Without a sandbox, the user's own LFS filter would ask the simulator for objects that it lacks.
		{Run: "GIT_LFS_SKIP_SMUDGE=1 git read-tree --reset -u " + string(b.commit.ID)},
		{Run: "git -c core.hooksPath=/dev/null commit --quiet --allow-empty --cleanup=whitespace --file " + quote(messageFile)},
		{Say: reply},
	}}})
}

// oneTry gives an account the default of a single candidate, since the scripted
// coder would make the same commit each time.
func oneTry(owner forge.Login) hub.Repo {
	return hub.Repo{Name: string(owner) + "/" + board.DefaultsRepo, Files: hub.Files{policy.Path: "solve: false\n"}}
}

// maxListedFiles keeps an issue below GitHub's limit.
const maxListedFiles = 100

// withRequiredParts writes the issue as a team with a strict Ready gate would.
func withRequiredParts(i issue, required []spec.Part, changes []history.Change) string {
	text := i.body
	parsed := spec.Parse(text)
	if parsed.Problems([]spec.Part{spec.PartSpec}) != nil {
		text = "Please make this change: " + i.title + "\n\n" + text
	}
	if slices.Contains(required, spec.PartCriteria) && len(parsed.Criteria) == 0 {
		text += "\n\n## Acceptance criteria\n- The project shall have this change: " + i.title
	}
	if slices.Contains(required, spec.PartFiles) {
		text += "\n\n## Files to modify"
		for _, change := range changes[:min(len(changes), maxListedFiles)] {
			text += "\n- " + markdown.Code(change.Path)
			if change.New {
				text += " (new)"
			}
		}
	}
	return text
}
