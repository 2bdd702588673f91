package render

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/filetree"
)

// TestRealChartsKeepTheirSecrets checks each chart in the folder $CHARTS, which
// has their dependencies in place. Without that variable it is skipped.
func TestRealChartsKeepTheirSecrets(t *testing.T) {
	if os.Getenv("CHARTS") == "" {
		t.Skip("set CHARTS to a folder of charts")
	}
	found, _ := filepath.Glob(filepath.Join(os.Getenv("CHARTS"), "*", "Chart.yaml"))
	var rendered, random int
	for _, file := range found {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			files, err := filetree.Load(filepath.Dir(file))
			if err != nil {
				t.Fatal(err)
			}
			start := func(lifecycle bool) *install {
				i := newInstall(t, "")
				i.files = nil
				i.Files = files
				i.chart().Path = "."
				i.chart().Lifecycle = lifecycle
				return i
			}
			plain := start(false)
			plain.PrintOnly = true
			first, err := plain.try("{}")
			if err != nil {
				t.Skip("it does not render with its defaults")
			}
			rendered++
			plain.apply(first)
			before := plain.snapshot()
			changed := plain.deploy("{}").changedSince(before)
			if !slices.ContainsFunc(changed, func(object string) bool { return strings.HasPrefix(object, "Secret/") }) {
				return
			}
			random++
			for name, lifecycle := range map[string]bool{"": false, " and the lifecycle": true} {
				wantStable(t, "with the memo"+name, start(lifecycle).deploy("{}"))
				wantStable(t, "with live objects"+name, start(lifecycle).deployAsHelm("{}"))
			}
		})
	}
	t.Logf("%d charts render, and %d of them give another Secret each time", rendered, random)
}

// wantStable upgrades twice with a value that no template reads.
func wantStable(t *testing.T, how string, i *install) {
	before := i.snapshot()
	for _, values := range []string{"{unrelated: 1}", "{unrelated: 2}"} {
		result, err := i.try(values)
		if err != nil {
			t.Errorf("%s, %s: %v", how, values, err)
			return
		}
		i.apply(result)
		if changed := i.changedSince(before); len(changed) > 0 {
			t.Errorf("%s, %s: %v changed", how, values, changed)
			return
		}
	}
}
