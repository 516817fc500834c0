package hub

import "regexp"

var pullTemplate = regexp.MustCompile(`(?i)^(?:\.github/|docs/)?(pull_request_template(?:\.md|\.txt)?)$`)

// templatesGraph gives a repository's own pull request templates, or else those of
// its owner's public .github repository.
func (c *call) templatesGraph(r *repo) []object {
	own := r.pullTemplates()
	if defaults := c.repoNamed(r.owner.login + "/.github"); len(own) == 0 && defaults != nil && defaults.public {
		return defaults.pullTemplates()
	}
	return own
}

func (r *repo) pullTemplates() []object {
	templates := []object{}
	tip := r.tip(r.defaultBranch)
	if tip == "" {
		return templates
	}
	for _, e := range r.git.Entries(r.git.Commit(tip).Tree, true) {
		if match := pullTemplate.FindStringSubmatch(e.Path); match != nil && e.Type == "blob" {
			templates = append(templates, object{"filename": match[1], "body": r.git.Blob(e.SHA)})
		}
	}
	return templates
}
