package webview

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonesmith/zonesmith/test/rig"
)

var screenshots = flag.String("screenshots", "", "folder to write a picture of each page to")

// user does in the browser what a person would.
type user struct {
	t *testing.T
	*chromium
	// site is the URL of a web view.
	site string
}

func (u user) open(path string) {
	u.t.Helper()
	must(u.t, u.call("Page.navigate", fmt.Sprintf(`{"url": %q}`, u.site+path), nil))
	u.await(`document.readyState + " " + location.href`, "complete "+u.site+path)
}

// await waits until the value of an expression contains each text, with its white space folded.
func (u user) await(expression string, texts ...string) {
	u.t.Helper()
	must(u.t, rig.Eventually(u.t.Context(), func() error {
		value, err := u.evaluate(expression)
		value = strings.Join(strings.Fields(value), " ")
		for _, text := range texts {
			if err == nil && !strings.Contains(value, text) {
				err = fmt.Errorf("%s lacks %q: %s", expression, text, value)
			}
		}
		return err
	}))
}

// sees waits until an element is visible and has the texts.
func (u user) sees(selector string, texts ...string) {
	u.t.Helper()
	u.await(fmt.Sprintf(`[...document.querySelectorAll(%s)].filter(e => e.checkVisibility()).map(e => e.innerText).join(" ")`, quote(selector)), texts...)
}

// neverLearns checks the page's source, not only what is visible.
func (u user) neverLearns(texts ...string) {
	u.t.Helper()
	source, err := u.evaluate(`document.documentElement.outerHTML`)
	must(u.t, err)
	for _, text := range texts {
		if strings.Contains(source, text) {
			u.t.Errorf("the page has %q:\n%s", text, source)
		}
	}
}

func (u user) do(expression string) {
	u.t.Helper()
	_, err := u.evaluate(expression)
	must(u.t, err)
}

func (u user) types(text string) {
	u.t.Helper()
	for _, c := range text {
		u.key(fmt.Sprintf(`"key": %s, "text": %[1]s`, quote(string(c))))
	}
}

// The keys that are no text.
const (
	tab   = `"key": "Tab", "windowsVirtualKeyCode": 9`
	enter = `"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"`
	down  = `"key": "ArrowDown", "windowsVirtualKeyCode": 40`
)

func (u user) key(fields string) {
	u.t.Helper()
	for _, event := range []string{"keyDown", "keyUp"} {
		must(u.t, u.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type": %q, %s}`, event, fields), nil))
	}
}

func (u user) window(width, height int, scheme string) {
	u.t.Helper()
	must(u.t, u.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width": %d, "height": %d, "deviceScaleFactor": 0, "mobile": false}`, width, height), nil))
	must(u.t, u.call("Emulation.setEmulatedMedia", fmt.Sprintf(`{"features": [{"name": "prefers-color-scheme", "value": %q}]}`, scheme), nil))
}

// looks checks what must hold on every page, and takes its picture.
func (u user) looks(name string) {
	u.t.Helper()
	u.await(`"overflow " + (document.documentElement.scrollWidth > innerWidth)`, "overflow false")
	u.await(`"foreign " + performance.getEntriesByType("resource").some(r => new URL(r.name).origin != location.origin)`, "foreign false")
	u.await(`"unlabelled " + [...document.querySelectorAll("input, select")].some(e => !e.labels.length && !e.ariaLabel)`, "unlabelled false")
	for _, complaint := range u.complaints {
		u.t.Error(complaint)
	}
	if u.complaints = nil; *screenshots == "" {
		return
	}
	size, err := u.evaluate(`'"width": ' + innerWidth + ', "height": ' + Math.min(document.documentElement.scrollHeight, 1600)`)
	must(u.t, err)
	var picture struct{ Data []byte }
	must(u.t, u.call("Page.captureScreenshot", `{"captureBeyondViewport": true, "clip": {"x": 0, "y": 0, "scale": 1.5, `+size+`}}`, &picture))
	must(u.t, os.MkdirAll(*screenshots, 0o755))
	must(u.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o644))
}
