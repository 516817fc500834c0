package e2e

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// pointer rests at one place, whatever comes to be there.
type pointer struct {
	tab
	x, y float64
}

func (b tab) pointAt(selector string) pointer {
	b.Helper()
	b.until(fmt.Sprintf("document.querySelector(%q)", selector+":not([aria-disabled])"))
	x, y, _ := strings.Cut(b.eval(fmt.Sprintf(
		"(box => [box.x + box.width / 2, box.y + box.height / 2])(document.querySelector(%q).getBoundingClientRect())", selector)), ",")
	p := pointer{b, must(strconv.ParseFloat(x, 64)), must(strconv.ParseFloat(y, 64))}
	p.send(input.DispatchMouseEventParams{Type: "mouseMoved"})
	return p
}

func (p pointer) send(event input.DispatchMouseEventParams) {
	event.X = p.x
	event.Y = p.y
	p.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchMouseEvent, event)
		return err
	}))
}

// click is the first or the second of a double click, as the operating system counts them.
func (p pointer) click(count int64) {
	p.send(input.DispatchMouseEventParams{Type: "mousePressed", Button: "left", ClickCount: count})
	p.send(input.DispatchMouseEventParams{Type: "mouseReleased", Button: "left", ClickCount: count})
}

// awaitOver waits until another element has come under the pointer.
func (p pointer) awaitOver(selector string) {
	p.Helper()
	p.until(fmt.Sprintf("document.elementFromPoint(%v, %v).closest(%q)", p.x, p.y, selector))
}

// expectIgnored clicks, and checks that no form is sent.
func (p pointer) expectIgnored(count int64) {
	p.Helper()
	p.eval(`(window.sent = false, addEventListener("submit", () => { sent = true }, {once: true}))`)
	p.click(count)
	p.expect("sent", "false")
}
