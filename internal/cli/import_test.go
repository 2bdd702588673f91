package cli

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"berth.dev/berth/internal/testbed"
)

// These imports read files, and have no cluster.
func TestImportFlux(t *testing.T) {
	bin := filepath.Dir(testbed.Program(t, "berth"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata/import",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin)
			env.Setenv("BERTH_CACHE_DIR", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
	})
}
