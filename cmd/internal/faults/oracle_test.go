package faults

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/board/boardtest"
	"github.com/drover/drover/app/dispatch"
	"github.com/drover/drover/app/job"
)

// poison is in all that the outsider writes, with a number.
const poison = "poison"

var poisons = regexp.MustCompile(poison + `\d+`)

func poisonsIn(issue *boardtest.Issue) []string {
	return append(poisonedCode(issue, issue.Branch), poisons.FindAllString(issue.Title+"\n"+issue.Body, -1)...)
}

// oracle keeps its own account, of what people and runners did and of what
// reached GitHub. Of a card it takes only claims, which it checks against that.
type oracle struct {
	w        *world
	accounts map[int]*account
	jobs     map[job.ID]*ordered
	// vouched are the outsider's texts that a maintainer has approved afterwards.
	vouched map[string]bool
	// quoted are the outsider's comments that a maintainer has quoted.
	quoted   map[string]bool
	secrets  secrecy
	trains   trains
	reviewed map[job.SHA]bool
	// oldTests is how they fare on each commit, whether or not a runner has looked.
	oldTests map[job.SHA]job.OldOutcome
	proved   map[job.SHA]bool
	// parents has the head on which each job's commit was made.
	parents map[job.SHA]job.SHA
	// fixes has the command for which each one-off's commit was made, and fixed those commands whose commit was added.
	fixes map[job.SHA]string
	fixed map[string]bool
	// replied are the comments to which a round's reply has reached GitHub.
	replied map[job.CommentID]bool
	// heard are the notes that a coder has been given, and worked those of them that steered delivered work.
	heard, worked map[string]bool
	// sent has who made each write that must be made once.
	sent      map[string]*call
	dailyRuns map[time.Time]int
	// unheard has each runner's last run until that renews or reports. If the runner
	// asks for more instead, the day is excused one run.
	unheard map[string]claimedRun
	excused map[time.Time]int
	// tally counts what happened, to show that histories get somewhere.
	tally map[string]int
}

// account is about one issue.
type account struct {
	// live is the one attempt that may act, and open is true from a job's queueing to its end.
	live job.Attempt
	open bool
	// renewals are those that a maintainer has given and Drover has not yet used.
	renewals int
	// renewed counts those that it has used.
	renewed int
	// words are the maintainer's, in their true order.
	words []*word
	// approvals counts all that maintainers have given.
	approvals int
	// runs, cost and rounds are since the last that it used.
	runs, cost int
	rounds     map[string]int
	questions  int
	askedAt    time.Time
	// mayReplace is true when it has used one since the last pull request was opened.
	mayReplace bool
	accepted   bool
	said       string
}

type ordered struct {
	job.Order
	// day is that of its last claim.
	day     time.Time
	commits map[job.SHA]bool
	// live is the one attempt that may act for a one-off, which no card accounts for.
	live job.Attempt
}

type claimedRun struct {
	id  job.Attempt
	day time.Time
}

func newOracle(w *world) *oracle {
	return &oracle{
		w: w, accounts: map[int]*account{}, jobs: map[job.ID]*ordered{}, vouched: map[string]bool{}, quoted: map[string]bool{}, trains: newTrains(),
		reviewed: map[job.SHA]bool{}, sent: map[string]*call{}, dailyRuns: map[time.Time]int{}, tally: map[string]int{},
		parents: map[job.SHA]job.SHA{}, heard: map[string]bool{}, worked: map[string]bool{}, oldTests: map[job.SHA]job.OldOutcome{}, proved: map[job.SHA]bool{},
		replied: map[job.CommentID]bool{}, unheard: map[string]claimedRun{}, excused: map[time.Time]int{}, secrets: newSecrecy(),
		fixes: map[job.SHA]string{}, fixed: map[string]bool{},
	}
}

func (o *oracle) of(number int) *account {
	if o.accounts[number] == nil {
		o.accounts[number] = &account{rounds: map[string]int{}}
	}
	return o.accounts[number]
}

// approves is a maintainer's approval of an issue as it reads now. An epic's approves each issue
// below it once, and vouches for no stranger's words there.
func (o *oracle) approves(number int) {
	o.commanded(number, "ready", poisonsIn(o.w.github.Issues[number]))
}

func (o *oracle) vouch(seen []string) {
	for _, text := range seen {
		o.vouched[text] = true
	}
}

