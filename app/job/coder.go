package job

import "strings"

// Admits reports whether a coder may do the job. A name counts instead of the tier.
func (o Order) Admits(coder Coder) bool {
	if o.Coder != "" {
		return strings.EqualFold(coder.Name, o.Coder)
	}
	return max(coder.Tier, 1) >= o.Tier
}
