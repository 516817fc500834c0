package job

// Guest describes someone else's pull request, for a job that works on it. Such a job
// only adds commits: it rewords none, and leaves the title and the description alone.
//
// Its commit goes to StagingRef. The relay sees only the two ends of a push, and so
// cannot tell whether that moves a branch forward. The service has GitHub check that.
type Guest struct {
	Author string `json:"author"`
	// Foreign is true when anyone untrusted has had a hand in its text or its code.
	// The job then gets none of the runner's grants.
	Foreign bool `json:"foreign,omitempty"`
	// BotsUpdate is true when that is only a bot under adopt.bots. Setup on the base then
	// keeps its own grant, or no update could be installed beside private packages.
	BotsUpdate bool `json:"bots_update,omitempty"`
}

// IsForeign reports whether the job works on a pull request that is not all trusted people's.
func (o Order) IsForeign() bool { return o.Guest != nil && o.Guest.Foreign }

// IsStrangers reports whether the job is foreign, and no update of a bot that the policy names.
func (o Order) IsStrangers() bool { return o.IsForeign() && !o.Guest.BotsUpdate }
