package prompt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/process"
)

// maxRemark bounds a reason, a reply and a finding, in bytes.
const maxRemark = 2000

var (
	stateWord = regexp.MustCompile("(?is)^[*_`]*(done|declined)[*_`]*[ \\t✓✔✅]*(?:$|[-–—:;,.!(|\\n]|\\bbecause\\b)(.*)$")
	hedge     = regexp.MustCompile(`(?i)\?|\b(but|except|however|although|partly|partial|partially|in part|mostly|almost|nearly|probably|maybe|` +
		`hopefully|i think|i believe|should work|not yet|for now|pending|untested|unverified|not (tested|verified|run|sure|really|quite)|to-?do)\b|^(ish|if|unless|once|assuming|provided)\b`)
)

// ReadLedger applies the rows of a reply to what the coder has said before. The
// ledger stays empty until the coder has written a row for some requirement.
func ReadLedger(ledger []job.Disposition, requirements []job.Requirement, messages []string) []job.Disposition {
	for _, row := range rows(messages) {
		at := slices.IndexFunc(requirements, func(r job.Requirement) bool { return r.ID == row.id })
		if at < 0 {
			continue
		}
		if ledger == nil {
			for _, r := range requirements {
				ledger = append(ledger, job.Disposition{ID: r.ID, State: job.Open})
			}
		}
		ledger[at] = disposition(row)
	}
	return ledger
}

func disposition(r row) job.Disposition {
	d := job.Disposition{ID: r.id, State: job.Open}
	match := stateWord.FindStringSubmatch(r.text)
	if match == nil {
		return d
	}
	remark := oneLine(strings.TrimLeft(match[2], "-–—: "))
	switch done := strings.EqualFold(match[1], "done"); {
	case done && !hedge.MatchString(remark):
		d.State = job.Done
	case !done && remark != "":
		d.State, d.Reason = job.Declined, process.First(remark, maxRemark)
	}
	return d
}

// StillOpen returns the requirements that a ledger leaves open.
func StillOpen(ledger []job.Disposition, requirements []job.Requirement) []job.Requirement {
	var open []job.Requirement
	for i, d := range ledger {
		if d.State == job.Open {
			open = append(open, requirements[i])
		}
	}
	return open
}

// MissingLedger asks for the ledger alone.
func MissingLedger(requirements []job.Requirement) string {
	var p page
	p.heading("Missing ledger")
	p.say("Your reply had no ledger. Change no files. %s", ledgerRule)
	p.requirements(requirements)
	return p.String()
}

// OpenRequirements sends these back to the coder.
func OpenRequirements(open []job.Requirement) string {
	var p page
	p.heading("Open requirements")
	p.say("These are neither done nor declined with a reason. Finish them now. %s", ledgerRule)
	p.requirements(open)
	p.say("If your summary is no longer true, end with a new `## Summary` of the whole work, in the same form.")
	return p.String()
}
