package local

import (
	"context"
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The command line renders in its own process, so it watches its own memory.
const (
	maxStack = 256 << 20
	maxHeap  = 4 << 30
)

// guardMemory ends the context when a template recurses or allocates without
// end, before the runtime or the kernel ends the process with no explanation.
func guardMemory(parent context.Context) (context.Context, func()) {
	// The template runs on while we report it, and must not reach the runtime's own limit first.
	debug.SetMaxStack(8*maxStack - 1)
	ctx, cancel := context.WithCancelCause(parent)
	go func() {
		samples := []metrics.Sample{{Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
		ticks := time.NewTicker(20 * time.Millisecond)
		defer ticks.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
			}
			if metrics.Read(samples); samples[0].Value.Uint64() > maxStack {
				cancel(fmt.Errorf("stopped at the limit of %d MiB of stack; look for a function that calls itself without end", maxStack>>20))
			} else if samples[1].Value.Uint64() > maxHeap {
				cancel(fmt.Errorf("stopped at the limit of %d GiB of memory; look for a template that loops", maxHeap>>30))
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
