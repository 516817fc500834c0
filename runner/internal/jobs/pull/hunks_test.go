package pull

import (
	"reflect"
	"testing"
)

func TestHunksAreReadAsGitWritesThem(t *testing.T) {
	const diff = " a b.txt | 2 +-\n\n" +
		"diff --git a/a b.txt b/a b.txt\n--- a/a b.txt\t\n+++ b/a b.txt\t\n@@ -1 +1,2 @@ func\n-old\n+++ b/decoy\n+@@ -1 +9 @@\n@@ -20,2 +21 @@\n-gone\n same\n" +
		"diff --git \"a/\\303\\251\" \"b/\\303\\251\"\n--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+new\n"
	shown := hunksOf(diff)
	if want := (hunks{"a b.txt": {{1, 2}, {21, 1}}, "é": {{1, 1}}}); !reflect.DeepEqual(shown, want) {
		t.Errorf("the hunks are %v", shown)
	}
	for line, want := range map[int]bool{0: false, 1: true, 2: true, 3: false, 21: true, 22: false} {
		if shown.have("a b.txt", line) != want {
			t.Errorf("line %d is shown: %v", line, !want)
		}
	}
}
