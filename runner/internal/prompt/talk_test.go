package prompt

import "testing"

func TestOnlyAQuestionForAPersonIsOne(t *testing.T) {
	for _, c := range []struct {
		name  string
		task  Task
		reply []string
		want  string
	}{
		{"plain", Task{}, []string{"## Question\nNil?\n\n- yes\n- no"}, "Nil?\n\n- yes\n- no"},
		{"several, before a summary", Task{}, []string{"## **Questions**\nA? B?\n## Summary\nHalf."}, "A? B?"},
		{"not in Latin letters", Task{}, []string{"## Question\n用哪个？"}, "用哪个？"},
		{"none", Task{}, []string{"## Summary\nDone.\n## Questions\nNone."}, ""},
		{"none, with a reason", Task{}, []string{"## Question\r\nNo questions — the issue was clear."}, ""},
		{"none of the choices", Task{}, []string{"## Question\nNone of these fits. Name one."}, "None of these fits. Name one."},
		{"empty", Task{}, []string{"## Questions\n## Testing\nIt passes."}, ""},
		{"dressed up", Task{}, []string{"## Summary\nHalf.\n### ❓ Question for the maintainer\nNil?"}, "Nil?"},
		{"choices under headings", Task{}, []string{"## Clarifying question\nNil?\n## Options\nYes.\n## Assumptions\n- a"}, "Nil?\n## Options\nYes."},
		{"numbered", Task{}, []string{"## Question 1\nA?\n## Question 2\nB?"}, "## Question 1\nA?\n## Question 2\nB?"},
		{"in the heading", Task{}, []string{"## Question: nil or empty?\nI would take nil."}, "## Question: nil or empty?\nI would take nil."},
		{"bold", Task{}, []string{"I began.\r\n\r\n**Question**\r\nNil?"}, "Nil?"},
		{"a label", Task{}, []string{"**Question:** Nil?\n\n- yes"}, "Nil?\n\n- yes"},
		{"left open by finished work", Task{}, []string{"## Summary\nDone.\n## Open questions\nPages, later?"}, ""},
		{"left open by a plan", Task{}, []string{"```json\n{}\n```\n## Open questions\nPages, later?"}, ""},
		{"repeated in a round", Task{}, []string{"**Question:** Why nil?\n\n**Replies**\n- c1: answered — it is unset"}, ""},
		{"overtaken", Task{}, []string{"## Question\nNil?", "## Summary\nDone."}, ""},
		{"in code", Task{}, []string{"```\n## Question\nNil?\n```"}, ""},
		{"in a deliverable", Task{}, []string{"## Deliverable\n## Question\nWhat is a card?"}, ""},
		{"the template's", Task{Template: "## Questions\n"}, []string{"## Questions\nIs the name good?"}, ""},
	} {
		if got := c.task.Question(c.reply); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnAnswerIsFoundUnderAnyKindOfHeading(t *testing.T) {
	for _, heading := range []string{"## Answer", "#### answer:", "## ✅ Answer", "**Answer**", "**Answer:**\r"} {
		got, err := ReadAnswerToAsk([]string{"Answer\nfollows.\n\n" + heading + "\nIn `a.go`."})
		if got != "In `a.go`." || err != nil {
			t.Errorf("%q: got %q, %v", heading, got, err)
		}
	}
}
