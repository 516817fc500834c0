package hub

import "slices"

const restriction = "You're not authorized to push to this branch."

// admits reports whether a restriction on who can push lets this account through.
func (rules Rules) admits(a *account) bool {
	return !rules.Restricted || a != nil && slices.Contains(rules.Bypass, a.login)
}

// protectionGraph is what anyone may know of a branch's classic protection.
func (c *call) protectionGraph(r *repo, branch string) object {
	rules := r.rulesOn(branch)
	if !rules.Classic {
		return nil
	}
	return object{
		"requiredStatusCheckContexts":    append([]string{}, rules.RequiredChecks...),
		"requiresConversationResolution": rules.ResolveThreads,
		"requiresSignatures":             rules.Signatures, "viewerCanPush": rules.admits(c.who.account),
	}
}

// protectionJSON is the part of it that comes with a branch. Rulesets do not show here.
func (r *repo) protectionJSON(branch string) object {
	rules := r.rulesOn(branch)
	level := "off"
	contexts := []string{}
	if rules.Classic && len(rules.RequiredChecks) > 0 {
		level = "everyone"
		contexts = rules.RequiredChecks
	}
	checks := each(contexts, func(name string) object { return object{"context": name, "app_id": nil} })
	return object{"enabled": rules.Classic, "required_status_checks": object{"enforcement_level": level, "contexts": contexts, "checks": checks}}
}
