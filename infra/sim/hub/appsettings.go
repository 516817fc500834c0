package hub

import "net/http"

func (h *Hub) appNamed(slug string) *app {
	return first(h.apps, func(a *app) bool { return a.slug == slug })
}

// isInSettingsOf reports whether an App's pages are among an organisation's settings. With no name, those are a person's.
func (h *Hub) isInSettingsOf(a *app, org string) bool {
	if a.owner.kind != kindOrg {
		return org == ""
	}
	return h.account(org) == a.owner
}

// advancedPage is where an App's owner makes it public, or deletes one that is installed nowhere.
func (h *Hub) advancedPage(w http.ResponseWriter, r *http.Request) error {
	a := h.appNamed(r.PathValue("slug"))
	if a == nil || !h.isInSettingsOf(a, r.PathValue("org")) {
		return errNotFound
	}
	switch r.PostFormValue("change") {
	case "public":
		a.private = false
	case "delete":
		if a == h.app && len(h.installations) > 0 {
			return unprocessable("The simulated GitHub deletes no App that is installed.")
		}
		h.apps = without(h.apps, a)
		return pages.ExecuteTemplate(w, "done", a.name+" was deleted.")
	}
	return pages.ExecuteTemplate(w, "advanced", object{"Name": a.name, "Private": a.private})
}
