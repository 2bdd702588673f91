// Package docs holds the test that runs the commands shown in the manual.
// CONTRIBUTING.md describes how a page marks them.
package docs

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestCommandsInTheManualWork(t *testing.T) {
	testbed.Program(t, "berth")
	testbed.Program(t, "protoc-gen-crd")
	for _, path := range pages(t) {
		text, err := os.ReadFile(filepath.Join(testbed.Root(), path))
		if err != nil {
			t.Fatal(err)
		}
		if page := parsePage(string(text)); len(page.commands) > 0 {
			t.Run(path, func(t *testing.T) {
				t.Parallel()
				runPage(t, page)
			})
		}
	}
}

func pages(t *testing.T) []string {
	var paths []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md", "charts/*/*.md"} {
		matches, err := filepath.Glob(filepath.Join(testbed.Root(), pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range matches {
			paths = append(paths, strings.TrimPrefix(match, testbed.Root()+string(filepath.Separator)))
		}
	}
	return paths
}

// runPage runs a page's commands in one shell, so that `cd` and variables carry over.
func runPage(t *testing.T, p page) {
	outputs := t.TempDir()
	shell := exec.Command("bash", "-c", p.script(outputs))
	shell.Dir = scratchCheckout(t)
	if p.needs["checkout"] {
		shell.Dir = testbed.Root()
	}
	shell.Env = environment(t, p)
	shell.WaitDelay = time.Second
	shellOutput, shellErr := shell.CombinedOutput()

	var transcript strings.Builder
	for i, c := range p.commands {
		got, err := os.ReadFile(outputFile(outputs, i))
		if err != nil {
			// An `exit 0` in a page must not pass over the commands after it.
			t.Errorf("never ran: %s", c.text)
			break
		}
		transcript.WriteString("$ " + c.text + "\n" + string(got))
		if shellErr == nil && !c.accepts(string(got)) {
			t.Errorf("$ %s\nprinted:\n%s\nthe page shows:\n%s", c.text, got, strings.Join(c.output, "\n"))
		}
	}
	if shellErr != nil {
		t.Errorf("%v: %s\n%s", shellErr, shellOutput, &transcript)
	}
}

// script returns a program for bash that stops at the first command with the
// wrong exit code. Each command's output goes to a file in the folder outputs.
func (p page) script(outputs string) string {
	lines := []string{
		"set -eo pipefail",
		"trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT",
	}
	for i, c := range p.commands {
		run := fmt.Sprintf("{\n%s\n} >%s 2>&1", c.text, outputFile(outputs, i))
		if test := c.failureTest(); test != "" {
			run = fmt.Sprintf(`code=0; %s || code=$?; [ $code %s ] || { echo "exit code $code, want %[2]s"; exit 1; }`, run, test)
		}
		lines = append(lines, run)
	}
	return strings.Join(lines, "\n")
}

func outputFile(outputs string, command int) string {
	return filepath.Join(outputs, strconv.Itoa(command))
}

// scratchCheckout copies the folders that the commands use, since some write there.
func scratchCheckout(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"examples", "charts", "proto"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(testbed.Root(), name))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func environment(t *testing.T, p page) []string {
	env := append(os.Environ(), "PATH="+testbed.Path(), "KUBECONFIG="+os.DevNull, "BERTH_CACHE_DIR="+t.TempDir())
	if p.needs["cluster"] {
		c := cluster.New(t)
		env = append(env, c.Env()...)
		if p.needs["pods"] {
			c.PretendPodsRun(t)
		}
	}
	if p.needs["registry"] {
		server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
		t.Cleanup(server.Close)
		env = append(env, "REGISTRY="+server.Listener.Addr().String())
	}
	return env
}
