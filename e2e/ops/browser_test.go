package ops

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "`folder` in which to save pictures of the console")

// page is a tab of a new Chromium.
type page struct {
	t   *testing.T
	ctx context.Context

	mu sync.Mutex
	// complaints are the page's exceptions, failed loads and refusals by the content policy.
	complaints []string
}

func openBrowser(t *testing.T) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	p := &page{t: t, ctx: ctx}
	p.do(chromedp.EmulateViewport(1280, 760))
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			p.complaints = append(p.complaints, message.Text)
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// value returns a JavaScript expression, or its promise's result, as a string.
func (p *page) value(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	check(p.t, err)
	return value
}

// shows waits until the visible text of an element holds each of texts.
func (p *page) shows(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.until(fmt.Sprintf("document.querySelector(%s)?.innerText.includes(%s)", quote(selector), quote(text)))
	}
}

func (p *page) until(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); p.value(condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\ncomplaints: %s\npage: %s", condition, p.complained(), p.value("document.body.innerText"))
		}
	}
}

// set gives a control a value, as a choice or a paste does.
func (p *page) set(selector, value string) {
	p.t.Helper()
	const script = `(e => { e.value = %s; e.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector(%s))`
	p.value(fmt.Sprintf(script, quote(value), quote(selector)))
}

func (p *page) complained() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return fmt.Sprint(p.complaints)
}

func (p *page) colourScheme(scheme string) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(p.t, err)
}

// look checks that nothing sticks out sideways, and saves a picture if asked to.
func (p *page) look(name string) {
	p.t.Helper()
	if *screenshots != "" {
		png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		check(p.t, err)
		check(p.t, os.MkdirAll(*screenshots, 0o755))
		check(p.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o644))
	}
	p.until("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
}
