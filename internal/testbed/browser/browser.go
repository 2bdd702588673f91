// Package browser drives a real, headless Chromium.
package browser

import (
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"berth.dev/berth/internal/testbed"
)

// Start runs Chromium with an empty profile until the test ends.
func Start(t testing.TB) *rod.Browser {
	t.Helper()
	testbed.SkipIfShort(t, "chromium")
	program, err := find()
	if err != nil {
		t.Fatal(err)
	}
	// Given a program, rod downloads nothing.
	chromium := launcher.New().Bin(program).Leakless(false).UserDataDir(t.TempDir()).
		// Chromium does not start as root with its sandbox on.
		NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").
		Set("disable-quic").
		Set("disable-background-networking").
		Set("disable-component-update").
		Set("disable-sync").
		Set("no-first-run").
		Set("no-proxy-server")
	address, err := chromium.Launch()
	if err != nil {
		t.Fatalf("starting %s: %v", program, err)
	}
	t.Cleanup(func() {
		chromium.Kill()
		chromium.Cleanup()
	})
	browser := rod.New().ControlURL(address).NoDefaultDevice()
	if err := browser.Connect(); err != nil {
		t.Fatal(err)
	}
	return browser
}

// find looks where scripts/install-tools does.
func find() (string, error) {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("chromium is not installed: run scripts/install-tools, or set CHROMIUM to its path")
}
