package board

// The lists of news and of rules, for the tests of their order.
var (
	ResultNews   = &resultNews
	CommandNews  = &commandNews
	ApprovalNews = &approvalNews

	EndingRules  = &endingRules
	RefineRules  = &refineRules
	StartRules   = &startRules
	BuildRules   = &buildRules
	AdoptedRules = &adoptedRules
	PullRules    = &pullRules
	TaskRules    = &taskRules
	PlanRules    = &planRules
	EpicRules    = &epicRules
)
