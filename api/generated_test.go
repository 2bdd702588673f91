package api

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"berth.dev/berth/internal/testbed"
)

// The tests of tools/apidocs check the CRDs and the reference in the same way.
func TestDeepCopyCodeIsCurrent(t *testing.T) {
	for _, group := range []string{"./kappctrl/v1alpha1", "./packaging/v1alpha1", "./datapackaging/v1alpha1"} {
		want := testbed.Run(t, exec.Command(testbed.Program(t, "controller-gen"), "object", "paths="+group, "output:stdout"))
		path := filepath.Join(group, "zz_generated.deepcopy.go")
		have, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if string(have) != want {
			t.Errorf("%s is out of date: run scripts/generate", path)
		}
	}
}
