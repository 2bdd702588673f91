package kustomize

import (
	"bytes"

	"berth.dev/berth/internal/packaging/render/engine"
)

// MaxObjects is how many objects one build may read. kustomize compares each
// object that it adds with all before it, so its time grows with their square,
// and a larger build would not end within a render's time limit.
const MaxObjects = 10_000

// countObjects adds the objects of a file to the build's, and refuses past the limit.
// It counts top-level kind fields, which needs no parsing.
func (d *disk) countObjects(text []byte) error {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("kind:")) {
			d.objects++
		}
	}
	if d.objects > MaxObjects {
		return d.refuse(engine.Errorf("the build has more than the limit of %d objects, and kustomize's time grows with their square; "+
			"split it among several Apps, or use a ytt overlay", MaxObjects))
	}
	return nil
}
