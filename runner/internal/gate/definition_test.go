package gate

import (
	"slices"
	"testing"

	"github.com/drover/drover/app/job"
)

func TestDefinitionFollowsTheGateButNotIntoTheCode(t *testing.T) {
	base := commit{
		"api/Makefile": "include ../mk/rules", "mk/rules": "test:\n\tsh greet.sh | scripts/compare.sh", "greet.sh": "", "scripts/compare.sh": "",
		"all": "make -C api test", "hello.txt": "",
	}
	makefiles := []string{"api/Makefile", "api/GNUmakefile", "mk/rules", "scripts/compare.sh"}
	for line, want := range map[job.Command][]string{
		job.Auto:                      makefiles,
		"make -C ./api test":          makefiles,
		"true && CI=1 sh -e ./all -v": append(makefiles, "all"),
		"sh greet.sh | grep Hello":    nil,
		"grep Hello hello.txt":        nil,
	} {
		got, err := Resolve(job.Commands{Gate: line}, base.load(t)).Definition(func(paths []string) (map[string][]byte, error) {
			contents := map[string][]byte{}
			for _, path := range paths {
				contents[path] = []byte(base[path])
			}
			return contents, nil
		})
		for _, file := range append([]string{"all", "greet.sh", "hello.txt"}, makefiles...) {
			if err != nil || slices.Contains(got.Files, file) != slices.Contains(want, file) {
				t.Errorf("%q is defined in %q, %v; see %s", line, got.Files, err, file)
			}
		}
	}
}