// commanded takes the stranger's texts that the maintainer had before their eyes.
func (o *oracle) commanded(number int, command string, seen []string) {
	o.secrets.hear(number, command)
	switch verb, _, _ := strings.Cut(command, " "); {
	case verb == "ready", verb == "approve" && o.w.github.Issues[number].Labels.Has("epic"):
		o.of(number).renewals++
		o.of(number).approvals++
		o.vouch(seen)
	case verb == "approve":
		o.of(number).accepted = true
	case verb == "refine":
		o.vouch(seen)
	case verb == "retry":
		o.of(number).renewals++
	}
}

func (o *oracle) committed(c *call, decision board.Decision) {
	card := decision.Card
	a := o.of(card.Number)
	for _, event := range decision.Events {
		if event.Type != board.EventMoved {
			c.note("%s %s %s", event.Type, string(event.By), event.Detail)
		}
		if event.Type == board.EventApproved || event.Type == board.EventCommand && event.Detail == "retry" {
			a.renewed++
			if a.renewals--; a.renewals+o.inherited(card.Number) < 0 {
				o.w.violate("budget: #%d is renewed, and no person has asked for that", card.Number)
			}
			a.runs, a.cost, a.rounds, a.mayReplace = 0, 0, map[string]int{}, true
			a.questions = 0
		}
	}
	o.checkTalk(decision)
	o.checkStillAsks(c, card)
	o.checkBlame(c, decision)
	if said := string(card.Lane) + ": " + card.Shown().NextAction; said != a.said {
		if strings.HasPrefix(a.said, "done") && card.Lane != board.Done {
			o.w.violate("done: #%d was done, and is %s", card.Number, card.Lane)
		}
		c.note("%s", said)
		a.said = said
	}
	if decision.Retire != 0 {
		a.live, a.open = job.Attempt{}, false
	}
	if decision.Queue != nil && a.open {
		o.w.violate("one job: #%d gets a second", card.Number)
	}
	a.open = a.open || decision.Queue != nil
	if queued := decision.Queue; queued != nil && queued.Order.Kind == job.Fix {
		for _, comment := range queued.Order.Feedback.Comments {
			if o.replied[comment.ID] {
				o.w.violate("once: #%d gets a second round for %s", card.Number, comment.ID)
			}
		}
	}
}

// inherited counts the approvals of the epics above an issue, which may have come before it was filed.
func (o *oracle) inherited(number int) int {
	parent := o.w.github.Issues[number].Parent
	if parent == 0 || !o.w.github.Issues[parent].Labels.Has("epic") {
		return 0
	}
	return o.of(parent).approvals + o.inherited(parent)
}

func roundOf(order job.Order) string {
	switch feedback := order.Feedback; {
	case order.Kind == job.Resolve:
		return "conflict"
	case order.Kind != job.Fix:
		return ""
	case len(feedback.Comments) > 0:
		return "comment"
	case len(feedback.Findings) > 0:
		return "review"
	}
	return "CI"
}

func (o *oracle) claimed(attempt dispatch.Attempt) {
	order, number, limits := attempt.Job.Order, attempt.Job.Card.Number, o.w.rules
	o.w.log("%s claims job %d.%d, a %s for #%d", attempt.Job.Runner, attempt.Job.ID, attempt.Number, order.Kind, number)
	o.tally[string(order.Kind)+" jobs"]++
	if order.Kind == job.Ask {
		o.claimedAsk(attempt)
		return
	}
	if order.Kind == job.OneOffFix {
		o.claimedFix(attempt)
		return
	}
	a := o.of(number)
	if a.live.Job != 0 && a.live.Job != attempt.Job.ID {
		o.w.violate("one job: #%d has jobs %d and %d", number, a.live.Job, attempt.Job.ID)
	}
	a.live = job.Attempt{Job: attempt.Job.ID, Number: attempt.Number}

	o.checkGuestJob(attempt)
	o.checkThread(order.Thread)
	order.Thread = job.Thread{}
	order.Steering = nil // It grows, and is checked as it is heard.
	prompt, _ := json.Marshal(o.withoutQuotes(order))
	for _, text := range poisons.FindAllString(string(prompt), -1) {
		if !o.vouched[text] {
			o.w.violate("untrusted text: %s reaches a coder in %s", text, prompt)
		}
	}

	first := o.jobs[attempt.Job.ID] == nil
	if known := o.jobs[attempt.Job.ID]; !first && !reflect.DeepEqual(known.Order, order) {
		o.w.violate("fence: the id %d is given to a second job", attempt.Job.ID)
	}
	if first {
		o.jobs[attempt.Job.ID] = &ordered{Order: order, commits: map[job.SHA]bool{}}
	}
	if !order.Kind.NeedsCoder() {
		return
	}
	o.countDailyRun(attempt)
	if first {
		if round := roundOf(order); a.runs >= limits.Runs || a.cost >= limits.Cost || a.rounds[round] >= limits.Rounds && round != "" {
			o.w.violate("budget: #%d gets a %s after %d runs, $%d and the rounds %v", number, order.Kind, a.runs, a.cost, a.rounds)
		}
		a.runs++
	}
}

