package chore

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/drover/drover/app/job"
)

// Survey is what a fresh checkout of the base holds. It is taken before setup
// and the gate run, since they may add to it.
type Survey struct {
	order job.Order
	ci    ci
	// These are the files of each sort that are there.
	instructions, policies, forms []string
	// formPathTaken is true when something is where the form would go.
	formPathTaken bool
}

// Rehearsal is what came of running the base's commands.
type Rehearsal struct {
	Base job.SHA
	// Setup and Gate are the command lines, and Outcome that of the last to run.
	Setup, Gate string
	Outcome     job.Gate
	// Cause is the fault of the machine that a failure shows, if any.
	Cause string
	// Offer is the commands as lines of a policy, if a coder has worked them out.
	Offer string
	// Leftovers are what they changed that git does not ignore.
	Leftovers []string
}

var (
	instructionFiles = []string{instructionsPath, "CLAUDE.md", "GEMINI.md", "QWEN.md", ".github/copilot-instructions.md", ".cursorrules", ".cursor/rules"}
	asksForCriteria  = regexp.MustCompile(`(?i)acceptance criteria`)
)

// Look surveys the base.
func Look(base fs.FS, order job.Order) Survey {
	templates, _ := fs.Glob(base, path.Dir(formPath)+"/*") // It fails only on a bad pattern.
	return Survey{
		order: order, ci: findCI(base, order), instructions: present(base, instructionFiles...), policies: present(base, policyPath),
		formPathTaken: len(present(base, formPath)) > 0,
		forms: slices.DeleteFunc(templates, func(name string) bool {
			text, _ := fs.ReadFile(base, name) // What cannot be read is no form.
			return !asksForCriteria.Match(text)
		}),
	}
}

// Onboard proposes what the base lacks, where adding it is safe.
func (s Survey) Onboard(tried Rehearsal, ignores Ignores) *Proposal {
	p := &Proposal{}
	p.observe("Base", job.Sound, "The runner fetched %s, at %s.", spans(s.order.Base), tried.Base.Short())
	tried.report(p)
	s.ci.report(p, s.order)
	s.proposeInstructions(p, tried, ignores)
	proposeIgnoring(p, tried.Leftovers, ignores)
	s.proposePolicy(p, tried, ignores)
	s.proposeForm(p, ignores)
	if s.order.Chore.NamedBase && slices.ContainsFunc(p.additions, func(more addition) bool { return more.path == policyPath || more.path == formPath }) {
		p.observe("Base", job.Undecided, "Policies and issue forms count only on the default branch. If %s is another, carry them over.", spans(s.order.Base))
	}
	return p
}

func (r Rehearsal) passed() bool { return r.Outcome.Verdict == job.Passed }

func (r Rehearsal) report(p *Proposal) {
	const topic = "Gate"
	switch ran := spans(r.Outcome.Command); r.Outcome.Verdict {
	case job.Passed:
		if r.Setup != "" {
			p.observe("Setup", job.Sound, "%s passes in a fresh checkout.", spans(r.Setup))
		}
		p.observe(topic, job.Sound, "%s passes on the base.", ran)
		if r.Offer != "" {
			p.observe("Commands", job.Undecided, "A coder worked them out. If they are right, keep these lines in `%s`.", policyPath)
			p.Checkup[len(p.Checkup)-1].Output = r.Offer
		}
		return
	case job.GateOff:
		p.observe(topic, job.Sound, "The policy asks for none.")
	case job.GateNotFound:
		p.observe(topic, job.Undecided, "None was found, so nothing checks a coder's work. Set `gate` in the policy to the command that tests this repository.")
	case job.Failed:
		if r.Cause != "" {
			ran += " (" + r.Cause + ")"
		}
		p.observe(topic, job.Undecided, "%s fails on the base, which holds builds up. Mend the base, give the runner what it lacks, or set `setup` and `gate` in the policy.", ran)
	default:
		p.observe(topic, job.Undecided, "%s was stopped before it gave a verdict. Choose a quicker command, or raise `timeouts` in the policy.", ran)
	}
	p.Checkup[len(p.Checkup)-1].Output = r.Outcome.Output
}

