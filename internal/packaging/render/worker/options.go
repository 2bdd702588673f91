package worker

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// What a zero field of Options stands for.
const (
	DefaultSize    = 4
	DefaultTimeout = time.Minute
	DefaultMemory  = 512 << 20
)

// minMemory leaves a job some room beside the engines' own tables.
const minMemory = 64 << 20

// childArgs make berth, or a test binary that calls ServeIfChild, a worker.
var childArgs = []string{"controller", "worker", "--stdio"}

// Options configure a Pool.
type Options struct {
	// Command starts a process that calls Serve. The default is this program.
	Command []string
	// Size is the most workers that live at once. They start as jobs need them.
	Size int
	// Timeout limits one job, not counting its wait for a worker.
	Timeout time.Duration
	// Memory limits one worker, in bytes.
	Memory int64
}

func (o Options) complete() (Options, error) {
	o.Size = cmp.Or(o.Size, DefaultSize)
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Memory = cmp.Or(o.Memory, DefaultMemory)
	switch {
	case o.Size < 0:
		return o, fmt.Errorf("the number of render workers is %d: it must be at least 1", o.Size)
	case o.Timeout < 0:
		return o, fmt.Errorf("the time limit of a render is %s: it must be positive", o.Timeout)
	case o.Memory < minMemory:
		return o, fmt.Errorf("the memory limit of a render is %s: it must be at least %s", formatBytes(o.Memory), formatBytes(minMemory))
	case len(o.Command) > 0:
		return o, nil
	}
	program, err := os.Executable()
	if err != nil {
		return o, fmt.Errorf("finding the program to run as a render worker: %w", err)
	}
	o.Command = append([]string{program}, childArgs...)
	return o, nil
}

func formatBytes(n int64) string {
	return resource.NewQuantity(n, resource.BinarySI).String()
}
