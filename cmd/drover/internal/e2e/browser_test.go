package e2e

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/drover/drover/infra/testenv"
)

// browser starts a Chromium that can resolve no name but localhost.
func browser(t *testing.T) context.Context {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(testenv.Program(t, "chromium", "install Debian's chromium")),
		chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WindowSize(900, 900), chromedp.Env("HOME=" + t.TempDir()),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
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
