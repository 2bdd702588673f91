// Package headroom lets a small heap grow by a fixed amount between collections. Left alone,
// the collector runs at each doubling from 4 MiB, which is a quarter of a small render's CPU.
// A large heap, and a process with GOGC set, are collected as usual.
//
// It imports only the standard library, so that it is set up before the other libraries allocate.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	size = 48 << 20
	// smallestHeap is what the runtime applies the percentage to until more is live.
	smallestHeap = 4 << 20
	usualPercent = 100
)

var dropped atomic.Bool

func init() {
	if os.Getenv("GOGC") == "" {
		adjust(0)
	}
}

// Drop is for a process to which memory matters more. It holds from the next collection.
func Drop() { dropped.Store(true) }

// adjust sets the next collection's threshold, and runs again after that collection.
func adjust(liveBytes uint64) {
	if dropped.Load() {
		debug.SetGCPercent(usualPercent)
		return
	}
	debug.SetGCPercent(percentFor(liveBytes))
	// A smaller object could share its allocation with one that lives on.
	garbage := new([32]byte)
	runtime.AddCleanup(garbage, func(struct{}) { adjust(readLiveBytes()) }, struct{}{})
}

func percentFor(liveBytes uint64) int {
	return int(max(usualPercent, 100*size/max(liveBytes, smallestHeap)))
}

func readLiveBytes() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
