package crdpb

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestTheLightModuleHasTheSameCode(t *testing.T) {
	for _, name := range []string{"crd.pb.go", "options.pb.go"} {
		original, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		copied, err := os.ReadFile(filepath.Join("..", "options", name))
		if err != nil || !bytes.Equal(original, copied) {
			t.Errorf("proto/options/%s is out of date; run go generate ./proto/... (%v)", name, err)
		}
	}
}
