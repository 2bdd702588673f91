package pipeline

import (
	"math"

	"github.com/maypok86/otter/v2"
	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Cache keeps the current revisions of some Apps in memory. It is keyed by UID,
// so it serves a revision to no other App. A nil Cache keeps nothing.
type Cache struct {
	revisions *otter.Cache[types.UID, *revision.Revision]
}

// NewCache returns a cache that holds at most limit bytes.
func NewCache(limit int64) *Cache {
	return &Cache{revisions: otter.Must(&otter.Options[types.UID, *revision.Revision]{
		MaximumWeight: uint64(max(limit, 1)),
		Weigher:       func(_ types.UID, r *revision.Revision) uint32 { return uint32(min(r.Size(), math.MaxInt32)) },
	})}
}

// Size returns the bytes held.
func (c *Cache) Size() uint64 { return c.revisions.WeightedSize() }

// Forget drops the revision of an App that has gone.
func (c *Cache) Forget(app types.UID) { c.revisions.Invalidate(app) }

func (c *Cache) put(app *kappctrl.App, r *revision.Revision) {
	if c != nil {
		c.revisions.Set(app.UID, r)
	}
}

func (c *Cache) get(app *kappctrl.App, head *revision.Head) *revision.Revision {
	if c == nil {
		return nil
	}
	kept, found := c.revisions.GetIfPresent(app.UID)
	if !found || kept.Record.Number != head.Record.Number || kept.Digest != head.Digest {
		return nil
	}
	return kept
}
