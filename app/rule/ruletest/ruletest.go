// Package ruletest holds a list of rules to its written order. It proves each row
// by changing the list in the running test: without the rule, and with the rule
// after the next one, the row's story must fail.
package ruletest

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// T is the part of testing.T that a story may use.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Row is the contract of one rule.
type Row struct {
	// Rule is the name of its function.
	Rule string
	// Before says why it comes before the next rule. Free says instead why that
	// does not matter. The last rule of a list has neither.
	Before, Free string
	// Story sets up a case that the rule applies to, and checks what comes of it.
	// With Before, the next rule must apply to that case too.
	Story func(T)
}

// Check fails unless the rows name the list's rules in order, and each holds. It
// changes the list while it runs, so the test must not be a parallel one.
func Check[Rule any](t *testing.T, list *[]Rule, rows []Row) {
	t.Helper()
	var listed, written []string
	for _, rule := range *list {
		listed = append(listed, nameOf(rule))
	}
	for _, row := range rows {
		written = append(written, row.Rule)
	}
	if !slices.Equal(listed, written) {
		t.Errorf("each rule needs a row here, in the same order\nthe rules: %v\n the rows: %v", listed, written)
		for _, row := range rows {
			t.Run(row.Rule, func(t *testing.T) { row.Story(t) })
		}
		return
	}
	for i, row := range rows {
		t.Run(row.Rule, func(t *testing.T) {
			row.Story(t)
			checkDropped(t, list, i, row)
			if i+1 < len(rows) {
				checkSwapped(t, list, i, row)
			}
		})
	}
}

func checkDropped[Rule any](t *testing.T, list *[]Rule, at int, row Row) {
	t.Helper()
	dropped := slices.Delete(slices.Clone(*list), at, at+1)
	if failureWith(list, dropped, row.Story) == nil {
		t.Error("the story passes without the rule, so it must check what the rule does")
	}
}

func checkSwapped[Rule any](t *testing.T, list *[]Rule, at int, row Row) {
	t.Helper()
	swapped := slices.Clone(*list)
	slices.Reverse(swapped[at : at+2])
	next := nameOf((*list)[at+1])
	switch failure := failureWith(list, swapped, row.Story); {
	case (row.Before == "") == (row.Free == ""):
		t.Errorf("the row must say either why the rule comes Before %s, or why their order is Free", next)
	case row.Before != "" && failure == nil:
		t.Errorf("the story passes with %s first, so it must set up a case that both rules apply to", next)
	case row.Free != "" && failure != nil:
		t.Errorf("the order is not free: with %s first, %v", next, failure)
	}
}

// failureWith tells how a story fails while the list has other rules. A panic counts.
func failureWith[Rule any](list *[]Rule, other []Rule, story func(T)) (failure any) {
	original := *list
	*list = other
	defer func() {
		*list = original
		failure = recover()
	}()
	story(trial{})
	return nil
}

// trial ends a story at its first failure.
type trial struct{}

func (trial) Helper() {}

func (trial) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func nameOf[Rule any](rule Rule) string {
	name := runtime.FuncForPC(reflect.ValueOf(rule).Pointer()).Name()
	return name[strings.LastIndex(name, ".")+1:]
}
