package coder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// skills returns the user's skills, each by itself. Their folders stay the agent's
// own, since Codex installs its built-in skills beside them.
func (c Coder) skills() []string {
	var skills []string
	for _, folder := range c.locateAll(c.preset.skillFolders) {
		entries, _ := os.ReadDir(folder) // Most users have none.
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			_, err := os.Stat(filepath.Join(path, "SKILL.md"))
			// A link is followed only to a skill, and a folder may also be a group of them.
			if !strings.HasPrefix(entry.Name(), ".") && (err == nil || entry.IsDir()) {
				skills = append(skills, path)
			}
		}
	}
	return skills
}

// isInSkill reports whether path, which has no link in it, is one of the skills' files.
func (c Coder) isInSkill(path string) bool {
	return slices.ContainsFunc(c.skills(), func(skill string) bool {
		target, err := filepath.EvalSymlinks(skill)
		return err == nil && strings.HasPrefix(path+"/", target+"/")
	})
}
