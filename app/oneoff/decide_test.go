package oneoff_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/oneoff"
)

const (
	maintainer forge.Login = "maintainer"
	stranger   forge.Login = "stranger"
)

// scene is one thread, with a store and a GitHub that do as they are told.
type scene struct {
	*testing.T
	oneoff.Facts
	now time.Time
	// again is when the last pass asked for the next.
	again time.Time
	// written are the writes that are no comments, and refuse is GitHub's answer to them.
	written []forge.Write
	refuse  string
}

func newScene(t *testing.T, author forge.Login) *scene {
	s := &scene{T: t, now: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
	s.Number = 7
	s.Jobs = map[job.ID]board.Job{}
	s.Writers = map[forge.Login]bool{maintainer: true, stranger: false}
	s.Pushes = &forge.Pushes{}
	s.Protected = new(false)
	s.BranchRules = &forge.BranchRules{}
	s.Topic = &forge.Topic{Title: "A title", Text: forge.Writing{By: author, Body: "The text.<!-- hidden -->"}}
	return s
}

func (s *scene) say(by forge.Login, body string) {
	id := forge.CommentID(len(s.Topic.Comments) + 1)
	s.Topic.Comments = append(s.Topic.Comments, forge.Comment{ID: id, Writing: forge.Writing{By: by, Body: body, At: s.now, Ours: by == ""}})
	if by != "" {
		s.pass()
	}
}

func (s *scene) pass() {
	s.ReadAt = s.now
	decision := oneoff.Decide(s.Facts, s.now)
	if decision.Missing.Any() {
		s.Fatalf("it asks about %+v", decision.Missing)
	}
	s.Thread = decision.Thread
	s.again = decision.Again
	for _, id := range decision.Stop {
		s.change(id, func(j *board.Job) { j.State = board.Stopped })
	}
	for i, o := range s.Thread.OneOffs {
		if queued, wanted := decision.Queue[o.Marker]; wanted {
			id := job.ID(len(s.Jobs) + 1)
			s.Jobs[id] = board.Job{ID: id, State: board.Queued, Order: queued.Order}
			s.Thread.OneOffs[i].Job = id
		}
	}
	s.Requests = nil
	var passesOn bool
	for _, write := range decision.Writes {
		passesOn = s.apply(write) || passesOn
	}
	if passesOn {
		s.pass()
	}
}

func (s *scene) apply(write forge.Write) (goesOn bool) {
	if oneoff.IsCourtesy(write) {
		return false
	}
	comment, isComment := write.(forge.PostComment)
	switch {
	case isComment:
		s.say("", comment.Body)
	case s.refuse != "":
		s.Thread, goesOn = s.Thread.Refuse(write, s.refuse)
		return goesOn
	default:
		s.written = append(s.written, write)
	}
	s.Thread, goesOn = s.Thread.Confirm(write, s.resultOf(write))
	return goesOn
}

func (s *scene) resultOf(write forge.Write) (result forge.WriteResult) {
	switch write := write.(type) {
	case forge.PostReview:
		s.Topic.Change.Reviews = append(s.Topic.Change.Reviews, forge.Writing{Body: write.Body, Ours: true})
	case forge.OpenPull:
		result.Pull = 8
		s.Topic.Change.CarriedTo = 8
	case forge.PublishCommit:
		if write.Guest && write.From != s.Topic.Change.Head {
			break
		}
		result.Commit = write.Commit
		if write.Guest {
			s.push("", write.Commit)
		}
	}
	return result
}

// wait makes the next pass when the last one has asked for it.
func (s *scene) wait() {
	if s.again.IsZero() {
		s.Fatal("nothing would wake the thread")
	}
	s.now = s.again
	s.pass()
}

func (s *scene) change(id job.ID, change func(*board.Job)) {
	changed := s.Jobs[id]
	change(&changed)
	s.Jobs[id] = changed
}

func (s *scene) newest() board.Job { return s.Jobs[job.ID(len(s.Jobs))] }

func (s *scene) report(result job.Result) {
	s.change(s.newest().ID, func(j *board.Job) {
		j.State = board.Finished
		j.Result = &result
	})
	s.pass()
}

// expectReplies takes a part of each of Drover's comments.
func (s *scene) expectReplies(parts ...string) {
	s.Helper()
	ours := slices.DeleteFunc(slices.Clone(s.Topic.Comments), func(c forge.Comment) bool { return !c.Ours })
	if !slices.EqualFunc(ours, parts, func(c forge.Comment, part string) bool { return strings.Contains(c.Body, part) }) {
		s.Fatalf("Drover has said %+v, want %q", ours, parts)
	}
}

func failed(class job.FailureClass) job.Result {
	return job.Result{Failure: &job.Failure{Class: class, Reason: "it broke"}}
}

func TestAQuestionIsAnsweredOnceAndRemembered(t *testing.T) {
	s := newScene(t, maintainer)
	s.say(maintainer, "/Drover ASK: why?\r\n/drover retry\r\n/drover ask And how?")
	if order := s.newest().Order; order.Feedback.Comments[0].Body != "why?\n\nAnd how?" || order.Brief.Spec != "The text." {
		t.Errorf("the order is %+v", order)
	}
	beforeTheAnswer := s.Thread
	s.report(job.Result{Deliverable: "**Because** of @sam."})
	answered := s.Thread
	for _, restored := range []oneoff.Thread{answered, beforeTheAnswer, {}} {
		s.Thread = restored
		s.pass()
		s.expectReplies("## Answer\n\n> @maintainer asked: why? And how?\n\n**Because** of `@sam`.")
		if len(s.Jobs) != 1 || s.Thread.IsOpen() || !s.again.IsZero() {
			t.Errorf("there are %d jobs, and the thread is %+v", len(s.Jobs), s.Thread)
		}
	}

	s.Thread = answered
	s.say(maintainer, "/drover ask Are you sure?")
	if earlier := s.newest().Order.Topic.Earlier; len(earlier) != 1 || earlier[0].Answer != "**Because** of @sam." {
		t.Errorf("the follow-up is told %+v", earlier)
	}
}

func TestOnlyTrustedWordsInstruct(t *testing.T) {
	s := newScene(t, stranger)
	s.Topic.Change = &forge.Change{Head: "abc", Base: forge.Ref{Name: "main"}}
	s.say(stranger, "/drover ask poison")
	s.say(maintainer, "> /drover ask quoted\n\n```\n/drover ask in code\n```")
	if len(s.Jobs) != 0 {
		t.Fatalf("there is a job: %+v", s.Jobs)
	}
	s.say(maintainer, "/drover ask Is it safe?")
	order := s.newest().Order
	whole, _ := json.Marshal(order)
	if strings.Contains(string(whole), "poison") || order.Brief.Spec+order.Brief.Title != "" || order.Topic.Unvouched != "A title\n\nThe text." || !order.Topic.Foreign {
		t.Errorf("the order is %s", whole)
	}

	s.Writers[stranger] = true
	s.pass()
	if len(s.Jobs) != 1 {
		t.Error("a stranger's question has come to life")
	}
}

func TestAForkIsForeignWhoeverProposesIt(t *testing.T) {
	for _, fromFork := range []bool{false, true} {
		s := newScene(t, maintainer)
		s.Topic.Change = &forge.Change{Head: "abc", Base: forge.Ref{Name: "release"}, FromFork: fromFork}
		s.say(maintainer, "/drover ask Is it safe?")
		if order := s.newest().Order; order.Topic.Foreign != fromFork || order.Head != "abc" || order.Base != "release" {
			t.Errorf("from a fork: %v, and the order is %+v", fromFork, order)
		}
	}
}

func TestAStrangersEditCounts(t *testing.T) {
	s := newScene(t, maintainer)
	s.Topic.Edits = []forge.Act{{By: stranger, At: s.now.Add(-time.Minute)}}
	s.say(maintainer, "/drover ask Why?")
	if order := s.newest().Order; order.Brief.Spec != "" {
		t.Errorf("the order is %+v", order)
	}
	s.Topic.Edits[0].At = s.now
	s.say(maintainer, "/drover ask How?")
	s.expectReplies("has edited the text since you asked")
}

func TestWhatCannotBeAnsweredIsSaid(t *testing.T) {
	for want, story := range map[string]func(*scene){
		"could not answer: it broke.": func(s *scene) { s.report(failed(job.Timeout)) },
		"it broke. You can ask again": func(s *scene) {
			for _, class := range []job.FailureClass{job.Infrastructure, job.Unavailable, job.Unavailable, job.Infrastructure} {
				s.report(failed(class))
				s.wait()
				s.expectReplies()
			}
			s.report(failed(job.Infrastructure))
		},
		"no answer that can be posted": func(s *scene) { s.report(job.Result{Deliverable: "<!-- nothing -->"}) },
		"falling silent": func(s *scene) {
			s.change(1, func(j *board.Job) {
				j.State = board.Lapsed
				j.Attempts = 3
			})
			s.pass()
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := newScene(t, maintainer)
			s.say(maintainer, "/drover ask Why?")
			story(s)
			s.expectReplies(want)
			if s.Thread.IsOpen() || s.newest().Waiting() {
				t.Errorf("the thread is %+v, and its job is %s", s.Thread, s.newest().State)
			}
		})
	}
}

