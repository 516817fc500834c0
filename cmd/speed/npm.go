package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/drover/drover/infra/sim/hub"
	"github.com/drover/drover/infra/sim/registry"
)

// object is a part of one of npm's files.
type object map[string]any

// lockfile is package-lock.json. It has the packages by their folders, and the project itself as "".
type lockfile struct {
	Version  int               `json:"lockfileVersion"`
	Packages map[string]object `json:"packages"`
}

// tinyApp is an installed project with one dependency.
var tinyApp = fstest.MapFS{
	"package-lock.json":               {Data: []byte(`{"packages": {"": {"dependencies": {"greet": "1.0.0"}}, "node_modules/greet": {"version": "1.0.0"}}}`)},
	"node_modules/greet/package.json": {Data: []byte(`{"name": "greet", "version": "1.0.0"}`)},
}

// npmWorkspace returns the files of a workspace whose members, from app0 on, each have
// their own copy of an installed project's packages. Those come from the registry.
func (w *world) npmWorkspace(from *registry.Registry, installed fs.FS, members int) (hub.Files, error) {
	app, err := republish(from, installed)
	if err != nil {
		return nil, err
	}
	root := object{"workspaces": []string{"app*"}, "scripts": object{"test": "test -d app0/node_modules"}}
	lock := lockfile{Version: 3, Packages: map[string]object{"": root}}
	documents := map[string]any{"package.json": root, "package-lock.json": lock}
	for i := range members {
		member := fmt.Sprint("app", i)
		for dir, entry := range app.Packages {
			lock.Packages[path.Join(member, dir)] = entry
		}
		manifest := object{"name": member, "dependencies": app.Packages[""]["dependencies"]}
		documents[member+"/package.json"] = manifest
		lock.Packages[member] = manifest
		lock.Packages["node_modules/"+member] = object{"resolved": member, "link": true}
	}

	settings := fmt.Sprintf("registry=%s\naudit=false\nupdate-notifier=false\nlogs-dir=%s\nlogs-max=1000\n", from.URL, w.npmLogs())
	files := hub.Files{".npmrc": settings, ".gitignore": "node_modules\n"}
	for name, document := range documents {
		text, err := json.MarshalIndent(document, "", "  ")
		if err != nil {
			return nil, err
		}
		files[name] = string(text)
	}
	// A job may reach a registry on loopback only if the runner's own settings name it.
	return files, errors.Join(os.MkdirAll(w.path("home"), 0o700), os.WriteFile(w.path("home", ".npmrc"), []byte(settings), 0o600))
}

// republish returns an installed project's lockfile, as it is with its packages in the registry.
func republish(to *registry.Registry, installed fs.FS) (lockfile, error) {
	var lock lockfile
	text, err := fs.ReadFile(installed, "package-lock.json")
	if err != nil {
		return lock, err
	}
	if err := json.Unmarshal(text, &lock); err != nil {
		return lock, err
	}
	for dir, entry := range lock.Packages {
		if dir == "" {
			continue
		}
		files, err := fs.Sub(installed, dir)
		if err != nil {
			return lock, err
		}
		dist, err := to.Publish(files)
		if err != nil {
			return lock, fmt.Errorf("publish %s: %w", dir, err)
		}
		entry["resolved"] = dist.Tarball
		entry["integrity"] = dist.Integrity
	}
	return lock, nil
}

func (w *world) npmLogs() string { return w.path("shared", "npm") }

// npmRuns counts the times that an npm command has run, by npm's own logs.
func (w *world) npmRuns(command string) (runs int, err error) {
	logs, err := os.ReadDir(w.npmLogs())
	if err != nil {
		return 0, err
	}
	for _, log := range logs {
		text, err := os.ReadFile(filepath.Join(w.npmLogs(), log.Name()))
		if err != nil {
			return 0, err
		}
		runs += strings.Count(string(text), " verbose title npm "+command)
	}
	return runs, nil
}
