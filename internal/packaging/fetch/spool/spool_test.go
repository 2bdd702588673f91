package spool

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAFileGivesBackWhatWasWritten(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	sizes := rand.New(random)
	for range 20 {
		file := New(t.Context())
		var want []byte
		for range sizes.IntN(6) {
			piece := make([]byte, sizes.IntN(bufferSize))
			_, _ = random.Read(piece)
			_, _ = file.Write(piece)
			want = append(want, piece...)
		}
		start := sizes.IntN(len(want) + 1)
		got := make([]byte, len(want))
		n, _ := file.ReadAt(got, int64(start))
		if !bytes.Equal(got[:n], want[start:]) {
			t.Fatalf("%d bytes read from %d of %d differ", n, start, len(want))
		}
	}
	small := New(t.Context())
	_, _ = small.Write([]byte("text"))
	if err := iotest.TestReader(small.Reader(), []byte("text")); err != nil {
		t.Error(err)
	}
}

func TestFilesShareTheirSpaceAndHaveNoName(t *testing.T) {
	dir := t.TempDir()
	ctx := WithSpace(t.Context(), &Space{Dir: func() (string, error) { return dir, nil }, Limit: 1 << 20})
	first := New(ctx)
	_, _ = first.Write(make([]byte, 2<<20))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("a killed process would leave %v", left)
	}
	if _, err := New(ctx).Write(make([]byte, bufferSize)); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB of disk") {
		t.Errorf("got %v", err)
	}
	_ = first.Close()
	if _, err := New(ctx).Write(make([]byte, bufferSize)); err != nil {
		t.Error(err)
	}
}

func TestAHugeClaimHoldsUpOnlyOtherLargeOnes(t *testing.T) {
	budget := NewBudget()
	release, _ := budget.Reserve(t.Context(), 1<<40)
	if budget.large.TryAcquire(1) {
		t.Error("the huge claim does not run alone")
	}
	if _, err := budget.Reserve(t.Context(), 1<<20); err != nil {
		t.Error(err)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := budget.Reserve(canceled, 50<<20); err == nil {
		t.Error("a canceled claim was granted")
	}
	release()
	if _, err := budget.Reserve(t.Context(), 50<<20); err != nil {
		t.Error(err)
	}
}
