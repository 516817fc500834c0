package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/infra/testenv"
)

var pictures = flag.Bool("pictures", false, "take the manual's pictures again")

// picture replaces one of the manual's pictures with the top of the page, if the flag asks for that.
func (b tab) picture(name string, width, height int64) {
	if !*pictures {
		return
	}
	b.wear(look{width, height, "light"})
	b.eval("scrollTo(0, 0)")
	image := must(chromedp.Run(b.ctx, chromedp.CaptureScreenshot()))
	check(os.WriteFile(filepath.Join(testenv.Root(), "docs", "images", name+".png"), image, 0o600))
}

// TestTheTutorial does what docs/tutorial.md says, and takes its pictures.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	b := newTab(t)
	demo := start(t, nil, "demo", "--tutorial")
	testenv.Eventually(t, "the demo prints the link to setup", func() bool { return setupLink.MatchString(demo.stdout.String()) })

	b.do(chromedp.Navigate(setupLink.FindString(demo.stdout.String())), chromedp.SendKeys(chromedp.ID("organization"), "acme"))
	b.picture("tutorial-setup", 1200, 860)
	b.press("#review", "Create it on GitHub")
	b.press("#create", "Create GitHub App for acme")
	b.press("#create", "Install on GitHub")
	b.press("#install", "Install on acme")
	b.press("#install-acme", "Get started", "2 of 4", "has not answered a prompt yet", "New issue in acme/app")
	b.picture("tutorial-checklist", 1200, 460)
	console := b.eval("location.origin")

	b.press("#new-issue", "Description")
	b.do(chromedp.SendKeys(chromedp.ID("title"), "Say goodbye"), chromedp.SendKeys(chromedp.ID("body"), "The greeter can only say hello."))
	b.press("#create", "drover:in-review", "auto-merge is off")
	b.picture("tutorial-issue", 1200, 640)

	b.press(`#conversation a[href$="/issues/2"]`, "Squash and merge", "The new tests bite")
	b.picture("tutorial-pull", 1200, 740)
	b.do(chromedp.SendKeys(chromedp.ID("body"), "/drover fix Mention it in the README."))
	b.press("#comment", "Says hello, and goodbye", "The README now shows the command")
	b.press("#merge")
	b.await(".state", "merged")

	b.do(chromedp.Navigate(console + "/start"))
	b.await("#all-set", "You are set up")
	b.press("#first-card", "Done", "Mention it in the README")
	b.eval(`document.querySelector("#transcript").querySelectorAll("*").forEach(part => part.scrollTop = -part.scrollHeight)`)
	b.picture("tutorial-card", 1200, 740)

	_, dir, _ := strings.Cut(demo.stdout.String(), "export DROVER_DIR='")
	dir, _, _ = strings.Cut(dir, "'")
	for command, want := range map[string]string{"card acme/app#1": "Say goodbye", "doctor": "Problems: 0"} {
		other := start(t, []string{"DROVER_DIR=" + dir}, strings.Fields(command)...)
		if code := other.wait(t); code != 0 || !strings.Contains(other.stdout.String(), want) {
			t.Errorf("drover %s ended with %d, and lacks %q", command, code, want)
		}
	}
	demo.stop()
	if code := demo.wait(t); code != 0 {
		t.Errorf("Ctrl-C ended the tutorial with %d", code)
	}
}
