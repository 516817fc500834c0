package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/mattn/go-shellwords"

	"github.com/drover/drover/app/doctor"
	"github.com/drover/drover/infra/testenv"
)

// browser starts a Chromium that can resolve no name.
func browser(t *testing.T) context.Context {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Program(t, "chromium", "install Debian's chromium")),
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(900, 900), chromedp.Env("HOME=" + t.TempDir()),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(t.Context()), 8*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

// screenshot saves the page in the folder that DROVER_TEST_SCREENSHOTS names, if any.
func screenshot(ctx context.Context, name string) {
	if dir := os.Getenv("DROVER_TEST_SCREENSHOTS"); dir != "" {
		check(os.WriteFile(filepath.Join(dir, name+".png"), must(chromedp.Run(ctx, chromedp.FullScreenshot(100))), 0o600))
	}
}

func TestFromNothingToAMergedPullRequestInABrowser(t *testing.T) {
	t.Parallel()
	ctx := browser(t)
	w := newBareWorld(t, scratchStore(t))
	do := func(step chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, step); err != nil {
			t.Fatal(err)
		}
	}
	follow := func(id chromedp.ID) {
		t.Helper()
		if response, err := chromedp.RunResponse(ctx, chromedp.Click(id)); err != nil || response.Status != 200 {
			t.Fatalf("clicking %s gave %+v, %v", id, response, err)
		}
	}

	do(chromedp.Navigate(w.serveBare("--poll", "200ms")))
	if radius := must(chromedp.Run(ctx, chromedp.Evaluate[string](`getComputedStyle(document.querySelector("main")).borderRadius`))); radius == "0px" {
		t.Error("the page's security policy blocks its own style")
	}
	do(chromedp.SendKeys(chromedp.ID("organization"), "acme"))
	screenshot(ctx, "choose")
	follow("review")
	screenshot(ctx, "review")
	follow("create")
	follow("create") // GitHub's own button.
	screenshot(ctx, "install")
	follow("install")
	follow("install-acme")
	screenshot(ctx, "done")
	do(chromedp.Click(chromedp.CSS(`label[for="coder-other"]`)))
	line := must(chromedp.Run(ctx, chromedp.Text(chromedp.ID("line"), chromedp.NodeVisible)))

	env, words, err := shellwords.ParseWithEnvs(strings.Replace(line, "COMMAND", w.coder(w.recording()), 1))
	if err != nil || words[0] != "drover" {
		t.Fatalf("the runner's line is %q: %v", line, err)
	}
	start(t, append(env, "DROVER_SHARE="+w.shared), words[1:]...)
	number := w.file("a.txt")
	check(w.maintainer.Merge(repo, w.awaitPull(number).GetNumber(), "squash"))
	w.expectDoneOnce(number)
	w.expectFinding(w.examine(w.bareEnv()), doctor.OK, doctor.Deliveries, "", "polls")
}
