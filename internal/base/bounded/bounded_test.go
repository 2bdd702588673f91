package bounded_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"berth.dev/berth/internal/base/bounded"
)

const limit = 1 << 20

func TestAFileIsReadUpToItsLimitAndRefusedByNamePastIt(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(name, make([]byte, limit), 0o600); err != nil {
		t.Fatal(err)
	}
	data, err := bounded.ReadFile(name, limit)
	if len(data) != limit || err != nil {
		t.Errorf("at the limit: got %d bytes and %v", len(data), err)
	}

	if err := os.Truncate(name, limit+1); err != nil {
		t.Fatal(err)
	}
	data, err = bounded.ReadFile(name, limit)
	want := "read " + name + ": larger than the limit of 1 MiB"
	if data != nil || fmt.Sprint(err) != want {
		t.Errorf("past the limit: got %d bytes and %v, want %q", len(data), err, want)
	}
}

func TestAnInputWithNoEndIsRefused(t *testing.T) {
	_, err := bounded.Read(rand.Reader, limit)
	if !errors.Is(err, bounded.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
