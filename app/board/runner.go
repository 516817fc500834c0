package board

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// Runner is a runner as one repository sees it.
type Runner struct {
	job.Runner
	// Preflight is how setup or the gate fails there on the clean base, if it does.
	Preflight *job.Failure
}

// Suits reports whether a runner can do the job now.
func (j Job) Suits(runner Runner, now time.Time) bool {
	return !requireRunner(j, Load{Runners: []Runner{runner}}, now).Holds()
}

// runnerPatience is how long a job may lack a runner that could take it, as during a restart. Then its card is blocked,
// so that someone is told.
//
//drover:limit cards
const runnerPatience = 15 * time.Minute

// awaitRunner makes a block of a wait for the operator that lasts.
func awaitRunner(candidate Job, load Load, now time.Time) WaitReason {
	wait := requireRunner(candidate, load, now)
	endsByItself := !wait.Until.IsZero()
	if !wait.Holds() || wait.Class != "" || endsByItself {
		return wait
	}
	wait.Since = cmp.Or(candidate.WaitReason.Since, now)
	if end := wait.Since.Add(runnerPatience); now.Before(end) {
		wait.Until = end
		return wait
	}
	wait.Class = rule.BlockNoRunner
	wait.Reason = fmt.Sprintf("No runner has been able to take the job for over %.0f minutes.", runnerPatience.Minutes())
	return wait
}

// requireRunner sifts the runners that are online, and names the first need that none meets.
func requireRunner(candidate Job, load Load, now time.Time) WaitReason {
	order := candidate.Order
	var last []Runner
	left := load.Runners
	noneLeft := func(keep func(Runner) bool) bool {
		last = left
		left = slices.DeleteFunc(slices.Clone(left), func(r Runner) bool { return !keep(r) })
		return len(left) == 0
	}
	switch {
	case len(left) == 0:
		return waitFor("Waiting for a runner: none is online for this repository. The operator starts one with `drover runner`.")
	case noneLeft(func(r Runner) bool { return slices.Contains(r.Kinds, order.Kind) }):
		return waitFor("Waiting for the operator to upgrade a runner: none that is online does %s jobs.", order.Kind)
	case noneLeft(func(r Runner) bool { return hasLabels(r.Runner, order.RunsOn) }):
		return waitFor("Waiting for the operator to start a runner labelled %s, as the policy requires.", prose.Quoted(order.RunsOn))
	case noneLeft(func(r Runner) bool { return !order.Kind.NeedsCoder() || len(r.coders(order)) > 0 }):
		return awaitCoder(last, order)
	case noneLeft(func(r Runner) bool { return order.Solve.Only != job.FusionRung || r.Fusion }):
		return waitFor("Waiting for the operator to give a runner a `fusion` endpoint in its settings.")
	case noneLeft(func(r Runner) bool { return r.Paused == "" }):
		return waitFor("Waiting for the operator to see to runner `%s`, which takes no jobs: %s.", last[0].Name, last[0].Paused)
	case noneLeft(func(r Runner) bool { return !order.Preflight || r.Preflight == nil }):
		return WaitReason{
			Class: rule.BlockPreflight, Reason: fmt.Sprintf("No runner can build on the base. On `%s`, %s", last[0].Name, last[0].Preflight.Reason), Output: last[0].Preflight.Output,
			NextAction: "Waiting for someone to mend the base, the policy or the runner. " +
				"Work then resumes by itself, and `/drover retry` tries at once. A card of priority 0 starts regardless.",
		}
	case noneLeft(func(r Runner) bool { return !order.Kind.NeedsCoder() || r.hasRested(order, now) }):
		return awaitRest(last, order)
	}
	return WaitReason{}
}

func hasLabels(runner job.Runner, required []string) bool {
	return !slices.ContainsFunc(required, func(label string) bool { return !forge.Labels(runner.Labels).Has(label) })
}

// awaitCoder is for runners of which none has a coder that the order admits.
func awaitCoder(runners []Runner, order job.Order) WaitReason {
	if order.Coder == "" {
		return waitFor("Waiting for the operator to start a runner with a coder of tier %d or above.", max(order.Tier, 1))
	}
	var coders []job.Coder
	for _, runner := range runners {
		coders = append(coders, runner.Coders...)
	}
	return WaitReason{
		Class:      rule.BlockSpec,
		Reason:     unknownCoder(order.Coder, coders),
		NextAction: "Waiting for someone with write access to correct the label, or for the operator to start a runner with that coder.",
	}
}

func (r Runner) coders(order job.Order) []job.Coder {
	return slices.DeleteFunc(slices.Clone(r.Coders), func(coder job.Coder) bool { return !order.Admits(coder) })
}

func (r Runner) hasRested(order job.Order, now time.Time) bool {
	return slices.ContainsFunc(r.coders(order), func(coder job.Coder) bool { return coder.Rest == nil || !now.Before(coder.Rest.Until) })
}

// awaitRest tells of the coder that will be back first, leaving those that need a
// person for last.
func awaitRest(runners []Runner, order job.Order) WaitReason {
	type resting struct {
		job.Coder
		runner string
	}
	var all []resting
	for _, runner := range runners {
		for _, coder := range runner.coders(order) {
			all = append(all, resting{coder, runner.Name})
		}
	}
	slices.SortStableFunc(all, func(a, b resting) int { return a.Rest.Until.Compare(b.Rest.Until) })
	coder := all[max(slices.IndexFunc(all, func(r resting) bool { return r.Rest.Cause == job.RateLimited }), 0)]

	wait := WaitReason{Until: all[0].Rest.Until}
	switch until := prose.ClockTime(coder.Rest.Until); coder.Rest.Cause {
	case job.LoggedOut:
		wait.Class = rule.BlockAuth
		wait.Reason = fmt.Sprintf("Coder `%s` on runner `%s` is not logged in.", coder.Name, coder.runner)
		wait.NextAction = "Waiting for the operator to log the coder in. Work then resumes by itself."
	case job.ModelRefused:
		wait.NextAction = fmt.Sprintf("Waiting until %s: the provider of coder `%s` refused its model. The operator can choose another.", until, coder.Name)
	default:
		wait.NextAction = fmt.Sprintf("Waiting until %s, when the rate limit of coder `%s` resets.", until, coder.Name)
	}
	return wait
}
