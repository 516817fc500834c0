package demo

import "github.com/drover/drover/app/project"

// showProject reads the story's items back from GitHub, as the maintainer sees them.
func (w *world) showProject(threads []*thread) error {
	heading := "\nGitHub Projects has followed them:\n"
	for _, t := range threads {
		items, err := w.hub.As(maintainer).ProjectItems(t.repo, t.number)
		if err != nil {
			return err
		}
		for _, item := range items {
			value := func(role project.Role) string { return item.Values[role.FieldName()] }
			w.print("%s  %-*s %-12s %s  %s", heading, w.nameWidth(), t.name(), value(project.RoleLane), value(project.RolePriority), t.title)
			heading = ""
		}
	}
	return nil
}
