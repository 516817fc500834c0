package doctor

import (
	"context"
	"fmt"

	"github.com/drover/drover/app/notify"
)

// checkDestinations goes by what deliveries have shown, and sends nothing.
func (v *visit) checkDestinations(ctx context.Context) (findings Findings) {
	if v.Store == nil {
		return nil
	}
	destinations, err := v.Store.Destinations(ctx)
	if err != nil {
		return about(Notifications, "").problem("the destinations cannot be read: %v", err)
	}
	for _, destination := range destinations {
		d := destination.Listed()
		it := about(Notifications, d.Name)
		fix := fmt.Sprintf("Mend the receiver and run `drover notify test %s`. For a new URL, remove the destination and add it again.", d.Name)
		switch {
		case d.State == notify.Stopped:
			findings = append(findings, it.problem("%s", d.Summary).fix(fix, "")...)
		case d.IsTroubled():
			findings = append(findings, it.warning("%s", d.Summary).fix(fix, "")...)
		default:
			findings = append(findings, it.ok("%s", d.Summary)...)
		}
	}
	return findings
}
