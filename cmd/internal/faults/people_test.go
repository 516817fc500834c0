package faults

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/forge"
)

// fileIssues gives the history its cards.
func (w *world) fileIssues() {
	g := w.github
	open := func(title, body, label string, more ...string) (number int) {
		g.change(false, func() { number = g.Open(maintainer, title, body, append(more, label)...) })
		w.log("maintainer opens #%d, %s", number, title)
		if label != "backlog" {
			w.oracle.approves(number)
		}
		return number
	}
	feature := func() { open("a feature", boardtest.Text(oneOf(w.schedule, "a.txt", "b.txt", "c.txt")), "ready") }
	pair := func() { feature(); feature() }
	wish := func() {
		w.act(outsider, 1, "opens it", func() { g.Open(outsider, "a wish", poison+"0\n\n"+boardtest.Text("a.txt")) })
		w.runFor(time.Second)
		w.label(maintainer, 1, "ready")
	}
	oneOf(w.schedule, feature, feature, feature, pair, pair, wish, wish,
		func() { feature(); open("a dependent", "Depends on #1\n\n"+boardtest.Text("d.txt"), "ready") },
		func() { open("a task", boardtest.Text("a.txt"), "ready", "task") },
		func() { open("a plan", "We need a great deal.", "plan") },
		func() { open("a thin issue", "We need something.", "ready") },
		func() {
			w.runFor(20 * time.Second)
			issue := board.NewIssue{Title: "a dispatched feature", Body: boardtest.Text("a.txt"), By: forge.TokenLogin("api"), Approved: true}
			if _, err := w.store.FindRepo(context.Background(), g.Repo.Name); err == nil {
				w.log("the API dispatches a feature")
				w.must(w.store.AddFiling(context.Background(), g.Repo.ID, "once", issue, nil))
			}
		},
	)()
}

// visit has people come by until the storm is over: some to help, some at random.
func (w *world) visit() {
	var again func(pace time.Duration, act func(number int))
	again = func(pace time.Duration, act func(number int)) {
		w.after(w.upTo(pace), func() {
			// Little can go wrong with a card that is done.
			numbers := slices.DeleteFunc(w.github.numbers(), func(number int) bool {
				return strings.HasPrefix(w.oracle.of(number).said, string(board.Done)) && w.chance(0.9)
			})
			if !w.calm && len(numbers) > 0 {
				act(oneOf(w.schedule, numbers...))
			}
			if !w.calm {
				again(pace, act)
			}
		})
	}
	again(40*time.Second, w.help)
	again(4*time.Minute, w.inquire)
	again(oneOf(w.schedule, 15*time.Second, 40*time.Second, 2*time.Minute), w.interfere)
}

// meddle is a person who acts between Drover's decision and its write.
func (w *world) meddle(number int, write forge.Write) {
	_, merges := write.(forge.Merge)
	switch {
	case number == 0:
	case w.github.Issues[number].IsPull && board.MovesCard(write) && w.chance(2*w.weather.Meddling):
		w.authorPushes(number)
	case merges && w.chance(2*w.weather.Meddling):
		w.act(maintainer, number, "pushes", func() { w.pushTo(number) })
	case w.chance(w.weather.Meddling):
		w.interfere(number)
	}
}

func (w *world) act(who forge.Login, number int, what string, do func()) {
	w.log("%s, on #%d: %s", who, number, what)
	w.github.change(false, do)
}

func (w *world) pushTo(number int) {
	if w.github.Issues[number].IsPull {
		w.github.PushAs(maintainer, number, w.github.Commit(), false)
		return
	}
	w.github.Push(number, w.github.Issues[number].Branch, w.github.Commit())
}

func (w *world) command(who forge.Login, number int, command string) {
	w.act(who, number, "/drover "+command, func() { w.github.Comment(who, number, "/drover "+command) })
	if issue := w.github.Issues[number]; who == maintainer {
		w.oracle.commanded(number, command, poisonsIn(issue))
		said := w.oracle.says(number, command)
		said.comment = issue.Comments[len(issue.Comments)-1].ID
		said.isOneOff = issue.IsPull && !issue.Labels.Has("ready")
	}
}

func (w *world) label(who forge.Login, number int, label string) {
	if w.github.Issues[number].Labels.Has(label) {
		w.act(who, number, "removes "+label, func() { w.github.Unlabel(who, number, label) })
		return
	}
	w.act(who, number, "adds "+label, func() { w.github.Label(who, number, label) })
	if who == maintainer && (label == "ready" || label == "plan") {
		w.oracle.approves(number)
		w.oracle.says(number, "ready")
	}
}

var advisedCommand = regexp.MustCompile("`/drover (approve|retry|ready|refine)`")

