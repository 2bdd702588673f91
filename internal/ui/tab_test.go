package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// tab is one tab of the browser. Any failure ends the test.
type tab struct {
	*testing.T
	page *rod.Page
}

// newTab opens a window of its own, since the page rests while it is in the background.
func newTab(t *testing.T, browser *rod.Browser) tab {
	t.Helper()
	page, err := browser.Page(proto.TargetCreateTarget{NewWindow: true})
	check(t, err)
	t.Cleanup(func() { _ = page.Close() })
	b := tab{t, page.Timeout(5 * time.Minute)}
	b.resize(1280, 760)
	return b
}

func (b tab) open(address string) {
	b.Helper()
	check(b.T, b.page.Navigate(address))
}

func (b tab) resize(width, height int) {
	b.Helper()
	check(b.T, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
}

func (b tab) prefer(colorScheme string) {
	b.Helper()
	feature := &proto.EmulationMediaFeature{Name: "prefers-color-scheme", Value: colorScheme}
	check(b.T, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{feature}}.Call(b.page))
}

// until waits for a JavaScript expression to give text that holds each of parts.
func (b tab) until(expression string, parts ...string) {
	b.Helper()
	got := ""
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		// An error here means that the tab is between two documents.
		if result, err := b.page.Eval("() => String(" + expression + ")"); err == nil {
			got = result.Value.Str()
		}
		if holdsAll(got, parts) {
			return
		}
	}
	shown, _ := b.page.Eval("() => location.href + ' ' + document.body.innerText")
	b.Fatalf("%s: want %q, got %q\nthe page: %v", expression, parts, got, shown.Value)
}

func holdsAll(text string, parts []string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return false
		}
	}
	return true
}

// sees waits for the visible text of an element to hold each of parts.
func (b tab) sees(selector string, parts ...string) {
	b.Helper()
	b.until("document.querySelector(`"+selector+"`)?.innerText", parts...)
}

// isIn waits for the view to be loading, empty, shown or in error.
func (b tab) isIn(state string) {
	b.Helper()
	b.until("document.readyState + ' ' + document.querySelector('main').dataset.state", "complete "+state)
}

// click clicks with the mouse. It goes by position, since the page may replace the element at any moment.
func (b tab) click(selector string) {
	b.Helper()
	b.until("document.readyState + ' ' + Boolean(document.querySelector(`"+selector+"`))", "complete true")
	box, err := b.page.Eval(`(selector) => {
		const element = document.querySelector(selector);
		element.scrollIntoView({block: "nearest"});
		const box = element.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	}`, selector)
	check(b.T, err)
	check(b.T, b.page.Mouse.MoveTo(proto.Point{X: box.Value.Arr()[0].Num(), Y: box.Value.Arr()[1].Num()}))
	check(b.T, b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
}

func (b tab) press(keys ...input.Key) {
	b.Helper()
	check(b.T, b.page.Keyboard.Type(keys...))
}

// picture saves the whole page in the folder $BERTH_SCREENSHOTS, for scripts/screenshot.
func (b tab) picture(name string) {
	b.Helper()
	folder := os.Getenv("BERTH_SCREENSHOTS")
	if folder == "" {
		return
	}
	image, err := b.page.Screenshot(true, nil)
	check(b.T, err)
	check(b.T, os.WriteFile(filepath.Join(folder, name+".png"), image, 0o644))
}
