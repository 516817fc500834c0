package train_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/train"
)

// lineOf has a car for each word, with the heads a, b, c and so on. Each run follows the car before it.
func lineOf(words string) train.Line {
	var line train.Line
	var ahead []job.SHA
	var last train.RunID
	for i, word := range strings.Fields(words) {
		car := train.Car{Pull: 101 + i, Head: job.SHA(rune('a' + i)), Base: "main", Ticket: i + 1}
		outcome, trait, _ := strings.Cut(word, ",")
		car.Alone = trait == "alone"
		car.Foreign = trait == "foreign"
		car.FailedBefore = trait == "failed"
		car.Run = train.Run{Try: 1, Follows: last, Ahead: slices.Clone(ahead), Outcome: train.Outcome(outcome)}
		switch outcome {
		case "new":
			car.Run = train.Run{}
		case "running":
			car.Run.Outcome = train.Pending
		case "merged":
			car.MergedAs = "commit"
		}
		last = car.RunID()
		ahead = append(ahead, car.Head)
		if trait == "again" {
			car.Run.Try++
		}
		if outcome != "gone" {
			line = line.With(&car)
		}
	}
	return line
}

func TestPlan(t *testing.T) {
	for cars, want := range map[string]string{
		"new new":                            "start[] wait",
		"running green new new":              "keep keep start[a b] wait",
		"merged merged running new":          "keep start[c]",
		"gone running running":               "start[] wait",
		"merged gone running":                "start[]",
		"green gone green green":             "keep start[a] wait",
		"running,again green green":          "keep start[a] wait",
		"green red running":                  "keep keep start[a]",
		"green unclear running":              "keep keep start[a]",
		"running red running":                "keep keep keep",
		"green red red":                      "keep keep start[a]",
		"running running,failed new":         "keep keep start[a]",
		"running red,failed new":             "keep keep start[a]",
		"running green,failed new":           "keep keep start[a b]",
		"running new,alone new":              "keep wait wait",
		"new,alone new":                      "start[] wait",
		"running new,foreign new":            "keep start[a] wait",
		"green green,foreign new":            "keep keep wait",
		"green red,foreign new":              "keep keep start[a]",
		"merged,foreign new":                 "start[]",
		strings.Repeat("green ", 10) + "new": strings.Repeat("keep ", 10) + "wait",
	} {
		var got []string
		for _, turn := range train.Plan(lineOf(cars)) {
			got = append(got, map[train.Action]string{train.Wait: "wait", train.Keep: "keep", train.Start: fmt.Sprint("start", turn.Ahead)}[turn.Action])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the plan for %q is %v, want %s", cars, got, want)
		}
	}
}

func TestAMergeAffectsOnlyTheFrontOfALongLine(t *testing.T) {
	rest := strings.Repeat("green ", 9) + strings.Repeat("new ", 90)
	urgent, others := train.Affected(lineOf("green "+rest), lineOf("merged "+rest))
	if !slices.Equal(urgent, []int{2, 11}) || !slices.Equal(others, []int{3, 4, 5, 6, 7, 8, 9, 10}) {
		t.Errorf("the urgent cars are %v, and the others %v", urgent, others)
	}
}
