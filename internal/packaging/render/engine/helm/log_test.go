package helm

import (
	"log"
	"strings"
	"testing"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// In a batch, other Apps' steps write to the logger while this chart's values are merged.
func TestOnlyWhatAMergeLogsIsCaptured(t *testing.T) {
	var passedOn strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&passedOn)

	captured := captureLog(func() {
		log.Print("another library speaks")
		_, err := loader.LoadFiles([]*archive.BufferedFile{
			{Name: "Chart.yaml", Data: []byte("{apiVersion: v2, name: other, version: 1.0.0}")},
			{Name: "requirements.yaml", Data: []byte("dependencies: []")},
		})
		if err != nil {
			t.Error(err)
		}
		commonutil.CoalesceTables(map[string]any{"login": map[string]any{}}, map[string]any{"login": "hunter2"})
	})

	if len(captured) != 1 || !strings.Contains(captured[0], "login") || strings.Contains(captured[0], "hunter2") {
		t.Errorf("captured %q, want one note that names the key and not its value", captured)
	}
	others := passedOn.String()
	if !strings.HasPrefix(others, "another library speaks\n") || !strings.Contains(others, "Chart.yaml") || strings.Contains(others, "login") {
		t.Errorf("passed on %q, want the two entries that are not the merge's", others)
	}
}
