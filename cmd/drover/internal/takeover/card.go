package takeover

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/drover/drover/app/board"
)

// Card says where a card's work belongs.
type Card struct {
	Number int
	Branch string
}

// plainName can stand in a command that people copy.
var plainName = regexp.MustCompile(`^\w[\w./@+-]*$`)

// Find takes the number of an issue or of a pull request. Git knows a pull request's
// head and not its branch, so that is the only one at the same commit.
func (c Clone) Find(ctx context.Context, number int) (Card, error) {
	pullRef := fmt.Sprintf("refs/pull/%d/head", number)
	listed, err := c.git(ctx, "ls-remote", "--", c.Remote, pullRef, "refs/heads/*")
	if err != nil {
		return Card{}, err
	}
	var head string
	branchesAt := map[string][]string{}
	for line := range strings.Lines(listed) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if ref == pullRef {
			head = commit
		} else {
			branchesAt[commit] = append(branchesAt[commit], strings.TrimPrefix(ref, "refs/heads/"))
		}
	}
	if head == "" {
		return Card{Number: number, Branch: board.Key{Number: number}.Branch()}, nil
	}
	branches := branchesAt[head]
	if len(branches) != 1 || !plainName.MatchString(branches[0]) {
		return Card{}, fmt.Errorf("cannot tell which branch of %s pull request %d is from; to get its head, run: git fetch %[1]s %[3]s", c.Remote, number, pullRef)
	}
	if issue, isDrovers := board.IssueOfBranch(branches[0]); isDrovers {
		number = issue
	}
	return Card{Number: number, Branch: branches[0]}, nil
}
