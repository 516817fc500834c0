package board

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/drover/drover/app/forge"
	"github.com/drover/drover/app/job"
	"github.com/drover/drover/app/policy"
	"github.com/drover/drover/app/prose"
	"github.com/drover/drover/app/rule"
)

// A Choice is something that a label chooses for one card, as in base:release-2.
type Choice string

// The choices.
const (
	BaseChoice  Choice = "base"
	CoderChoice Choice = "coder"
)

// Label is the one that chooses a name.
func (c Choice) Label(name string) string { return string(c) + ":" + name }

// NameIn gives the name that a label chooses, if it is a label of this choice.
func (c Choice) NameIn(label string) (name string, found bool) {
	prefix, name, found := strings.Cut(label, ":")
	return strings.TrimSpace(name), found && strings.EqualFold(strings.TrimSpace(prefix), string(c))
}

// Choices are what trusted people's labels have chosen. An empty one leaves it to the policy.
type Choices struct {
	ChosenBase  string `json:"chosen_base,omitempty"`
	ChosenCoder string `json:"chosen_coder,omitempty"`
	// FormerBase is the ChosenBase that the card's pull request was built on, if that has changed since.
	FormerBase *string `json:"former_base,omitempty"`
}

// labels pass the choices on to the issues that a plan files.
func (c Choices) labels() (labels forge.Labels) {
	if c.ChosenBase != "" {
		labels = append(labels, BaseChoice.Label(c.ChosenBase))
	}
	if c.ChosenCoder != "" {
		labels = append(labels, CoderChoice.Label(c.ChosenCoder))
	}
	return labels
}

// takeChoices brings the choices in line with the issue's labels, and has the chosen base read.
func (d *decider) takeChoices() {
	d.card.ChosenCoder = d.choose(CoderChoice, d.card.ChosenCoder)
	base := d.choose(BaseChoice, d.card.ChosenBase)
	if d.lookup.isMissingFacts() {
		return
	}
	if base != d.ChosenBase {
		d.lookup.missingBase = &base
		return
	}
	if base != d.card.ChosenBase {
		d.changeBase(base)
	}
	former := d.card.FormerBase
	movedByHand := d.Pull.Is(forge.PullOpen) && d.Pull.Base == d.Base.Name
	if former != nil && (*former == base || movedByHand || d.Branch.Head == "" || d.startingOver()) {
		d.card.FormerBase = nil
	}
}