// proposeInstructions writes down only what has just been seen to work.
func (s Survey) proposeInstructions(p *Proposal, tried Rehearsal, ignores Ignores) {
	const topic = "Instructions"
	switch {
	case slices.Contains(s.instructions, instructionsPath):
		p.observe(topic, job.Sound, "Agents have `%s`.", instructionsPath)
	case len(s.instructions) > 0:
		p.observe(topic, job.Undecided, "Only some agents read %s. If you use others, add an `%s` that points there.", spans(s.instructions...), instructionsPath)
	case !tried.passed():
		p.observe(topic, job.Undecided, "There is no `%s`. Write one that says how to build and test, and what a newcomer would get wrong.", instructionsPath)
	case p.add(topic, addition{path: instructionsPath, text: instructionsText(tried)}, ignores):
		p.observe(topic, job.Mended, "`%s` gives the commands that passed. Add your conventions to it.", instructionsPath)
	}
}

var (
	// agentScratch is what agents keep for one user. Their folders as a whole may hold settings to share.
	agentScratch = []string{".claude/settings.local.json", ".claude/worktrees/", ".aider.chat.history.md", ".aider.input.history"}
	// caches are the leftovers that are never source.
	caches = []string{"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".venv", ".tox", ".gradle"}
)

func proposeIgnoring(p *Proposal, leftovers []string, ignores Ignores) {
	const topic = "Scratch files"
	patterns := slices.DeleteFunc(slices.Clone(agentScratch), ignores)
	var doubtful []string
	for _, leftover := range leftovers {
		if name := path.Base(leftover); !slices.Contains(caches, name) {
			doubtful = append(doubtful, leftover)
		} else if !slices.Contains(patterns, name+"/") {
			patterns = append(patterns, name+"/")
		}
	}
	switch {
	case len(patterns)+len(doubtful) == 0:
		p.observe(topic, job.Sound, "Git ignores those of agents, and setup and the gate leave none.")
	case len(patterns) > 0 && p.add(topic, addition{path: ".gitignore", heading: "# Scratch files of coding agents and tools", lines: patterns}, ignores):
		p.observe(topic, job.Mended, "`.gitignore` gains %s.", spans(patterns...))
	}
	if doubtful != nil {
		p.observe(topic, job.Undecided, "Setup or the gate writes %s. Ignore what is not source, or a coder who runs them commits it.", spans(doubtful...))
	}
}

func (s Survey) proposePolicy(p *Proposal, tried Rehearsal, ignores Ignores) {
	const topic = "Policy"
	if s.order.Chore.HasPolicy || len(s.policies) > 0 {
		p.observe(topic, job.Sound, "The repository has `%s`.", policyPath)
	} else if p.add(topic, addition{path: policyPath, text: policyText(s.order, tried, s.ci)}, ignores) {
		p.observe(topic, job.Mended, "`%s` changes nothing yet, and shows the main choices.", policyPath)
		p.observe("Merging", job.Undecided, "`merge.auto` in the policy says whether Drover merges green pull requests by itself. It is off unless you turn it on.")
	}
}

func (s Survey) proposeForm(p *Proposal, ignores Ignores) {
	const topic = "Issue form"
	switch {
	case len(s.forms) > 0:
		p.observe(topic, job.Sound, "Acceptance criteria are asked for in %s.", spans(s.forms...))
	case !s.order.Chore.NeedsCriteria && !s.order.Chore.NeedsFiles:
		p.observe(topic, job.Sound, "None is needed: the policy asks for no criteria and no files, so issues are built as people write them.")
	case s.formPathTaken:
		p.observe(topic, job.Undecided, "`%s` does not ask for acceptance criteria. `drover lint` shows whether an issue from it is ready to build.", formPath)
	case p.add(topic, addition{path: formPath, text: formText(*s.order.Chore)}, ignores):
		p.observe(topic, job.Mended, "`%s` asks for all that the Ready gate does.", formPath)
	}
}