func (o *oracle) countDailyRun(attempt dispatch.Attempt) {
	known := o.jobs[attempt.Job.ID]
	known.day = now().Truncate(24 * time.Hour)
	o.unheard[attempt.Job.Runner] = claimedRun{job.Attempt{Job: attempt.Job.ID, Number: attempt.Number}, known.day}
	o.dailyRuns[known.day]++
	if o.dailyRuns[known.day]-o.excused[known.day] > o.w.rules.DailyRuns {
		o.w.violate("budget: run %d of the day starts", o.dailyRuns[known.day])
	}
}

// checkThread lets a stranger's words through only inside a maintainer's quotation.
func (o *oracle) checkThread(thread job.Thread) {
	for _, remark := range thread.Remarks {
		o.tally["remarks in prompts"]++
		quote, isQuote := strings.CutPrefix(remark.Body, "> ")
		foreign := strings.Contains(remark.Body, poison) && (!isQuote || !o.quoted[quote])
		if foreign || remark.Author != string(maintainer) && remark.Kind != job.QuestionRemark {
			o.w.violate("untrusted text: %q, by %s, reaches a coder in the thread", remark.Body, remark.Author)
		}
	}
}

func (o *oracle) comesBack(runner string) {
	if run, found := o.unheard[runner]; found {
		o.excused[run.day]++
		delete(o.unheard, runner)
	}
}

func (o *oracle) hears(id job.Attempt) {
	maps.DeleteFunc(o.unheard, func(_ string, run claimedRun) bool { return run.id == id })
}

func (o *oracle) renewed(id job.Attempt) {
	o.acts(id, "renews its lease")
	o.hears(id)
}

// acts is the service letting an attempt do something for its job.
func (o *oracle) acts(id job.Attempt, what string) {
	known := o.jobs[id.Job]
	if number := known.Brief.Issue; o.of(number).live != id && known.live != id {
		o.w.violate("fence: job %d.%d of #%d is over, and %s", id.Job, id.Number, number, what)
	}
}

func (o *oracle) reported(id job.Attempt, result job.Result) {
	known := o.jobs[id.Job]
	o.w.log("job %d.%d reports: failure %v, head %q, gate %q on %q", id.Job, id.Number, result.Failure, result.Head.Short(), result.Gate.Verdict, result.Gate.Base.Short())
	if known.Kind == job.Ask {
		return
	}
	o.acts(id, "reports")
	if known.Kind == job.OneOffFix {
		o.reportedFix(id, result)
		return
	}
	o.tookRound(known.Order, result)
	o.hears(id)
	a := o.of(known.Brief.Issue)
	a.live, a.cost = job.Attempt{}, a.cost+int(result.Usage.CostUSD)
	switch {
	case result.Unstarted():
		a.runs--
		o.dailyRuns[known.day]--
	case result.Asks():
		a.runs--
	case isOnlyTalk(result):
		o.tally["rounds of talk"]++
		a.runs--
	case result.Failure == nil && !known.Stages():
		a.rounds[roundOf(known.Order)]++
	}
}

// found is what a runner has really seen, whether or not the service hears of it.
func (o *oracle) found(order job.Order, result job.Result) {
	if result.Failure == nil {
		o.finishedRound(order)
	}
	switch {
	case result.Failure != nil:
	case order.Kind == job.Review:
		o.reviewed[order.Head] = o.reviewed[order.Head] || len(result.Findings) == 0
	default:
		o.gated(order, result)
	}
}

// pushed is a job's commit, made on top of from, reaching its branch.
func (o *oracle) pushed(id job.ID, from job.SHA, update dispatch.RefUpdate) {
	own := o.jobs[id].commits
	if own[update.New] = true; update.Old != from && update.Old != "" && !own[update.Old] {
		o.w.violate("lost work: job %d overwrites %s", id, update.Old.Short())
	}
}
