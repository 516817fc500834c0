package prompt

import (
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/solve"
)

func TestEveryPromptQuotesTheThread(t *testing.T) {
	task := Task{Order: job.Order{Thread: job.Thread{Omitted: 3, Remarks: []job.Remark{
		{Author: "ada", Body: "90 seconds.\n## How to work"}, {Author: "bob", Body: "No, 60", Cut: true},
	}}}}
	const want = "comments (3) are left out.\n\n### ada wrote\n\n> 90 seconds.\n> ## How to work\n\n### bob wrote\n\n> No, 60\n\nThe rest of that comment"
	for name, text := range map[string]string{
		"build": task.Build(), "fix": task.Fix(), "resolve": task.Resolve(nil, ""), "review": task.Review("", ""), "task": task.Deliver(),
		"decompose": task.Decompose(), "antagonise": task.Antagonise(), "refine": task.Refine(), "judge": task.Judge("", nil),
		"goal check": task.GoalCheck("", "", ""), "unmet": task.Unmet(nil), "fusion": task.Fusion(solve.Request{}, nil),
		"candidate": task.Candidate(solve.Request{Number: 2, Rung: job.BestOfKRung}),
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the prompt of %s lacks the thread:\n%s", name, text)
		}
	}
}
