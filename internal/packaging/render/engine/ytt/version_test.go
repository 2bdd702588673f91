package ytt

import (
	"os/exec"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
)

func TestLibraryVersionIsTheOneInGoMod(t *testing.T) {
	required := testbed.Run(t, exec.Command("go", "list", "-m", "-f", "{{.Version}}", "carvel.dev/ytt"))
	if strings.TrimSpace(required) != "v"+libraryVersion {
		t.Errorf("go.mod has %s, and libraryVersion is %s", required, libraryVersion)
	}
}
