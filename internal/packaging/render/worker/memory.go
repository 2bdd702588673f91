package worker

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// exitOutOfMemory is the exit code of a worker that passed its memory limit.
const exitOutOfMemory = 86

const memoryCheckPeriod = 10 * time.Millisecond

// enforceMemory ends the process if it holds more than limit before stop is
// called. The worker watches itself because the runtime counts an allocation
// before its pages are touched, and does so on every operating system.
func enforceMemory(limit int64) (stop func()) {
	// The collector works hard below the limit, so garbage alone does not reach it.
	debug.SetMemoryLimit(limit / 4 * 3)
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(memoryCheckPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				if memoryHeld() > limit {
					os.Exit(exitOutOfMemory)
				}
			}
		}
	}()
	return func() { close(done) }
}

// bloated reports whether past jobs left more than half of limit in use.
func bloated(limit int64) bool {
	if memoryHeld() <= limit/2 {
		return false
	}
	debug.FreeOSMemory()
	return memoryHeld() > limit/2
}

func memoryHeld() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// volunteerForOOMKiller asks Linux to take this worker, and not its parent,
// when memory runs out. Elsewhere there is no such file.
func volunteerForOOMKiller() {
	if file, err := os.OpenFile("/proc/self/oom_score_adj", os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteString("1000")
		_ = file.Close()
	}
}
