// Release builds all that a release is made of. Run it at the top of a clone:
//
//	go run ./cmd/release
//
// Go takes the version from the commit's tag.
package main

import (
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// target is one archive of a release.
type target struct {
	program, os, arch string
	// binary is the program's name in the archive.
	binary string
	pack   packer
}

const lambda = "drover-lambda"

var targets = []target{
	{"drover", "linux", "amd64", "drover", tarball},
	{"drover", "linux", "arm64", "drover", tarball},
	{"drover", "darwin", "amd64", "drover", tarball},
	{"drover", "darwin", "arm64", "drover", tarball},
	{lambda, "linux", "arm64", "bootstrap", zipFile},
}

func (t target) String() string { return t.program + "_" + t.os + "_" + t.arch }

func main() {
	out := flag.String("out", filepath.Join("dist", "release"), "`folder` for the archives and checksums.txt")
	only := flag.String("only", "", fmt.Sprintf("build just this `target`, one of %v", targets))
	flag.Parse()
	wanted := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return *only != "" && t.String() != *only })
	if len(wanted) == 0 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := release(context.Background(), wanted, *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(ctx context.Context, targets []target, out string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums strings.Builder
	for _, t := range targets {
		name, archive, err := t.build(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), []byte(checksums.String()), 0o644)
}

func (t target) build(ctx context.Context) (name string, archive []byte, err error) {
	dir, err := os.MkdirTemp("", "drover-release-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	binary, args := filepath.Join(dir, t.binary), []string{"build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w"}
	if t.program == lambda {
		args = append(args, "-tags=lambda.norpc")
	}
	compile := exec.CommandContext(ctx, "go", append(args, "-o", binary, "./cmd/"+t.program)...)
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch), os.Stderr
	if err := compile.Run(); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", nil, err
	}
	archive, err = t.pack.files(binary, "LICENSE")
	return fmt.Sprintf("%s_%s_%s_%s%s", t.program, info.Main.Version, t.os, t.arch, t.pack.extension), archive, err
}
