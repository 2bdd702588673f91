package pipeline

import (
	"github.com/jellydator/ttlcache/v3"
	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Cache keeps the current revisions of some Apps in memory. It is keyed by UID,
// so it serves a revision to no other App. A nil Cache keeps nothing.
type Cache struct {
	revisions *ttlcache.Cache[types.UID, *revision.Revision]
	limit     int64
}

// NewCache returns a cache that holds at most limit bytes.
func NewCache(limit int64) *Cache {
	weigh := func(item ttlcache.CostItem[types.UID, *revision.Revision]) uint64 { return uint64(item.Value.Size()) }
	return &Cache{revisions: ttlcache.New(ttlcache.WithMaxCost(uint64(max(limit, 1)), weigh)), limit: limit}
}

// Size returns the bytes held.
func (c *Cache) Size() uint64 {
	var size uint64
	for _, item := range c.revisions.Items() {
		size += item.Cost()
	}
	return size
}

// Forget drops the revision of an App that has gone.
func (c *Cache) Forget(app types.UID) { c.revisions.Delete(app) }

// put leaves out a revision that is too large, which would only push all others out.
func (c *Cache) put(app *kappctrl.App, r *revision.Revision) {
	if c != nil && int64(r.Size()) <= c.limit {
		c.revisions.Set(app.UID, r, ttlcache.NoTTL)
	}
}

func (c *Cache) get(app *kappctrl.App, head *revision.Head) *revision.Revision {
	if c == nil {
		return nil
	}
	item := c.revisions.Get(app.UID)
	if item == nil {
		return nil
	}
	if kept := item.Value(); kept.Record.Number == head.Record.Number && kept.Digest == head.Digest {
		return kept
	}
	return nil
}