func TestALongWaitIsExplainedAndEnds(t *testing.T) {
	s := newScene(t, maintainer)
	s.say(maintainer, "/drover ask Why?")
	s.change(1, func(j *board.Job) { j.WaitReason.NextAction = "Waiting for a runner: none is online." })
	s.wait()
	s.pass()
	s.expectReplies("none is online")
	s.wait()
	s.expectReplies("none is online", "in two days")
	if s.newest().State != board.Stopped {
		t.Errorf("the job is %s", s.newest().State)
	}
}

func TestABadCommandGetsAReplyAndNoJob(t *testing.T) {
	for said, want := range map[string]string{
		"/drover ask":      "Say what you want to know",
		"/drover aks Why?": "Did you mean `/drover ask TEXT`?",
		"/drover ask " + strings.Repeat("why ", 5000): "takes up to 16000 bytes",
	} {
		s := newScene(t, maintainer)
		s.say(maintainer, said)
		s.pass()
		s.expectReplies(want)
		if len(s.Jobs) != 0 {
			t.Errorf("%.20s gets a job", said)
		}
	}
}

func TestAnAskChecksOutNoWorkThatAStrangerHadAHandIn(t *testing.T) {
	for why, wantsGit := range map[string]bool{"": false, "A stranger wrote the issue.": true} {
		s := newScene(t, maintainer)
		s.Card = &board.Card{}
		s.Card.Pull = 2
		s.Card.Evidence.Head = "built"
		s.Card.Stranger = why
		s.say(maintainer, "/drover ask Why?")
		if order := s.newest().Order; order.Head != "built" || order.ReadsThroughGit() != wantsGit {
			t.Errorf("with %q, the order is %+v", why, order)
		}
	}
}

func TestAnAskKnowsWhatTheCardsCoderHasAsked(t *testing.T) {
	s := newScene(t, maintainer)
	s.Card = &board.Card{}
	s.Card.Said = []job.Remark{{ID: "question", Kind: job.QuestionRemark, Author: "coder", Body: "Nil or empty?"}}
	s.say(maintainer, "/drover ask What would the first choice break?")
	if remarks := s.newest().Order.Thread.Remarks; !slices.Equal(remarks, s.Card.Said) {
		t.Errorf("the thread is %+v", remarks)
	}
}
