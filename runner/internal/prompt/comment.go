package prompt

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/drover/drover/app/job"
)

// commentID is short, because a model miscopies GitHub's long ids.
func commentID(index int) string { return fmt.Sprint("c", index+1) }

var suggestionFence = regexp.MustCompile("(?im)^\\s*(```+|~~~+) *suggestion\\s*$")

// comment shows one of the comments as its author saw it: under its code, and in its thread.
func (p *page) comment(comments []job.Comment, index int) {
	c := comments[index]
	p.say("### Comment %s by %s%s", commentID(index), oneLine(c.Author), lines(c.DiffPlace))
	if at := slices.IndexFunc(comments, func(other job.Comment) bool { return other.ID == c.Follows }); c.Follows != "" && at >= 0 {
		p.say("It follows %s in the same thread.", commentID(at))
	} else {
		p.code(c.DiffPlace)
	}
	p.turns("Earlier in its thread", c.Before)
	if c.Code != "" || len(c.Before) > 0 {
		p.say("The comment itself:")
	}
	p.quote(c.Body)
	if c.Line != 0 && suggestionFence.MatchString(c.Body) {
		p.say("Its `suggestion` block is the exact text to put in place of those lines. An empty one removes them.")
	}
	if c.Edited {
		p.say("It has been edited. This text replaces any earlier one.")
	}
	if c.Asks {
		p.say("What follows `/drover ask` is a question for you. Answer it, and change no file for it.")
	}
	if c.Approves {
		p.say("It came with an approval. Change files for it only if it asks for a change in this pull request.")
	}
	if c.Advisory {
		p.say("Its author is a reviewing bot, which may be wrong and has no say. Check its claim against the code. " +
			"Decline it if it is mistaken, or goes beyond the issue or against what people have said.")
	}
	p.turns("Later in its thread", c.After)
}

func lines(at job.DiffPlace) string {
	if at.StartLine != 0 {
		return fmt.Sprintf("%s-%d", place(at.Path, at.StartLine), at.Line)
	}
	return place(at.Path, at.Line)
}

func (p *page) code(at job.DiffPlace) {
	switch {
	case at.Path == "":
	case at.Line == 0:
		p.say("It is about the whole file.")
	case at.OnBase:
		p.say("It is on the old side of the diff, so its lines are counted in the base's version of the file.")
	case at.Outdated:
		p.say("That code has changed since the thread began, so its lines are counted as they were then.")
	}
	if at.Code != "" {
		p.say("The thread is about the end of this part of the diff:")
		p.say("> %s", prefixed(at.Code, "> ")) // Unlike quote, this keeps the first line's indent.
	}
}

func (p *page) turns(where string, turns []job.Turn) {
	for _, turn := range turns {
		switch {
		case turn.Body == "":
			p.say("%s, something was said that is not shown to you. Do not guess at it.", where)
		case turn.Ours:
			p.say("%s, you replied:", where)
		default:
			p.say("%s, %s wrote:", where, oneLine(turn.Author))
		}
		p.quote(turn.Body)
	}
}