// help is a maintainer who does what the status comment asks for.
func (w *world) help(number int) {
	g := w.github
	said := nextAction(g.Issues[number])
	switch advised := advisedCommand.FindStringSubmatch(said); {
	case strings.Contains(said, "`/drover approve` on #"):
	case strings.Contains(said, "to answer in a comment") && w.chance(0.9):
		w.tell(w.anybody(), number, "", "", "answer", "fix", "retry")
	case advised != nil && advised[1] != "refine" && w.chance(0.3):
		w.press(number, advised[1])
	case advised != nil:
		w.command(maintainer, number, advised[1])
	case strings.Contains(said, "add the `ready` label"):
		w.command(maintainer, number, "ready")
	case strings.Contains(said, "to review again"), strings.Contains(said, "to approve the pull request"), strings.Contains(said, "the coder declined"):
		w.act(maintainer, number, "approves the pull request", func() { g.Review(maintainer, number, "", false) })
	case strings.Contains(said, "remove the `merge-hold` label"):
		w.label(maintainer, number, "merge-hold")
	case strings.Contains(said, "draft pull request"):
		w.act(maintainer, number, "ends the draft", func() { g.ChangePull(number, func(pull *forge.Pull) { pull.Draft = false }) })
	case strings.Contains(said, "write access to review and merge"), strings.Contains(said, "to merge or close"):
		w.act(maintainer, number, "merges", func() { g.MergePull(number) })
	}
}

// interfere is anybody doing anything. The outsider can label and edit, as a
// triager or an issue's author can.
func (w *world) interfere(number int) {
	g, issue := w.github, w.github.Issues[number]
	w.sayings++
	who, words := maintainer, fmt.Sprint("wish", w.sayings)
	if w.chance(0.3) {
		who, words = outsider, fmt.Sprint(poison, w.sayings)
	}
	by := func(who forge.Login, what string, do func()) func() { return func() { w.act(who, number, what, do) } }
	approving := "ready"
	if issue.Labels.Has("plan") || strings.HasPrefix(issue.Title, "a plan") {
		approving = "plan"
	}
	command := func() {
		said := oneOf(w.schedule, "fix "+words, "fix "+words, "retry", "retry fresh", "block "+words, "backlog", "ready", "cancel", "approve", "reject "+words, "deliver "+words, "help")
		if who == maintainer && w.chance(0.3) {
			w.press(number, said)
		} else {
			w.command(who, number, said)
		}
	}
	edit := by(who, "edits in "+words, func() {
		marker, _, _ := strings.Cut(issue.Body, "-->")
		if marker += "-->\n"; !strings.HasPrefix(marker, "<!--") {
			marker = ""
		}
		g.Edit(who, number, marker+words+"\n\n"+boardtest.Text(oneOf(w.schedule, "a.txt", "b.txt")))
	})
	oneOf(w.schedule, command, command, command, command, edit, edit,
		func() { w.changeMind(number) },
		func() { w.changeMind(number) },
		func() { w.label(who, number, approving) },
		func() {
			w.label(who, number, approving)
			w.after(w.upTo(3*time.Second), func() { w.label(who, number, approving) })
		},
		func() { w.label(who, number, "merge-hold") },
		func() {
			w.label(who, number, oneOf(w.schedule, "task", "priority:0", "drover:blocked", "drover:in-review"))
		},
		by(who, "adds to the title: "+words, func() {
			issue.Title += " " + words
			g.Edit(who, number, issue.Body)
		}),
		by(who, "comments: "+words, func() { g.Comment(who, number, words) }),
		by(who, "edits a maintainer's comment: "+words, func() {
			if at := slices.IndexFunc(issue.Comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, "wish") }); at >= 0 {
				g.EditComment(who, number, at, words)
			}
		}),
		by(maintainer, "quotes a stranger", func() { w.quoteStranger(number) }),
		by(who, "closes or reopens the issue", func() {
			if !issue.IsPull {
				g.SetOpen(number, !issue.Open)
			}
		}),
		by(who, "requests changes: "+words, func() { g.Review(who, number, words, true) }),
		by(who, "remarks on the diff: "+words, func() { g.Remark(who, number, words) }),
		by(who, "closes the pull request", func() { g.ClosePull(number) }),
		by(who, "reopens the pull request", func() { g.ReopenPull(who, number) }),
		by(who, "opens a pull request", func() {
			if pull := issue.Pull(); pull == nil || pull.State != forge.PullMerged && !issue.IsPull {
				g.Propose(who, number, false)
			}
		}),
		by(maintainer, "pushes", func() { w.pushTo(number) }),
		by(maintainer, "deletes the branch", func() { g.Push(number, issue.Branch, "") }),
		by(maintainer, "pushes to the base", g.PushBase),
		by(maintainer, "pushes a conflict to the base", func() {
			g.PushBase()
			g.ChangePull(number, func(pull *forge.Pull) { pull.Conflicts = true })
		}),
		by(maintainer, "makes or ends a draft", func() { g.ChangePull(number, func(pull *forge.Pull) { pull.Draft = !pull.Draft }) }),
		by(maintainer, "merges", func() { g.MergePull(number) }),
	)()
}

// quoteStranger is how a maintainer passes a stranger's comment on.
func (w *world) quoteStranger(number int) {
	for _, comment := range w.github.Issues[number].Comments {
		if strings.HasPrefix(comment.Body, poison) {
			w.oracle.quoted[comment.Body] = true
			w.github.Comment(maintainer, number, "> "+comment.Body)
			return
		}
	}
}

func statusComments(issue *boardtest.Issue) (bodies []string) {
	for _, comment := range issue.Comments {
		if comment.Ours && strings.HasPrefix(comment.Body, statusMarker) {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

const statusMarker = "<!-- drover:status -->"

// nextAction is what a reader of the issue is told.
func nextAction(issue *boardtest.Issue) string {
	for _, body := range statusComments(issue) {
		_, next, _ := strings.Cut(body, "**Next:** ")
		return firstLine(next)
	}
	return ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
