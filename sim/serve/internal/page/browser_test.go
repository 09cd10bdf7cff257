//go:build integration

package page_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

const patience = 30 * time.Second

// tab is a page open in a Chromium of its own.
type tab struct {
	*WithT
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, url string) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI is set, and chromium is not on PATH")
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	ctx, stop := context.WithTimeout(context.Background(), 6*patience)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.StartTimeout(2*patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)

	b := &tab{WithT: NewWithT(t), t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	b.watchForFaults()
	b.awaitText("#now", MatchRegexp(`^\d{4}-`))
	return b
}

// watchForFaults fails the test on an exception or a breach of the page's policy.
func (b *tab) watchForFaults() {
	b.eval(`window.faults = [];
		for (const type of ["error", "unhandledrejection", "securitypolicyviolation"])
			addEventListener(type, (e) => faults.push(type + ": " + (e.message ?? e.reason ?? e.violatedDirective)))`)
	b.t.Cleanup(func() { b.Expect(b.eval(`(window.faults ?? []).join()`)).To(BeEmpty()) })
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.Expect(chromedp.Do(b.ctx, steps...)).To(Succeed())
}

// eval runs a script and returns its last value as text.
func (b *tab) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](fmt.Sprintf("String(eval(%q))", script)))
	b.Expect(err).NotTo(HaveOccurred())
	return value
}

func (b *tab) await(script string, want types.GomegaMatcher) {
	b.t.Helper()
	b.Eventually(func() string { return b.eval(script) }, patience, 50*time.Millisecond).Should(want, script)
}

// textOf is a script for the visible text of each match, a line each.
func textOf(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.innerText).join("\n")`, selector)
}

func (b *tab) awaitText(selector string, want types.GomegaMatcher) {
	b.t.Helper()
	b.await(textOf(selector), want)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press types keys with the focus on an element, in place of any text that it holds.
func (b *tab) press(selector, keys string) {
	b.t.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)))
	b.eval(`document.activeElement.select?.()`)
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) useScheme(scheme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.Expect(err).NotTo(HaveOccurred())
}

// screenshot leaves a picture that go test -artifacts keeps.
func (b *tab) screenshot(name string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), picture, 0o600)).To(Succeed())
}
