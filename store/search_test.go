package store_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/drover/drover/app/board"
	"github.com/drover/drover/app/query"
	"github.com/drover/drover/app/rule"
)

func TestSearchFindsACardAsPeopleNameIt(t *testing.T) {
	const long = "Fix `parse`/`print`: don't drop the user's \"draft\" (again!) when 100% of a_b is read, or C++ is not — at all?"
	onBothDesks(t, func(d *desk) {
		for _, card := range []board.Card{
			{Key: numbered(3).Key, Lane: board.Cancelled, Title: long},
			{Key: numbered(5).Key, Lane: board.Done, Title: "Straße, οδος, kapı", Pull: 60},
			{Key: numbered(57).Key, Lane: board.Ready, Title: "Read axb in C"},
			{Key: numbered(58).Key, Lane: board.Backlog, Title: "Follow up on #57 and globex/lib#5"},
		} {
			d.OK(d.commit(board.Decision{Card: card}))
		}
		var most strings.Builder
		for letter := range query.MaxSearch / 2 {
			most.WriteString(string(rune('一'+letter)) + " ")
		}
		for search, want := range map[string]string{
			long:                  "[3]",
			strings.ToUpper(long): "[3]",
			"“Fix parse/print: don’t drop the user’s “draft” (again!) wh…”\r\n": "[3]",
			long + " #3": "[3]",
			"Any title · Issue #3 · acme/app · GitHub":       "[3]",
			"Other by someone · Pull Request #60 · acme/app": "[5]",
			"STRASSE ΟΔΟΣ KAPI":                              "[5]",
			"a_b":                                            "[3]",
			"c++":                                            "[3]",
			"%":                                              "[3]",
			"?":                                              "[3]",
			"#57":                                            "[57]",
			"(#5)":                                           "[5]",
			"57":                                             "[57 58]",
			"#60":                                            "[5]",
			"follow #57":                                     "[58]",
			" ACME/App#3 ":                                   "[3]",
			"app#3":                                          "[3]",
			"acme/app #3":                                    "[3]",
			"acme/app\n#57\n":                                "[57]",
			"acme/app / #3":                                  "[3]",
			"globex/app #3":                                  "[]",
			"https://drover.example/cards/acme/app/3":      "[3]",
			"http://127.0.0.1:8080/cards/acme/app/57/diff": "[57]",
			"pp#3":         "[]",
			"globex/app#3": "[]",
			"globex/lib#5": "[58]",
			"#99999999999": "[]",
			"https://github.com/acme/app/issues/57#issuecomment-1": "[57]",
			"<HTTPS://ghes.example/Acme/App/pull/60/files?w=1>":    "[5]",
			"github.com/acme/app/issues/3":                         "[3]",
			"https://github.com/globex/app/issues/3":               "[]",
			"\x00\xff":                                             "[]",
			most.String():                                          "[]",
		} {
			page, err := d.queries().Cards(d.Context(), operator, query.CardsQuery{Text: search})
			d.OK(err)
			d.Expect(search, numbersOf(page.Cards), want)
		}

		_, err := d.queries().Cards(d.Context(), operator, query.CardsQuery{Text: most.String() + "x"})
		d.Expect("a longer text", err, "text takes up to 600 characters")

		for search, want := range map[string]string{"": "[backlog ready in_progress in_review done]", "read": "[ready cancelled]"} {
			columns, err := d.queries().Columns(d.Context(), operator, query.CardsQuery{Text: search})
			d.OK(err)
			var lanes []board.Lane
			for _, column := range columns {
				lanes = append(lanes, column.Lane)
			}
			d.Expect("the lanes for "+search, lanes, want)
		}
	})
}

func TestNoNeedCrowdsOutAnother(t *testing.T) {
	onBothDesks(t, func(d *desk) {
		d.put(1, board.InReview, board.Status{Person: true})
		d.put(2, board.InProgress, board.Status{Block: &rule.Block{Class: rule.BlockQuestion}})
		d.put(3, board.Ready, board.Status{Block: &rule.Block{Class: rule.BlockTransient}})
		for number := 4; number <= 6; number++ {
			d.put(number, board.Ready, board.Status{Block: &rule.Block{Class: rule.BlockNoDiff}})
		}
		every := []query.NeedGroup{query.NeedsAnswer, query.NeedsUnblocking, query.NeedsReview}
		expect := func(want string, in query.CardsQuery, listed ...query.NeedGroup) map[query.NeedGroup]query.NeedPage {
			d.Helper()
			pages, err := d.queries().Needs(d.Context(), operator, in, listed...)
			d.OK(err)
			var got []string
			for _, need := range every {
				got = append(got, fmt.Sprint(numbersOf(pages[need].Cards), " of ", pages[need].Total))
			}
			d.Expect("the needs", strings.Join(got, ", "), want)
			return pages
		}
		first := expect("[2] of 1, [6 5] of 3, [1] of 1", query.CardsQuery{Recent: true, Limit: 2}, every...)
		expect("[] of 1, [4] of 3, [] of 1", query.CardsQuery{Recent: true, After: first[query.NeedsUnblocking].Next}, query.NeedsUnblocking)
		expect("[] of 0, [5] of 1, [] of 0", query.CardsQuery{Text: "#5"}, every...)
	})
}
