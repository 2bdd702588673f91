package drift

import (
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// check wakes an App whose object has drifted, or has changed while the App waits for it.
func (w *Watcher) check(a *app, id manifest.ID) {
	if a == nil {
		return
	}
	if a.deferred != nil {
		a.deferred[id] = true
		return
	}
	if a.inventory == nil {
		return
	}
	entry := a.inventory.Find(id)
	if entry == nil {
		return
	}
	seen, known := w.observe(entry)
	// Traffic must leave a canary as soon as it is no longer healthy.
	carriesTraffic := slices.Contains(a.inventory.Canaries, entry.Slot)
	if known && (needsAttention(entry, seen) || carriesTraffic && entry.Stale(seen)) {
		w.wake(a.name)
	}
}

// needsAttention judges an entry by what the watch holds, which is nil for an absent object.
func needsAttention(entry *inventory.Entry, seen *inventory.Observation) bool {
	if entry.Departing() {
		return seen == nil
	}
	changedWhileAwaited := entry.State != health.Ready && entry.Stale(seen)
	running := entry.Expires && !entry.Pending && !entry.Finished
	expiredWhileAwaited := running && seen == nil
	return changedWhileAwaited || expiredWhileAwaited || entry.Drifted(seen)
}
