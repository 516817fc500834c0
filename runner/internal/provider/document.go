package provider

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
)

// table is an object of JSON or TOML. It keeps the settings that Drover does not know.
type table map[string]any

// at returns the table below t, or nil.
func (t table) at(path ...string) table {
	for _, key := range path {
		t, _ = t[key].(map[string]any)
	}
	return t
}

// make returns the table below t, which it adds if need be.
func (t table) make(path ...string) table {
	for _, key := range path {
		if t.at(key) == nil {
			t[key] = map[string]any{}
		}
		t = t.at(key)
	}
	return t
}

func (t table) text(key string) string {
	text, _ := t[key].(string)
	return text
}

func (t table) texts(key string) []string {
	list, _ := t[key].([]any)
	var texts []string
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// layers are tables of which later ones win.
type layers []table

func (l layers) at(path ...string) layers {
	var below layers
	for _, t := range l {
		if found := t.at(path...); found != nil {
			below = append(below, found)
		}
	}
	return below
}

// merged returns a table for reading, with the winning value of each key.
func (l layers) merged() table {
	all := table{}
	for _, t := range l {
		maps.Copy(all, t)
	}
	return all
}

func (l layers) text(key string) string { return l.merged().text(key) }

func (l layers) keys() []string { return slices.Sorted(maps.Keys(l.merged())) }

func (l layers) remove(keys ...string) {
	for _, t := range l {
		for _, key := range keys {
			delete(t, key)
		}
	}
}

// document is a file of which the agent gets a copy. The copy has no comments,
// where people keep their former keys.
type document struct {
	table
	exists bool
}

// read returns a file's settings, in which changes are for the agent's copy.
func (p *plan) read(path string) table {
	content, err := os.ReadFile(path)
	d := &document{exists: err == nil}
	d.table = p.parse(path, string(content))
	p.documents[path] = d
	return d.table
}

func (p *plan) readAll(paths []string) layers {
	var all layers
	for _, path := range paths {
		all = append(all, p.read(path))
	}
	return all
}

func (p *plan) parse(name, text string) table {
	t, err := decode(name, text)
	if err != nil || t == nil {
		// A parser's own words may quote a key.
		p.fail("%s has a syntax error", name)
		return table{}
	}
	return t
}

// peek returns what a file holds, or nothing if it is missing or half written.
func peek(path string) table {
	content, _ := os.ReadFile(path)
	t, _ := decode(path, string(content))
	return t
}

func decode(name, text string) (table, error) {
	t := table{}
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if text == "" || isTOML(name) {
		return t, toml.Unmarshal([]byte(text), &t)
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	err = decoder.Decode(&t)
	return t, err
}

func isTOML(name string) bool { return filepath.Ext(name) == ".toml" }

func (p *plan) encode(name string, t table) []byte {
	marshal := json.Marshal
	if isTOML(name) {
		marshal = toml.Marshal
	}
	content, err := marshal(t)
	if err != nil {
		p.fail("%s cannot be copied: %w", name, err)
	}
	return append(content, '\n')
}

// replace shows the agent t in place of a file.
func (p *plan) replace(path string, t table) {
	_, err := os.Stat(path)
	p.documents[path] = &document{table: t, exists: err == nil}
}

func (p *plan) writeDocuments() {
	for path, d := range p.documents {
		if d.exists || len(d.table) > 0 {
			p.access.Files[path] = p.encode(path, d.table)
		}
	}
}
