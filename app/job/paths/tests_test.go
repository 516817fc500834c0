package paths

import "testing"

func TestIsTest(t *testing.T) {
	for want, files := range map[bool][]string{
		true: {
			"app/test/test_cart.rb", "src/main/window.test.ts",
			"flag_test.go", "pkg/testdata/in.txt", "testdata/src/a.go", "internal/testutil/assert.go", "tests/test_basic.py", "conftest.py",
			"src/url.test.ts", "test.js", "pkg/src/__snapshots__/a.snap", "spec/models/user_spec.rb", "core/src/test/java/A.java", "App.Tests/A.cs",
			"src/ParserTest.php", "t/basic.t", "app/src/androidTest/A.kt", "features/login.feature", "src/tests.rs", "out.golden", "QA/check.sh",
		},
		false: {
			"lib/minitest/test_task.rb", "app/models/test.rb", "src/main/java/shop/ProductSpec.java",
			"flag.go", "app/spec/spec.go", "src/latest.py", "src/click/testing.py", "src/contest/a.js", "lib/spec/a.py", "package.json",
			"features/cart/Cart.tsx", "src/latest/a.js", "src/requests/a.py", "AUDIT.md",
		},
	} {
		for _, file := range files {
			if IsTest(file, []string{"qa"}) != want {
				t.Errorf("IsTest(%q) is not %v", file, want)
			}
		}
	}
}
