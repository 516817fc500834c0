package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/drover/drover/infra/testenv"
)

// tab is a browser on the console.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab { return tab{t, browser(t)} }

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// follow clicks, and waits for the page that comes of it.
func (b tab) follow(selector chromedp.CSS) {
	b.Helper()
	// chromedp.RunResponse would take a replaced entry of the history for the next page.
	b.eval("window.beforeClick = true")
	b.do(chromedp.Click(selector))
	b.until(`!window.beforeClick && document.readyState == "complete"`)
	if status := b.eval(`performance.getEntriesByType("navigation")[0].responseStatus`); status != "200" {
		b.Fatalf("clicking %s gave the status %s", selector, status)
	}
}

func (b tab) eval(expression string) string {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return result
}

func (b tab) expect(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("on %s, %s is %q, want %q", b.eval("location.pathname"), expression, got, want)
	}
}

// until waits for a condition. It cannot be asked while one page gives way to the next.
func (b tab) until(condition string) {
	b.Helper()
	testenv.Eventually(b, condition, func() bool {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return err == nil && holds
	})
}

// await waits until an element has some texts, on this page or on one that replaces it.
func (b tab) await(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf(`document.readyState == "complete" && document.querySelector(%q)?.textContent.includes(%q)`, selector, text))
	}
}

// look is a screen.
type look struct {
	width, height int64
	scheme        string
}

var (
	lightDesk, darkDesk   = look{1440, 900, "light"}, look{1440, 900, "dark"}
	lightPhone, darkPhone = look{375, 812, "light"}, look{375, 812, "dark"}
)

func (b tab) wear(l look) {
	b.do(chromedp.EmulateViewport(l.width, l.height), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: l.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
		})
		return err
	}))
}

const seriousViolations = `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations
	.filter(v => ["serious", "critical"].includes(v.impact))
	.map(v => v.id + ": " + v.nodes.map(n => n.html + " " + n.failureSummary)).join("\n"))`

// audit checks the page in both themes and at both widths.
func (b tab) audit(name string) {
	b.Helper()
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(must(os.ReadFile(testenv.NPM(b, "axe-core/axe.min.js"))))+";true")))
	looks := []look{darkPhone, lightDesk}
	if os.Getenv("DROVER_TEST_SCREENSHOTS") != "" {
		looks = append([]look{lightPhone, darkDesk}, looks...)
	}
	for _, l := range looks {
		b.wear(l)
		screenshot(b.ctx, fmt.Sprintf("%s-%s-%d", name, l.scheme, l.width))
		b.expect("document.documentElement.scrollWidth > innerWidth", "false")
		if found := b.eval(seriousViolations); found != "" {
			b.Errorf("axe-core on %s, %v:\n%s", name, l, found)
		}
	}
}
