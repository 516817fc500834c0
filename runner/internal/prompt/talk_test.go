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