// choose gives the name that counts. Where the labels do not settle that, it notes why
// and keeps the known one.
func (d *decider) choose(choice Choice, known string) string {
	var names []string
	for _, label := range d.Issue.Labels {
		if name, found := choice.NameIn(label); found && (name == known && known != "" || d.labelCounts(label)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch {
	case len(names) == 0 && d.outlastsRemoval(choice, known):
		return known
	case len(names) == 0:
		return ""
	case len(names) > 1:
		d.unclear = fmt.Sprintf("The labels choose more than one %s: %s.", choice, prose.Quoted(names))
	case names[0] == "":
		d.unclear = fmt.Sprintf("The label `%s` lacks a name after its colon.", choice.Label(""))
	case choice == BaseChoice && policy.CheckBase(names[0]) != nil:
		d.unclear = fmt.Sprintf("The base that a label chooses %v.", policy.CheckBase(names[0]))
	default:
		return names[0]
	}
	return known
}

// labelCounts reports whether someone trusted has added a label. The App adds one only for such a person.
func (d *decider) labelCounts(label string) bool {
	labelling := forge.LastLabelling(d.Issue.Labellings, label)
	switch {
	case labelling.Event == "":
		d.unclear = fmt.Sprintf("GitHub's history does not show who added %s.", prose.Quoted([]string{label}))
	case labelling.Ours || d.lookup.Trusts(labelling.By):
		return true
	default:
		d.advise("%s does not count: %s, who added it, does not have write access.", prose.Quoted([]string{label}), labelling.By)
	}
	return false
}

// outlastsRemoval keeps a triager from sending a backport to the default branch.
func (d *decider) outlastsRemoval(choice Choice, known string) bool {
	for _, removal := range slices.Backward(d.Issue.Unlabellings) {
		if name, found := choice.NameIn(removal.Label); !found || name != known || known == "" {
			continue
		}
		if d.lookup.Trusts(removal.By) {
			return false
		}
		d.advise("%s still counts: %s, who removed it, does not have write access. To end it, add it and remove it again.", prose.Quoted([]string{removal.Label}), removal.By)
		return true
	}
	return false
}

func (d *decider) advise(format string, args ...any) {
	d.card.Status.Advice = append(d.card.Status.Advice, fmt.Sprintf(format, args...))
}

// changeBase lets no work go on to another base than it was begun on, since it would
// bring the old base's commits along. Only a person gives a pull request up.
func (d *decider) changeBase(base string) {
	former := d.card.ChosenBase
	d.card.ChosenBase = base
	hasBegun := d.hasBegun() || d.card.Resume != nil
	d.stopJob("the card has another base")
	switch {
	case !d.card.Kind.HasPull() || d.card.Kind == Adopted || !hasBegun || d.card.FormerBase != nil:
	case d.card.Pull != 0:
		d.card.FormerBase = &former
	default:
		d.dropWork()
	}
}

// maxListedBranches bounds the answer to a label that names none of them.
const maxListedBranches = 30

// requireChoices holds a card whose labels leave its base or its coder in doubt.
func requireChoices(s situation) step {
	const mend = "Waiting for someone with write access to correct the labels. Work then resumes by itself."
	lane := s.restingLane()
	switch base := prose.Quoted([]string{s.Base.Name}); {
	case s.unclear != "":
		held := blocked(lane, rule.Block{Class: rule.BlockSpec, Reason: s.unclear}, mend)
		if s.was.Status.Block == nil {
			held = held.until(s.now.Add(forge.SettleTime)) // The history may only be lagging.
		}
		return held
	case s.lacksChosenBase():
		held := blocked(lane, s.unknownBase(), mend).until(s.now.Add(outsideWatch))
		held.Advice = s.coderAdvice()
		return held
	case s.card.FormerBase != nil:
		block := rule.Block{Class: rule.BlockSpec, Reason: fmt.Sprintf("The card's base is now %s, and its pull request was built on another.", base)}
		return blocked(lane, block, "Waiting for someone with write access to comment `/drover retry fresh`, which builds it on %s, or to put the labels back.", base)
	}
	return pass
}

// warnOfChoices has a card in the backlog say what is wrong with its labels, before someone approves it.
func (s situation) warnOfChoices(waiting step) step {
	if s.card.Kind == Adopted {
		return waiting // It is handed back, and its labels choose nothing.
	}
	var faults []string
	if s.unclear != "" {
		faults = append(faults, s.unclear)
	}
	if s.lacksChosenBase() {
		faults = append(faults, s.unknownBase().Explanation())
	}
	faults = append(faults, s.coderAdvice()...)
	if len(faults) > 0 {
		waiting.Advice = append(waiting.Advice, faults...)
		// The branch or the runner may yet appear, and nothing tells the card of that.
		waiting.Again = rule.Sooner(waiting.Again, s.now.Add(outsideWatch))
	}
	return waiting
}

func (s situation) lacksChosenBase() bool { return s.card.ChosenBase != "" && s.Base.Head == "" }

func (s situation) unknownBase() rule.Block {
	what := fmt.Sprintf("A label chooses the base %s, which does not exist. These branches do", prose.Quoted([]string{s.Base.Name}))
	return listing(rule.BlockSpec, what, s.bases())
}

// coderAdvice is for a card without a job, since a queued one says this itself.
// While no runner is online, nothing shows that a name is wrong.
func (s situation) coderAdvice() []string {
	if s.card.ChosenCoder == "" {
		return nil
	}
	var coders []job.Coder
	for _, runner := range s.lookup.Runners() {
		coders = append(coders, runner.Coders...)
	}
	if len(coders) == 0 || slices.ContainsFunc(coders, job.Order{Coder: s.card.ChosenCoder}.Admits) {
		return nil
	}
	return []string{unknownCoder(s.card.ChosenCoder, coders)}
}

func unknownCoder(chosen string, coders []job.Coder) string {
	var names []string
	for _, coder := range coders {
		names = append(names, prose.Quoted([]string{coder.Name}))
	}
	slices.Sort(names)
	offered := cmp.Or(strings.Join(slices.Compact(names), ", "), "none")
	return fmt.Sprintf("A label chooses the coder %s, which no runner that is online offers. They offer %s.", prose.Quoted([]string{chosen}), offered)
}

// bases lists the branches that a label can choose, those first that begin as the chosen one does.
func (s situation) bases() []string {
	branches := slices.Clone(rule.Known(s.Branches, &s.lookup.missingBranches))
	branches = slices.DeleteFunc(branches, func(name string) bool { return policy.CheckBase(name) != nil })
	slices.SortStableFunc(branches, func(a, b string) int { return sharedStart(b, s.Base.Name) - sharedStart(a, s.Base.Name) })
	var rows []string
	for _, name := range branches[:min(len(branches), maxListedBranches)] {
		rows = append(rows, prose.Quoted([]string{name}))
	}
	if len(branches) > maxListedBranches {
		rows = append(rows, "and more")
	}
	return rows
}

// sharedStart counts the bytes with which two names begin alike, ignoring letter case.
func sharedStart(a, b string) (count int) {
	for count < min(len(a), len(b)) && strings.EqualFold(a[count:count+1], b[count:count+1]) {
		count++
	}
	return count
}
