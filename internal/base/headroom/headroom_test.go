package headroom

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func percentNow() uint64 {
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestOnlyASmallHeapGetsMoreRoomThanUsual(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set")
	}
	collectUntil := func(want uint64) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); percentNow() != want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the percentage is %d, want %d", percentNow(), want)
			}
			runtime.GC()
		}
	}
	large := make([]byte, 100<<20)
	collectUntil(usualPercent)
	runtime.KeepAlive(large)
	collectUntil(1200)
	Drop()
	collectUntil(usualPercent)
}
