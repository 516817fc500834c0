package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// dataDir is where one part of Drover keeps its files unless told otherwise.
func dataDir(part string) (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if data == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("choose a folder with --dir: %w", err)
		}
		data = filepath.Join(home, ".local", "share")
	}
	return filepath.Join(data, "drover", part), nil
}
